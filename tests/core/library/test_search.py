import pytest
from fake_library import DOG, RAIN, fill, named, record_tone
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from act_core import LibraryError
from act_core.library.search.query import MAX_CHARACTERS, MAX_DEPTH, MAX_WORDS

BARK = "dog.wav"
MEOW = "Café_Take01.wav"
STORM = "storm.wav"
PIECES = [*"dog AND OR NOT tag: duration: changed: ..".split(), *"-()\"*<5:' ^🐕"]  # noqa: SIM905


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", [BARK, MEOW, STORM]),
        ("Animal", [BARK, MEOW]),
        ("barking dogs", [BARK]),
        ("cafe take", [MEOW]),
        ('"cat meows"', [MEOW]),
        ("“meows cat”", []),
        ("dog OR rain", [BARK, STORM]),
        ("animal AND NOT dog", [MEOW]),
        ("-(dog OR cat)", [STORM]),
        ("(dog OR cat", [BARK, MEOW]),
        ("rain OR animal duration:>5", [MEOW, STORM]),
        ("tag:dog duration:<5 reviewed:no", [BARK]),
        ("TAG: Dog", [BARK]),
        ("name:rain", []),
        ("duration:0:05..0:30", [MEOW, STORM]),
        ("duration:6s", [MEOW]),
        ("confidence:<50%", [MEOW]),
        ("confidence:<50", [MEOW]),
        ("uncertain:yes", [MEOW]),
        ("path:PETS/", [MEOW]),
        ("path:d_g.wav OR path:p%s/", []),
        ("model:pitch siren", [STORM]),
        ("ra*", [STORM]),
        ("dog tag:", [BARK]),
        ("dog & barks", [BARK]),
        ("dog — barks", [BARK]),
        ("🐕", []),
        ("dog 🐕", []),
        ("???", []),
        ("-🐕", [BARK, MEOW, STORM]),
        ("'; DROP TABLE sounds; --", []),
    ],
)
def test_a_query_finds(library, query, names):
    assert [record.name for record in library.search(query)] == names


def test_every_keystroke_of_a_word_finds_it(library):
    for length in range(1, 8):
        assert named(library, BARK).id in library.finder.ids("barking"[:length], typing=True)


@pytest.mark.slow
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.one_of(st.text(st.characters()), st.lists(st.sampled_from(PIECES), max_size=30).map("".join)),
    st.booleans(),
)
@example("rain OR dog NOT (" * MAX_DEPTH + "barki", True)
@example("rain OR tag:dog (" * MAX_DEPTH + "name:barki", True)
@example("dog \0\ud800 duration:<1e999 ²", True)
def test_no_query_is_a_crash(library, query, typing):
    assert set(library.finder.ids(query, typing=typing)) <= set(library.ids())
    assert library.finder.search(query, typing=typing).moment(named(library, STORM)) in (None, 0, 15)


@pytest.mark.parametrize("query", ["❤", "❤\ufe0f", "caption:❤", "purrs ❤", "❤ OR 🐕", '"❤"', "!!"])
def test_symbols_find_the_sounds_that_have_them(library, query):
    cat = library.edits.edit(library.ids("cat"), caption="Tom purrs ❤\ufe0f!!")
    assert library.ids(query) == cat


def test_an_emoji_finds_a_file_name(library, drive):
    fill(library, record_tone(drive / "rex🐕.wav", DOG, 2))
    assert [record.name for record in library.search("🐕")] == ["rex🐕.wav"]


@pytest.mark.parametrize("term", ["name:take{}x", "path:reel{}", "duration:>9{}9", "(-animal x{})", "🐕"])
def test_the_last_word_of_the_longest_query_counts(library, term):
    others = [term.format(number) for number in range((MAX_WORDS - 1) // len(term.split()))]
    assert library.ids(" OR ".join([*others, "dog"])) == library.ids("dog")


@pytest.mark.parametrize(
    "query",
    [
        "dog " * (MAX_WORDS + 1),
        '"' + "a " * (MAX_WORDS + 1),
        "x" * (MAX_CHARACTERS + 1),
        '"' + "a " * 500_000 + '"',
        "(" * (MAX_DEPTH + 1) + "dog",
    ],
    ids=["words", "words in a phrase", "characters", "a megabyte in quotes", "brackets"],
)
def test_a_query_past_a_limit_is_refused(library, query):
    with pytest.raises(LibraryError, match=r"The query .* limit"):
        library.ids(query)


def test_an_edit_is_found_and_what_it_replaced_is_not(library):
    library.edits.edit(library.ids("dog"), caption="A vixen screams", tags=["owl"])
    assert library.ids("vixen bird") == [named(library, BARK).id]
    assert library.ids("barks") == []


@pytest.mark.parametrize(("query", "moment_s"), [("siren", 15), ("alarm", 15), ("storm", None)])
def test_a_hit_in_a_long_file_has_its_moment(library, query, moment_s):
    assert library.finder.search(query, order="added").moment(named(library, STORM)) == moment_s


def test_the_least_certain_come_first_and_the_reviewed_last(library):
    assert [record.name for record in library.search(order="certainty")] == [MEOW, STORM, BARK]
    library.edits.edit(library.ids("cat"), reviewed=True)
    assert [record.name for record in library.search(order="certainty")] == [STORM, BARK, MEOW]


@pytest.mark.parametrize(("name", "nearest"), [(BARK, "puppy.wav"), (STORM, "drizzle.wav")])
def test_the_most_similar_sound_comes_first(library, drive, name, nearest):
    fill(library, record_tone(drive / "puppy.wav", DOG + 20), record_tone(drive / "drizzle.wav", RAIN - 30))
    assert library.like(named(library, name).id)[0].name == nearest
