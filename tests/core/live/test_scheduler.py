import time
from pathlib import Path

import numpy as np
import pytest
from recordings import RATE_HZ
from voices import quiet, say, words_of

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.transcriber import LiveTranscriber
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.options import Options
from act_core.speech.transcription import Transcriber
from act_core.speech.whisper import Whisper

NAMES = AlertSettings({"word:priya": "normal", "word:michael": "normal"})


def smoke_alarm(seconds):
    times = np.arange(seconds * RATE_HZ) / RATE_HZ
    return (0.3 * np.sin(2 * np.pi * 3_150 * times) * (times % 1 < 0.5) * (times % 4 < 3)).astype(np.float32)


@pytest.fixture
def scribe(room, whisper):
    alerts = WordAlerts(lambda: NAMES, room.lines.append)
    room.scribe = LiveTranscriber(Transcriber(Whisper(Path(whisper)), Options(), hurried=True), room.ring, alerts)
    return room.scribe


def test_a_steady_sound_is_told_once_and_soon(room, siren):
    room.play(quiet(2), siren, siren[::-1], siren, quiet(5))
    assert ["siren" in line.text for line in room.of("sound")] == [False, True, False]
    assert (room.of("sound")[-1].text, room.of("sound")[1].start) == ("Silence", pytest.approx(2, abs=0.4))
    assert [line.alert for line in room.of("alert")] == ["siren"]


def test_pauses_in_a_sound_do_not_make_the_caption_flicker(room, knocking):
    room.play(*[knocking[:RATE_HZ], quiet(1.5)] * 5)
    assert ["knock" in line.text for line in room.of("sound")] == [True]


def test_a_quiet_room_is_silence_and_a_noisy_one_is_told_at_most_once(room):
    noise = np.random.default_rng(0).normal(0, 1, 20 * RATE_HZ).astype(np.float32)
    room.play(2e-4 * noise[: 4 * RATE_HZ])
    assert [line.text for line in room.of("sound")] == ["Silence"]
    room.play(5e-3 * noise)
    assert (len(room.of("sound")) <= 2, room.of("alert")) == (True, [])


def test_a_smoke_alarm_alerts_within_a_second_and_again_after_a_lull(room):
    room.play(quiet(2), smoke_alarm(12), quiet(10), smoke_alarm(2))
    assert [line.alert for line in room.of("alert")] == 2 * ["smoke-alarm"]
    assert [line.start for line in room.of("alert")] == pytest.approx([2.5, 24.5], abs=0.5)


def test_a_snoozed_or_unwanted_sound_raises_no_alert(room):
    room.play(smoke_alarm(2), watch=AlertSettings({"smoke-alarm": "high"}, {"smoke-alarm": time.time() + 600}))
    room.play(smoke_alarm(2), watch=AlertSettings({"dog": "normal"}))
    assert room.of("alert") == []
    room.play(smoke_alarm(2), watch=AlertSettings({"smoke-alarm": "normal"}, {"smoke-alarm": time.time() - 1}))
    assert len(room.of("alert")) == 1


def test_when_behind_it_still_alerts_skips_captions_and_owns_up(room):
    room.play(quiet(16), smoke_alarm(3), quiet(5), block_s=24)
    assert [line.alert for line in room.of("alert")] == ["smoke-alarm"]
    assert [line.text for line in room.of("notice")] == ["14 s of sound were skipped to keep up"]
    assert [line for line in room.of("sound") if not line.is_silence] == []


def test_partial_speech_settles_in_place(room, scribe):
    room.play(quiet(1), say("Yesterday we walked to the station together with the children."), quiet(3))
    spoken = [line for line in room.lines if line.kind == "speech"]
    assert (len(spoken) > 2, spoken[0].final, len({line.id for line in spoken})) == (True, False, 1)
    assert spoken[-1].final
    assert words_of(spoken[-1:])[-3:] == ["with", "the", "children"]


def test_a_stop_in_mid_sentence_keeps_the_last_words(room, scribe):
    room.play(say("My brother is working in the hospital"))
    scribe.step(last=True)
    assert (words_of(room.of("speech"))[-1], room.of("speech")[-1].final) == ("hospital", True)


def test_stale_speech_is_dropped_and_the_history_says_so(room, scribe):
    room.scribe = None
    scribe.notice(2)
    room.ring.write(quiet(26)[:, None])
    scribe.notice(26)
    scribe.step()
    assert [line.text for line in room.of("notice")] == ["20 s of speech were skipped to keep up"]


def test_the_ring_keeps_the_latest_frames():
    ring = RingBuffer(4, 1)
    for start in range(0, 300, 25):
        ring.write(np.arange(start, start + 25, dtype=np.float32)[:, None])
    assert ring.read(0, 999).tolist() == list(range(180, 300))


def test_a_name_called_on_its_own_alerts_once_however_whisper_spells_it(room, scribe, monkeypatch):
    monkeypatch.setattr(AlertSettings, "words_in", lambda *_, **__: [])
    room.play(quiet(1), say("Michael!"), quiet(2), say("Thank you."), quiet(2))
    assert [line.text for line in room.of("alert")] == ["Someone may have said “michael”"]
