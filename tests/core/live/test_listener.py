import queue
import threading
import time
from types import SimpleNamespace

import pytest
import soundfile

from act_core import AudioError
from act_core.live import listener as module
from act_core.live.listener import Listener
from act_core.live.events import Line, Status
from act_core.live.recorder import record
from act_core.live.sources import device
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.options import Options


@pytest.fixture
def hear_until(captioner, sound_card, monkeypatch):
    monkeypatch.setattr(module, "RETRY_S", 0.1)
    news, stop = queue.Queue(), threading.Event()

    def wait(kind, holds, options=None):
        if not threads:
            listener = Listener(captioner, options or Options(), AlertSettings({"siren": "normal"}), news.put)
            threads.append(threading.Thread(target=listener.run, args=(device(None), stop)))
            threads[0].start()
        items = (news.get(timeout=60) for _ in range(400))
        return any(isinstance(item, kind) and holds(item) for item in items)

    threads = []
    yield wait
    stop.set()
    threads[0].join()


def test_a_microphone_is_followed_through_being_unplugged(hear_until, sound_card, siren, knocking, home):
    sound_card.room = siren
    assert hear_until(Line, lambda line: "siren" in line.text)
    sound_card.plugged_in = False
    assert hear_until(Line, lambda line: line.text.startswith("Not listening"))
    assert hear_until(Status, lambda status: status.ring is None and "No microphone" in status.problem)
    sound_card.room, sound_card.plugged_in = knocking, True
    assert hear_until(Line, lambda line: line.text == "Listening again")
    assert hear_until(Line, lambda line: "knock" in line.text)
    assert list(home.iterdir()) == [], "nothing is stored unless the user asks"


def test_a_microphone_that_gives_zeros_is_said_to_hear_nothing(hear_until):
    assert hear_until(Status, lambda status: "permission" in (status.problem or ""))


def test_after_a_sleep_the_device_is_opened_again(hear_until, monkeypatch):
    rings = []
    assert hear_until(Status, lambda status: not rings.append(status.ring))
    clock = SimpleNamespace(time=lambda: time.time() + 8 * 3_600, monotonic=time.monotonic)
    monkeypatch.setattr(module, "time", clock)
    assert hear_until(Line, lambda line: "slept" in line.text)
    assert hear_until(Status, lambda status: status.ring not in (None, rings[0]))


def test_alerts_go_on_when_speech_cannot_start(hear_until, sound_card, siren):
    options = Options(speech=True, speech_model="whisper-tiny")
    assert hear_until(Status, lambda status: "Spoken words are off" in (status.problem or ""), options)
    sound_card.room = siren
    assert hear_until(Line, lambda line: line.alert == "siren")


def test_a_word_alerts_once_though_its_line_comes_many_times():
    news = []
    alerts = WordAlerts(lambda: AlertSettings({"word:Sarah": "normal"}), news.append)
    for start, end, text in (
        (0, 1, "Hello Sara"),
        (0, 2, "Hello Sarah, how"),
        (0, 3, "Hello, Sarah."),
        (5, 6, "Sarah!"),
    ):
        alerts.report_line(Line("speech", text, start, end))
    assert [line.start for line in news if line.alert == "word:Sarah"] == [0, 5]


@pytest.mark.parametrize(
    ("word", "how", "text", "alerts"),
    [
        ("Zoë", "low", "ZOE, come here", True),
        ("Ben", "high", "I have been bending", False),
        ("Sarah", "low", "Sara", False),
        ("Catherine", "high", "ask Cathryn", True),
        ("Anna", "normal", "a banana", False),
        ("fire drill", "normal", "It's a fire-drill.", True),
        ("田中", "normal", "田中さん、電話です", True),
    ],
)
def test_words_are_matched_as_whisper_may_spell_them(word, how, text, alerts):
    assert any(AlertSettings({f"word:{word}": how}).words_in(text, final=True)) == alerts


def test_a_recording_holds_what_came_after_record_and_replaces_nothing(room, tmp_path, siren):
    class Stop:
        def wait(self, _):
            room.ring.write(siren[:, None])
            return True

    room.ring.write(siren[:, None])
    record(tmp_path / "a.flac", lambda: room.ring, Stop())
    assert soundfile.info(tmp_path / "a.flac").duration == pytest.approx(4, abs=0.01)
    with pytest.raises(AudioError, match="exists"):
        record(tmp_path / "a.flac", lambda: room.ring, Stop())
    assert soundfile.info(tmp_path / "a.flac").duration == pytest.approx(4, abs=0.01)
