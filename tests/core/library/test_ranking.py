"""Search by relevance with no model downloaded, and search by sound."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from fake_library import CAT, DOG, RAIN, PitchCaptioner, fill, named, record_tone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mutagen.flac import FLAC

from act_core import Library, LibraryError
from act_core.formats.ucs_words import explanation_words
from act_core.library.search import ranking
from act_core.library.search.ranks import join_by_rank
from act_core.library.search.vectors import VectorIndex
from act_core.options import Options

SHOTGUN = "blast.wav"
FOOTSTEPS = "Footsteps_Gravel02.wav"
CLANG = "metal impact.wav"
ANVIL = "HeavyMetalImpact.wav"
TAGGED = "0001.flac"
CRATE = "gun shot into terrain.wav"


@pytest.fixture(scope="module")
def effects(tmp_path_factory):
    """It is only read."""
    folder = tmp_path_factory.mktemp("effects")
    for name in ("dog.wav", f"Weapons/Shotgun/{SHOTGUN}", FOOTSTEPS, CLANG, ANVIL, CRATE):
        record_tone(folder / name, DOG if name == "dog.wav" else CAT)
    record_tone(folder / "storm.wav", RAIN, 25)
    flac = FLAC(record_tone(folder / TAGGED, CAT, format="FLAC"))
    flac["description"] = "Low bump in the attic"
    flac.save()
    with Library(folder / "library.db") as library:
        fill(library, folder)
        yield library


def ranked(library, query):
    return [record.name for record in library.search(query, order="relevance")]


def timeline_of(path):
    return next(PitchCaptioner().caption_each([str(path)], Options(), lambda *_: None))


@pytest.mark.parametrize(
    ("query", "first", "reason"),
    [
        ("heavy metal impact", ANVIL, "name: Heavy, Metal, Impact"),
        ("shotgun", SHOTGUN, "folder: Shotgun"),
        ("bump", TAGGED, "metadata: bump"),
        ("step", FOOTSTEPS, "name: Footsteps"),
        ("foots", FOOTSTEPS, "name: Footsteps"),
        ("footstpes", FOOTSTEPS, "name: Footsteps"),
        ("FEETHmn", FOOTSTEPS, "category: FEETHmn"),
        ("gunshot", CRATE, "name: gun shot"),
        ("the barking of a big dog", "dog.wav", "name: dog"),
    ],
)
def test_a_plain_query_finds_and_says_why(effects, query, first, reason):
    hit = next(effects.hits(query))
    assert hit.record.name == first
    assert reason in hit.reasons


def test_a_word_of_the_ucs_explanation_finds_the_category(effects):
    record = named(effects, FOOTSTEPS)
    word = max(explanation_words(record.category), key=lambda word: ("foot" not in word, len(word)))
    assert FOOTSTEPS in ranked(effects, word)


def test_sounds_with_more_of_the_words_come_first(effects):
    assert ranked(effects, "heavy metal impact")[:2] == [ANVIL, CLANG]


def test_a_whole_word_does_not_list_a_category_that_begins_with_it(library, tmp_path):
    fill(library, record_tone(tmp_path / "cargo.wav", CAT))
    library.edits.edit(library.ids("dog"), category="TOONBoing")
    assert ranked(library, "car") == ["cargo.wav"]


def test_faint_likenesses_do_not_fill_the_list(library, monkeypatch):
    monkeypatch.setattr(
        ranking, "sentence_encoder", lambda: Mock(encode=lambda _: [None], related=lambda *_: {})
    )
    monkeypatch.setattr(VectorIndex, "fit", lambda index, *_: np.full(len(index.listed), 0.2, np.float32))
    monkeypatch.setattr(ranking, "FAINT_RANKS", 2)
    assert len(ranked(library, "scary")) == 2


def test_a_word_is_not_found_inside_an_unrelated_one(effects):
    assert CRATE not in ranked(effects, "rain")


@pytest.mark.parametrize("query", ["shotgun", "bump", "step", "footstpes", "heavy dog"])
def test_another_order_stays_exact(effects, query):
    assert effects.ids(query) == []


@pytest.mark.parametrize(
    "query",
    ["heavy AND metal", '"metal impact"', "dog OR rain", "-cat", "name:step", "foot*", "duration:>5", ""],
)
def test_operators_give_the_same_set_in_every_order(effects, query):
    assert sorted(effects.ids(query, order="relevance")) == effects.ids(query)


def test_plain_words_are_ranked_within_the_filters(effects):
    assert ranked(effects, "metal impakt -heavy duration:<5") == [CLANG]


def test_a_corrected_word_still_has_its_moment(effects):
    assert next(effects.hits("sirren")).moment == 15


@pytest.mark.parametrize(
    ("query", "order", "advice"),
    [
        ("dog duration:>5", "relevance", "Without duration:>5, it finds 1 sound."),
        ("dog -(tag:bark OR cat)", "relevance", "Without NOT (tag:bark OR cat), it finds 1 sound."),
        ("tag:shotgun", "relevance", "As plain words, it finds 1 sound."),
        ("shotgun", "added", "As plain words, in order of relevance, it finds 1 sound."),
    ],
)
def test_no_hits_come_with_advice(effects, query, order, advice):
    assert effects.ids(query, order=order) == []
    assert advice in effects.finder.advice(query, order=order)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from([*"dogfst ()\"*-:.'İß²Ⅷ犬\0"]), max_size=20), st.booleans())
def test_any_ranked_query_can_be_explained(effects, query, typing):
    hits = effects.finder.search(query, typing=typing)
    assert [hits.explained(record).record.id for record in effects.records.each(hits.ids)] == hits.ids
    assert len(set(hits.ids)) == len(hits.ids)


def test_what_a_person_wrote_outranks_what_the_model_heard(library):
    library.edits.edit(library.ids("rain"), caption="A cat meows in the storm")
    assert ranked(library, "meows")[0] == "storm.wav"


def test_the_ranking_follows_edits_removals_and_other_programs(library, drive):
    assert ranked(library, "xylofone") == []
    with Library() as other:
        fill(other, record_tone(drive / "xylophone.wav", CAT))
    assert ranked(library, "xylofone") == ["xylophone.wav"]
    library.remove(library.ids("xylophone"))
    assert ranked(library, "xylofone") == []


def test_similarity_follows_a_restored_backup(library, drive, tmp_path):
    library.back_up(tmp_path / "backup.db")
    fill(library, record_tone(drive / "puppy.wav", DOG + 5))
    assert len(library.like(named(library, "dog.wav").id)) == 3
    Library.restore(tmp_path / "backup.db")
    assert len(library.like(named(library, "dog.wav").id)) == 2


def test_a_sound_from_outside_finds_its_like_with_a_similarity(library, tmp_path):
    best, *others = library.hits_like(timeline_of(record_tone(tmp_path / "drizzle.wav", RAIN)))
    assert best.record.name == "storm.wav"
    assert best.similarity == pytest.approx(1, abs=1e-3)
    assert best.reasons == ("100% similar",)
    assert all(other.similarity < 0.5 for other in others)


def test_a_query_limits_a_search_by_sound(library):
    hits = library.hits_like(named(library, "dog.wav").id, query="duration:>10")
    assert [hit.record.name for hit in hits] == ["storm.wav"]


def test_silence_is_like_nothing(library, drive):
    with pytest.raises(LibraryError, match=r"dog\.wav: it is silent"):
        library.hits_like(replace(timeline_of(drive / "dog.wav"), embedding=None))


def test_each_sound_has_its_nearest_among_those_given(library, drive):
    fill(library, record_tone(drive / "puppy.wav", DOG + 20))
    dog, puppy = (named(library, name).id for name in ("dog.wav", "puppy.wav"))
    nearest = library.finder.nearest_each([dog, 999], library.ids(), 1)
    assert nearest[dog] == [(puppy, pytest.approx(library.hits_like(dog)[0].similarity, abs=1e-4))]
    assert nearest[999] == []


def test_what_two_rankings_agree_on_comes_first():
    assert join_by_rank("abc", "dbe") == list("badce")
