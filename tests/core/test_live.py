import queue
import threading

import numpy as np
import pytest

from act_core import live
from act_core.audio.microphone import Ring
from act_core.live import LiveCaptioner, Moment, Status
from act_core.options import Options


@pytest.fixture
def hear_until(captioner, sound_card, monkeypatch):
    monkeypatch.setattr(live, "HOP_S", 0.05)
    monkeypatch.setattr(live, "STALLED_S", 0.3)
    news, stop = queue.Queue(), threading.Event()
    thread = threading.Thread(
        target=live.listen, args=(LiveCaptioner(captioner, Options()), None, news.put, stop)
    )

    def wait(kind, holds):
        if thread.ident is None:
            thread.start()
        items = (news.get(timeout=60) for _ in range(600))
        return any(isinstance(item, kind) and holds(item) for item in items)

    yield wait
    stop.set()
    thread.join()


def test_a_microphone_is_followed_through_being_unplugged(hear_until, sound_card, siren, birds):
    sound_card.room = siren
    assert hear_until(Moment, lambda moment: "siren" in moment.caption)
    sound_card.plugged_in = False
    assert hear_until(Status, lambda status: status.ring is None and "No microphone" in status.problem)
    sound_card.room, sound_card.plugged_in = birds, True
    assert hear_until(Moment, lambda moment: "bird" in moment.caption.lower())


def test_a_microphone_that_gives_zeros_is_said_to_hear_nothing(hear_until):
    assert hear_until(Status, lambda status: "permission" in (status.problem or ""))


def test_the_audio_before_a_stop_is_still_captioned(captioner, siren):
    ring, news, stop = Ring(44_100, 1), [], threading.Event()
    ring.write(siren[:, None])
    stop.set()
    live._follow(LiveCaptioner(captioner, Options()), ring, news.append, stop)
    assert "siren" in news[-1].caption


def test_a_quiet_room_is_silence_and_a_steady_sound_is_told_once(captioner, siren):
    listener = LiveCaptioner(captioner, Options())
    room = np.random.default_rng(0).normal(0, 2e-4, len(siren)).astype(np.float32)
    assert listener.hear(room, 44_100).caption == "Silence"
    assert [listener.hear(np.roll(siren, turn), 44_100).changed for turn in (0, 900, 1_800)] == [
        True,
        False,
        False,
    ]


def test_the_ring_keeps_the_latest_frames():
    ring = Ring(10, 1)
    for start in range(0, 300, 25):
        ring.write(np.arange(start, start + 25, dtype=np.float32)[:, None])
    assert ring.read(0, 999).tolist() == list(range(180, 300))
