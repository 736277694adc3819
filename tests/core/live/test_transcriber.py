from pathlib import Path

import numpy as np
import pytest
from recordings import RATE_HZ
from voices import quiet, say, words_of

from act_core.live.alerts import words
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.live.transcriber import LiveTranscriber
from act_core.options import Options
from act_core.runtime.threads import core_count
from act_core.speech.transcription import Transcriber
from act_core.speech.whisper import Whisper

pytestmark = pytest.mark.slow

NAMES = AlertSettings.from_stored({"word:priya": "normal", "word:michael": "normal"})


@pytest.fixture
def room(fake_room):
    """Its tagger hears no speech in a voice, and the words must not depend on that."""
    return fake_room


@pytest.fixture
def transcriber(room, whisper):
    alerts = WordAlerts(lambda: NAMES, room.lines.append)
    model = Transcriber(Whisper(Path(whisper), threads=core_count(), live=True), Options(), "en")
    room.transcriber = LiveTranscriber(model, room.ring, alerts)
    return room.transcriber


def test_partial_speech_is_revised_in_place_until_it_is_final(room, transcriber):
    room.play(quiet(1), say("Yesterday we walked to the station together with the children."), quiet(3))
    revisions = [line for line in room.lines if line.kind == "speech"]
    assert len(revisions) > 2
    assert len({line.id for line in revisions}) == 1
    assert not revisions[0].final
    assert revisions[-1].final
    assert words_of(revisions[-1:])[-3:] == ["with", "the", "children"]


def test_a_stop_in_mid_sentence_keeps_the_last_words(room, transcriber):
    room.play(say("My brother is working in the hospital"))
    transcriber.step(last=True)
    assert words_of(room.lines_of("speech"))[-1] == "hospital"
    assert room.lines_of("speech")[-1].final


def test_short_calls_are_all_written(room, transcriber):
    calls = ["help", "stop", "fire", "wait", "sorry"]
    room.play(*(part for call in calls for part in (say(call), quiet(1.5))))
    assert words_of(room.lines_of("speech")) == calls


def test_stale_speech_is_skipped_and_the_history_says_so(room, transcriber):
    room.ring.write(np.concatenate([say("Good morning."), quiet(26)])[: 26 * RATE_HZ, None])
    transcriber.step()
    assert room.texts_of("notice") == ["20 s of speech were skipped to keep up"]


def test_sound_that_waits_for_a_pass_counts_as_delay(room, transcriber):
    room.ring.write(quiet(5)[:, None])
    assert transcriber.behind_s == 5
    transcriber.step()
    assert transcriber.behind_s == 0


def test_stale_silence_is_skipped_without_a_notice(room, transcriber):
    room.ring.write(quiet(26)[:, None])
    transcriber.step()
    assert room.lines == []


def test_a_name_called_on_its_own_alerts_once_however_whisper_spells_it(room, transcriber, monkeypatch):
    monkeypatch.setattr(words, "contains_phrase", lambda *_: False)
    room.play(quiet(1), say("Michael!"), quiet(2), say("Thank you."), quiet(2), alerts=NAMES)
    assert room.texts_of("alert") == ["Someone may have said “michael”"]
