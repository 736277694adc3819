import pytest

from act_core.formats.ucs import chosen_category, fx_name, parse_name, suggest
from act_core.formats.ucs_words import explanation_words
from act_core.ontology import audioset, find_category


@pytest.mark.parametrize(
    ("tags", "cat_id"),
    [(["Animal", "Bark"], "ANMLDog"), (["mine", "Caw"], "BIRDCrow"), (["Rain", "doorwood"], "DOORWood")],
)
def test_tags_suggest_a_category(tags, cat_id):
    assert suggest(tags).cat_id == cat_id


def test_an_unknown_tag_suggests_no_category():
    assert suggest(["x"]) is None


def test_nearly_every_class_has_a_category():
    assert sum(not suggest([sound.label]) for sound in audioset()) < 30


def test_an_fx_name_is_short():
    assert fx_name("A dog barks while cars pass_by on a wet road") == "Dog Barks Cars Pass Wet"


@pytest.mark.parametrize(
    "stem", ["METLImpt_Anvil Hit_ACME_Metal", "METLImpt-Big_Anvil_ACME_Metal_MS_96k", "RAIN_Roof_AB_NONE"]
)
def test_a_ucs_name_is_parsed_without_loss(stem):
    assert parse_name(f"{stem}.wav").stem() == stem


@pytest.mark.parametrize("name", ["rain_on_tin_roof.wav", "Wind 2.wav", "DOG_bark.wav", "METLImptAnvil.wav"])
def test_an_ordinary_name_has_no_category(name):
    assert parse_name(name) is None


@pytest.mark.parametrize("tag", ["raw", "Mix", "test", "Rain", "wind"])
def test_an_ordinary_word_chooses_no_category(tag):
    assert chosen_category([tag]) is None


@pytest.mark.parametrize("tag", ["RAIN", "WIND", "MIX", "anmldog"])
def test_a_cat_id_chooses_its_category(tag):
    assert chosen_category(["Bark", tag]) == find_category(tag)


def test_an_fx_name_has_no_hyphen_to_be_read_as_a_vendor_category():
    assert fx_name("A high-pitched beep") == "High Pitched Beep"


def test_no_class_is_taken_for_performed_foley():
    categories = filter(None, map(audioset().category, audioset().ids))
    assert "FOLEY" not in {category.category for category in categories}


@pytest.mark.parametrize(
    ("name", "cat_id"),
    [("Foghorn", "HORNAir"), ("Train whistle", "WHSTMech"), ("Sigh", "HMNBrth"), ("Timpani", "MUSCPerc")],
)
def test_a_class_goes_where_the_explanations_send_it(name, cat_id):
    assert audioset().category(audioset().find(name).mid).cat_id == cat_id


def test_an_explanation_gives_its_own_words_and_not_those_of_other_categories():
    words = explanation_words(find_category("AEROJet"))
    assert {"commercial", "military"} & set(words) == {"commercial"}


def test_an_fx_name_keeps_no_half_of_an_idiom():
    assert fx_name("A woman speaks at length") == "Woman Speaks"
