from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from speaker_model import makers_weights

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.transcriber import LiveTranscriber
from act_core.model_store.import_speakers import install_speaker_model
from act_core.speech import RATE_HZ
from act_core.speech.clustering import MOST_PHRASES, cluster
from act_core.speech.lines import to_lines
from act_core.speech.speakers import SpeakerTracker, with_speakers
from act_core.speech.whisper import Word

TURN_S = 4
TURNS = ("1688-142285-0000", "1998-15444-0000", "1688-142285-0001", "1998-15444-0001")
ALTERNATING = ["Speaker 1", "Speaker 2", "Speaker 1", "Speaker 2"]


@pytest.fixture
def conversation(shared):
    install_speaker_model(makers_weights())
    files = (shared / "speech" / "readers" / f"{name}.opus" for name in TURNS)
    return np.concatenate(
        [soundfile.read(file, dtype="float32")[0][RATE_HZ // 2 :][: TURN_S * RATE_HZ] for file in files]
    )


def reader_of(wave):
    return lambda start_s, end_s: wave[max(0, round(start_s * RATE_HZ)) : round(end_s * RATE_HZ)]


def unpunctuated(start_s, end_s):
    return [Word(time_s, time_s + 0.5, " word", "en") for time_s in np.arange(start_s, end_s, 0.5)]


@pytest.mark.parametrize("count", [None, 2])
def test_a_line_ends_where_the_voice_changes_even_without_punctuation(conversation, count):
    words = with_speakers(unpunctuated(0, 16), reader_of(conversation), count, lambda _: None)
    assert [(line.start, line.speaker) for line in to_lines(words)] == list(
        zip([0, 4, 8, 12], ALTERNATING, strict=True)
    )


@pytest.mark.parametrize(("count", "expected"), [(None, ALTERNATING), (1, 4 * ["Speaker 1"])])
def test_a_live_speaker_gets_their_number_back(conversation, count, expected):
    tracker = SpeakerTracker(count)
    turns = [
        tracker.label(unpunctuated(start, start + TURN_S), reader_of(conversation)) for start in (0, 4, 8, 12)
    ]
    assert [{word.speaker for word in turn} for turn in turns] == [{speaker} for speaker in expected]


@pytest.mark.parametrize("count", [None, 5])
def test_one_word_with_no_sound_has_one_speaker(conversation, count):
    [word] = with_speakers([Word(99, 99, " Hi", "en")], reader_of(conversation), count, lambda _: None)
    assert word.speaker == "Speaker 1"


def test_a_long_recording_keeps_a_speaker_who_says_little():
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1, 0, 2, 1], [MOST_PHRASES, 300, 300, 20, 300])
    vectors = random.random((3, 64))[truth] ** 4 + 0.3 * random.random((len(truth), 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    labels = cluster(vectors, np.ones(len(truth)), np.full(len(truth), 0.05), None)
    assert [len(list(run)) for _, run in groupby(labels)] == [MOST_PHRASES, 300, 300, 20, 300]


@pytest.mark.slow
def test_a_files_lines_have_speakers_and_its_words_have_times(conversation, captioner, tiny_whisper):
    timeline = captioner.caption(
        conversation, rate_hz=RATE_HZ, speech_model=tiny_whisper, language="en", speakers=True
    )
    assert [
        speaker for speaker, _ in groupby(line["speaker"] for line in timeline.to_dict()["speech"])
    ] == ALTERNATING
    assert (
        "".join(word.text for word in timeline.words).split()
        == " ".join(line.text for line in timeline.speech).split()
    )


def test_a_live_line_is_divided_where_the_voice_changes(conversation):
    ring = RingBuffer(RATE_HZ, 1)
    ring.write(conversation[: 2 * TURN_S * RATE_HZ, None])
    lines = []
    whisper = SimpleNamespace(transcribe=lambda _: unpunctuated(0, 2 * TURN_S))
    alerts = SimpleNamespace(report_line=lines.append)
    LiveTranscriber(whisper, ring, alerts, SpeakerTracker(None)).step(last=True)
    assert [(line.start, line.speaker) for line in lines] == [(0, "Speaker 1"), (4, "Speaker 2")]
