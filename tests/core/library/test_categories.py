import pytest
from fake_library import CAT, DOG, RAIN, fill, record_tone
from tagged_files import add_chunks, bext_chunk, ixml_chunk

from act_core import CaptionerError
from act_core.formats.ucs_words import all_categories
from act_core.library.categories.lookup import look_up
from act_core.library.categories.suggestion import Clues, Evidence, Suggestion, pooled, suggest
from act_core.library.categories.titles import without_titles
from act_core.ontology import find_category
from act_resources import UCS_SYNONYMS, read_rows


@pytest.fixture
def add(library, tmp_path):
    """Adds a tone under this name, and gives its id. The model is unsure of the cat's pitch."""

    def add_(name, pitch_hz=CAT, *chunks):
        path = record_tone(tmp_path / "fx" / name, pitch_hz, 1.5)
        if chunks:
            add_chunks(path, *chunks)
        fill(library, tmp_path / "fx")
        return library.ids_at(path)[0]

    return add_


def cat_id(library, sound):
    return library.records[sound].category.cat_id


def evidence(library, sound):
    return library.records[sound].suggestion.evidence


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shotgun_03", "GUNShotg"),
        ("MetalHit2", "METLImpt"),
        ("metal door", "DOORMetl"),
        ("woodfootstep01", "FEETHmn"),
        ("dragon_die", "CREADrgn"),
        ("MACHINE GUN", "GUNAuto"),
        ("Explosions", "EXPLReal"),
    ],
)
def test_a_name_suggests_its_category(name, expected):
    assert suggest(Clues(name=name, audio={find_category("GLASMisc"): 0.3})).category.cat_id == expected


@pytest.mark.parametrize("name", ["location", "brain", "raw mix test", "ZOOM0012", "звук", "", 5_000 * "x"])
def test_other_words_suggest_nothing(name):
    assert suggest(Clues(name=name)).category is None


@pytest.mark.parametrize(
    "name", ["T12_takes", "Track 01", "clip3", "field recording", "Loops", "take two", "three", "side-A"]
)
def test_words_about_the_file_say_nothing_of_its_sound(name):
    audio = {find_category("GLASMisc"): 0.1}
    assert suggest(Clues(name=name, audio=audio)) == suggest(Clues(audio=audio))


@pytest.mark.parametrize(
    ("name", "duration_s", "heard", "expected"),
    [
        ("interview_smith", 600, "VOXMale", "VOXMale"),
        ("box12_tape3", 600, "MUSCKeyd", "MUSCKeyd"),
        ("restaurant", 600, "VOXMale", "AMBRest"),
        ("tape_03", 2, "VOXMale", "OBJTape"),
    ],
)
def test_a_long_recordings_title_is_not_its_sound(name, duration_s, heard, expected):
    clues = Clues(name=name, audio={find_category(heard): 0.2})
    assert suggest(without_titles(clues, duration_s, is_speech=True)).category.cat_id == expected


def test_a_tapes_folder_does_not_file_it(library, tmp_path):
    path = record_tone(tmp_path / "accession/tape-1/side-A.wav", CAT, 30)
    fill(library, tmp_path / "accession")
    assert evidence(library, library.ids_at(path)[0]) == (Evidence.AUDIO,)


def test_every_synonym_is_for_a_part_of_the_list():
    keys = {
        key for one in all_categories() for key in (one.cat_id, f"{one.category}/*", f"*/{one.sub_category}")
    }
    assert {key for key, _ in read_rows(UCS_SYNONYMS)} - keys == set()


def test_unsure_audio_alone_is_a_guess(library, add):
    assert library.records[add("01.wav")].suggestion.reason == "a guess, from the audio"


def test_the_reason_names_all_that_agrees(library, add):
    assert library.records[add("kitten.wav")].suggestion.reason == "from the name and the audio"


def test_the_name_changes_the_category_but_not_the_caption(library, add):
    record = library.records[add("shotgun_01.wav")]
    assert record.category.cat_id == "GUNShotg"
    assert record.caption == "A cat meows"


def test_a_folder_suggests_a_category(library, add):
    assert evidence(library, add("Cats/01.wav")) == (Evidence.FOLDERS, Evidence.AUDIO)


def test_folders_above_the_one_that_was_added_do_not(library, tmp_path):
    path = record_tone(tmp_path / "Cats" / "new" / "01.wav", CAT, 1.5)
    fill(library, path.parent)
    assert evidence(library, *library.ids_at(path)) == (Evidence.AUDIO,)


