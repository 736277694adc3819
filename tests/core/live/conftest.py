import numpy as np
import pytest
from fake_alerts import fake_alert_scorer
from fake_tagger import fake_captioner
from recordings import RATE_HZ

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.keys import BUILTIN_KEYS
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.live.captioner import LiveCaptioner
from act_core.live.scheduler import LiveScheduler
from act_core.options import Options

ALL_SOUNDS = AlertSettings(dict.fromkeys(BUILTIN_KEYS, "normal"))


class Room:
    """Live listening without threads or waiting: time passes as sound is played."""

    def __init__(self, captioner, scorer):
        self.ring = RingBuffer(RATE_HZ, 1)
        self.scorer = scorer
        self.transcriber = None
        self.lines = []
        self.captioner = LiveCaptioner(captioner.pipeline, Options())
        self.scheduler = LiveScheduler(self.ring, scorer, self.captioner, self.lines.append)

    def play(self, *waves, alerts=ALL_SOUNDS, block_s=0.08):
        wave = np.concatenate(waves)
        size = round(block_s * RATE_HZ)
        for start in range(0, len(wave), size):
            self.ring.write(wave[start : start + size, None])
            while self.scheduler.next_step_in_s <= 0:
                self.scheduler.step(alerts)
            if self.transcriber:
                self.transcriber.step()

    def lines_of(self, kind):
        """The lines of this kind that have text, each as it was last revised."""
        latest = {line.id: line for line in self.lines}.values()
        return [line for line in latest if line.kind == kind and line.text]

    def texts_of(self, kind):
        return [line.text for line in self.lines_of(kind)]


@pytest.fixture
def room(captioner):
    """With the built-in model."""
    return Room(captioner, AlertScorer.for_captioner(captioner))


@pytest.fixture
def make_fake_room():
    """Makes a room with the fake tagger, or with a captioner that is based on it."""

    def make(captioner=None):
        captioner = captioner or fake_captioner()
        return Room(captioner, fake_alert_scorer(captioner))

    return make


@pytest.fixture
def fake_room(make_fake_room):
    return make_fake_room()
