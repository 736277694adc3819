import numpy as np
import pytest
from recordings import RATE_HZ

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.kinds import KINDS
from act_core.live.narrator import Narrator
from act_core.live.sentry import Sentry
from act_core.live.turns import Turns
from act_core.live.watch import Watch
from act_core.options import Options

EVERYTHING = Watch(dict.fromkeys(KINDS, "normal"))


class Room:
    """Live listening by the audio's own clock."""

    def __init__(self, pipeline):
        self.ring, self.sentry, self.lines, self.scribe = RingBuffer(RATE_HZ, 1), Sentry(pipeline), [], None
        narrator = Narrator(pipeline, Options())
        self.turns = Turns(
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
