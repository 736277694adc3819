import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from shelves import DOG, RAIN, fill, named, record_tone

DOG_, CAT_, STORM = "dog.wav", "Café_Take01.wav", "storm.wav"
PIECES = [
    "dog",
    "AND",
    "OR",
    "NOT",
    "-",
    "(",
    ")",
    '"',
    "*",
    "tag:",
    "duration:",
    "<",
    "5",
    "..",
    ":",
    "'",
    " ",
    "^",
]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", [DOG_, CAT_, STORM]),
        ("Animal", [DOG_, CAT_]),
        ("barking dogs", [DOG_]),
        ("cafe take", [CAT_]),
        ('"cat meows"', [CAT_]),
        ("“meows cat”", []),
        ("dog OR rain", [DOG_, STORM]),
        ("animal AND NOT dog", [CAT_]),
        ("-(dog OR cat)", [STORM]),
        ("(dog OR cat", [DOG_, CAT_]),
        ("rain OR animal duration:>5", [CAT_, STORM]),
        ("tag:dog duration:<5 reviewed:no", [DOG_]),
        ("TAG: Dog", [DOG_]),
        ("name:rain", []),
        ("duration:0:05..0:30", [CAT_, STORM]),
        ("duration:6s", [CAT_]),
        ("confidence:<50%", [CAT_]),
        ("uncertain:yes", [CAT_]),
        ("path:PETS/", [CAT_]),
        ("path:d_g.wav OR path:p%s/", []),
        ("model:pitch siren", [STORM]),
        ("ra*", [STORM]),
        ("dog tag:", [DOG_]),
        ("'; DROP TABLE sounds; --", []),
    ],
)
def test_a_query_finds(library, query, names):
    assert [record.name for record in library.search(query)] == names


def test_every_keystroke_of_a_word_finds_it(library):
    for length in range(1, 8):
        assert named(library, DOG_).id in library.finder.ids("barking"[:length], typing=True)


@pytest.mark.slow
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.one_of(st.text(st.characters()), st.lists(st.sampled_from(PIECES), max_size=30).map("".join)),
    st.booleans(),
)
@example("(" * 5_000 + "dog", False)
@example("NOT (dog OR " * 500, True)
@example("dog \0\ud800 duration:<1e999 ²", True)
def test_no_query_is_a_crash(library, query, typing):
    assert set(library.finder.ids(query, typing=typing)) <= set(library.ids())
    assert library.finder.moment(named(library, STORM), query, typing=typing) in (None, 0, 15)


def test_an_edit_is_found_and_what_it_replaced_is_not(library):
    library.edits.edit(library.ids("dog"), caption="A vixen screams", tags=["owl"])
    assert library.ids("vixen bird") == [named(library, DOG_).id]
    assert library.ids("barks") == []


def test_a_hit_in_a_long_file_has_its_moment(library):
    assert [library.finder.moment(named(library, STORM), q) for q in ("siren", "alarm", "storm")] == [
        15,
        15,
        None,
    ]


def test_the_least_certain_come_first_and_the_reviewed_last(library):
    assert [record.name for record in library.search(order="certainty")] == [CAT_, STORM, DOG_]
    library.edits.edit(library.ids("cat"), reviewed=True)
    assert [record.name for record in library.search(order="certainty")] == [STORM, DOG_, CAT_]


def test_sounds_like_this_one(library, drive):
    fill(library, record_tone(drive / "puppy.wav", DOG + 20), record_tone(drive / "drizzle.wav", RAIN - 30))
    assert [library.like(named(library, name).id)[0].name for name in (DOG_, STORM)] == [
        "puppy.wav",
        "drizzle.wav",
    ]
