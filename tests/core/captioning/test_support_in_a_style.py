from act_core import class_ids as ids
from act_core.captioning.support import TagSupport
from act_core.ontology import audioset
from act_core.timeline import Alternative


def test_the_words_of_a_house_style_name_no_tag():
    dog, siren = Alternative("Archive: a dog barks.", 0.3), Alternative("Archive: a siren wails.", 0.4)
    ranked = TagSupport(audioset()).ranked([siren, dog], {ids.DOG: 0.8}, {ids.DOG: dog, ids.SIREN: siren})
    assert ranked[0] == dog