def test_the_files_own_description_suggests_a_category(library, add):
    assert cat_id(library, add("01.wav", CAT, bext_chunk(b"Helicopter rotor"))) == "AEROHeli"


@pytest.mark.parametrize("words", [{"caption": "A shotgun"}, {"add_tags": ["shotgun"]}])
def test_the_users_words_overrule_the_name_and_sure_audio(library, add, words):
    sound = add("dog bark.wav", DOG)
    library.edits.edit([sound], **words)
    assert library.records[sound].sure_category.cat_id == "GUNShotg"


def test_a_cat_id_in_the_metadata_overrules_the_users_words(library, add):
    sound = add("01.wav", CAT, ixml_chunk("<USER><CATID>METLImpt</CATID></USER>"))
    library.edits.edit([sound], caption="A shotgun")
    assert cat_id(library, sound) == "METLImpt"


def test_a_choice_overrules_a_ucs_name_until_it_is_cleared(library, add):
    sound = add("METLImpt_Anvil.wav")
    library.edits.edit([sound], category="toolhand")
    assert cat_id(library, sound) == "TOOLHand"
    library.edits.edit([sound], category="")
    assert cat_id(library, sound) == "METLImpt"


def test_an_unknown_cat_id_is_refused(library):
    with pytest.raises(CaptionerError, match="DOGBark is not a CatID"):
        library.edits.edit(library.ids(), category="DOGBark")


def test_rain_can_be_given_as_a_tag_beside_the_models_own(library, add):
    sound = add("applause.wav", RAIN)
    library.edits.edit([sound], category="CRWDApls")
    library.edits.edit([sound], add_tags=["RAIN"])
    assert library.records[sound].chosen_category.cat_id == "RAIN"


def test_ordinary_tags_leave_the_category_alone(library, add):
    sound = add("01.wav", DOG)
    library.edits.edit([sound], add_tags=["raw", "mix", "test"])
    assert cat_id(library, sound) == "ANMLDog"


def test_accepting_keeps_the_category_that_was_shown(library, add):
    sound = add("shotgun.wav")
    library.edits.edit([sound], reviewed=True)
    assert library.records[sound].suggestion.filed_as.cat_id == "GUNShotg"


def test_a_filed_sound_sways_those_like_it_until_that_is_undone(library, add):
    first, second = add("01.wav"), add("02.wav")
    library.edits.edit([first], category="DOORCreak")
    assert evidence(library, second) == (Evidence.NEIGHBOURS,)
    assert cat_id(library, second) == "DOORCreak"
    library.edits.undo()
    assert cat_id(library, second) == "ANMLCat"


def test_a_filed_sound_sways_one_that_is_added_later(library, add):
    library.edits.edit([add("01.wav")], category="DOORCreak")
    assert cat_id(library, add("02.wav")) == "DOORCreak"


def test_a_filed_sound_does_not_sway_one_unlike_it(library, add):
    library.edits.edit([add("01.wav")], category="DOORCreak")
    assert evidence(library, add("02.wav", DOG)) == (Evidence.AUDIO,)


def test_claps_ranking_is_joined_to_the_taggers(library, add, monkeypatch):
    monkeypatch.setattr(library.finder, "clap_categories", lambda sound: ["DOORCreak", "WOODFric"])
    assert find_category("DOORCreak") in library.records[add("01.wav")].suggestion.categories


def test_a_name_that_the_app_gave_is_no_evidence_for_itself(library, add, tmp_path):
    sound = add("01.wav")
    library.permissions.set(tmp_path, True)
    library.naming.apply(library.naming.plan([sound], include_unsure=True))
    assert library.records[sound].suggestion.reason == "a guess, from the audio"


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("category:animals", 2),
        ("category:ANMLDog", 1),
        ("category:anml", 2),
        ("category:=STORM", 1),
        ("filed:yes", 0),
    ],
)
def test_categories_filter_a_search(library, query, count):
    assert len(library.ids(query)) == count


@pytest.mark.parametrize(
    ("text", "first"),
    [("shotg", "GUNShotg"), ("metal hit", "METLImpt"), ("doorwood", "DOORWood"), ("wolf", "ANMLWdog")],
)
def test_a_category_is_looked_up_by_any_of_its_words(text, first):
    assert look_up(text)[0].cat_id == first


def test_several_sounds_pool_their_suggestions():
    dog, cat = find_category("ANMLDog"), find_category("ANMLCat")
    assert pooled([Suggestion((cat,), is_guess=True), Suggestion((dog,))]) == [dog, cat]
