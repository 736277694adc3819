import numpy as np
import pytest
from recordings import RATE_HZ

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.kinds import KINDS
from act_core.live.captioner import LiveCaptioner
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.scheduler import LiveScheduler
from act_core.live.alerts.settings import AlertSettings
from act_core.options import Options

EVERYTHING = AlertSettings(dict.fromkeys(KINDS, "normal"))


class Room:
    """Live listening by the audio's own clock."""

    def __init__(self, pipeline):
        self.ring, self.sentry, self.lines, self.scribe = RingBuffer(RATE_HZ, 1), AlertScorer(pipeline), [], None
        narrator = LiveCaptioner(pipeline, Options())
        self.turns = LiveScheduler(
            self.ring,
            self.sentry,
            narrator,
            self.lines.append,
            lambda s: self.scribe and self.scribe.notice(s),
        )

    def play(self, *waves, watch=EVERYTHING, block_s=0.08):
        wave, size = np.concatenate(waves), round(block_s * RATE_HZ)
        for first in range(0, len(wave), size):
            self.ring.write(wave[first : first + size, None])
            while self.turns.due_in_s <= 0:
                self.turns.take(watch)
            if self.scribe:
                self.scribe.step()

    def of(self, kind):
        """Each line as it was left."""
        return [
            line
            for line in {line.id: line for line in self.lines}.values()
            if line.kind == kind and line.text
        ]


@pytest.fixture
def room(captioner):
    return Room(captioner.pipeline)
