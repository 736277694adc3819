import hashlib
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from fake_library import DOG, PitchCaptioner, fill, record_tone

from act_core import Library
from act_core.library import schema
from act_core.output import LIBRARY_APPLICATION_ID
from act_core.timeline import Stage

ENCODER = "a0c8d96be28a63154397b5b2e5f45370ec878a2842b34e574ae2e3f77a107539"
DECODER = "4d9b579bbe7c73759a7a0a2f8b508fbe1579542a6edcd6957a388b85c54f14cc"
SETTINGS = {
    "beam_size": 4,
    "max_words": 22,
    "top_tags": 10,
    "style": "sentence",
    "speech": False,
    "speech_model": None,
    "language": None,
    "translate": False,
    "precision": "int8",
}
SPEECH_SETTINGS = {"speech_model": "whisper-tiny", "language": "de", "translate": True}
TIMELINE = {
    "path": None,
    "duration": 1.0,
    "model": "builtin",
    "caption": 'A café’s "dog" barks',
    "uncertain": True,
    "warnings": ["caf\udce9 is cut short"],
    "alternatives": [{"caption": "A dog", "score": 0.1234}],
    "tags": [{"label": "Bark", "mid": "/m/05tny_", "score": 0.9}],
    "segments": [{"start": 0, "end": 1.0, "caption": 'A café’s "dog" barks', "confidence": 0.9}],
    "events": [{"start": 0, "end": 0.64, "label": "Bark", "score": 0.9}],
    "speech": [],
}
LINE = {"start": 0, "end": 0.5, "text": "Good dog, Müller", "language": "de"}


@pytest.fixture
def version_1(tmp_path):
    """Gives a function that writes a library of version 1, with a sound for each result, and opens it."""
    opened = []

    def write(*results):
        with closing(sqlite3.connect(tmp_path / "old.db")) as database, database:
            database.executescript(schema.MIGRATIONS[0])
            database.execute(f"PRAGMA application_id = {LIBRARY_APPLICATION_ID}")
            database.execute("PRAGMA user_version = 1")
            for sound, (timeline, settings) in enumerate(results, start=1):
                insert(database, sound, record_tone(tmp_path / f"{sound}.wav", DOG), timeline, settings)
        opened.append(Library(tmp_path / "old.db"))
        return opened[-1]

    yield write
    for library in opened:
        library.close()


def insert(database, sound, path, timeline, settings):
    digest = hashlib.sha256(path.read_bytes()).digest()
    database.execute(
        "INSERT INTO sounds (id, path, name, size, modified_ns, digest, state, duration) "
        "VALUES (?, ?, '', ?, ?, ?, 'done', 1)",
        (sound, bytes(path), path.stat().st_size, path.stat().st_mtime_ns, digest),
    )
    stored = json.dumps(timeline | {"attention": [["dog", 0, "ADw="]]}, separators=(",", ":"))
    database.execute(
        "INSERT INTO results VALUES (?, ?, ?, '[\"Bark\"]', 1, ?, '2026-01-02T03:04:05+00:00', ?)",
        (sound, timeline["model"], timeline["caption"], json.dumps(settings), stored),
    )
    vector = np.random.default_rng(sound).random(256).astype("<f2").tobytes()
    database.execute("INSERT INTO embeddings VALUES (?, ?, ?)", (sound, timeline["model"], vector))


def test_the_first_migration_is_as_it_was_released():
    assert (
        hashlib.sha256(schema.MIGRATIONS[0].encode()).hexdigest()
        == "105101decef504ca794fd6640f8d331b1c52b095522c23c0189c6c25e98adc83"
    )


def test_a_result_comes_through_whole(version_1):
    library = version_1((TIMELINE | {"speech": [LINE]}, SETTINGS | {"speech": True}))
    timeline = library.records.stages.timeline(1)
    added_since = {
        "categories": [],
        "technical_notes": [],
        "parts": [],
        "description": None,
        "attributes": {},
        "speech": [LINE | {"speaker": None}],
    }
    assert timeline.to_dict() == TIMELINE | added_since
    assert timeline.attention[0].weights.tolist() == [1]
    assert library.records[1].settings == SETTINGS | {"speech": True}


def test_the_built_in_models_stages_get_its_hashes_and_their_settings(version_1):
    provenance = version_1((TIMELINE, SETTINGS)).timeline(1).provenance
    hashes = {stage: made.weights_hash for stage, made in provenance.items()}
    assert hashes == {Stage.TAGS: ENCODER, Stage.CAPTIONS: DECODER, Stage.EMBEDDING: ENCODER}
    assert provenance[Stage.TAGS].settings == {"top_tags": 10, "precision": "int8"}
    assert provenance[Stage.CAPTIONS].settings == {"beam_size": 4, "max_words": 22, "style": "sentence"}


def test_a_migrated_transcript_outlasts_captioning_again(version_1):
    library = version_1((TIMELINE | {"speech": [LINE]}, SETTINGS | SPEECH_SETTINGS | {"speech": True}))
    library.caption(PitchCaptioner(), again=True)
    assert library.ids("speech:muller") == [1]
    assert library.timeline(1).provenance[Stage.SPEECH].settings == SPEECH_SETTINGS


def test_a_score_that_is_not_a_number_does_not_keep_the_library_shut(version_1):
    library = version_1(
        (TIMELINE | {"alternatives": [{"caption": "A dog", "score": float("nan")}]}, SETTINGS)
    )
    assert library.timeline(1).alternatives[0].score == 0


def test_old_embeddings_are_compared_with_new_ones(version_1, tmp_path):
    mine = TIMELINE | {"model": "mine"}
    library = version_1((TIMELINE, SETTINGS), (mine, SETTINGS), (mine, SETTINGS))
    fill(library, record_tone(tmp_path / "4.wav", DOG, 2), captioner=PitchCaptioner("mine"))
    fill(library, record_tone(tmp_path / "5.wav", DOG, 3), captioner=PitchCaptioner("tuned", encoder=ENCODER))
    similar = {sound: {record.id for record in library.like(sound)} for sound in library.ids()}
    assert similar == {1: {5}, 2: {3, 4}, 3: {2, 4}, 4: {2, 3}, 5: {1}}
