"""Cut a stream into the windows of up to ten seconds that a tagger hears."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from act_core.audio.stream import Samples
from act_core.timeline import STEP_S

WINDOW_S = 10
HOP_STEPS = 31  # the most whole steps of the tag track that fit in a window
SLIVER_S = 0.1  # a tail this short is not worth a window


@dataclass(frozen=True)
class Window:
    wave: Samples
    first: int  # the step of the tag track at which the wave begins
    steps: range  # the steps that this window answers for; the windows of a stream share none


def cut_windows(blocks: Iterable[Samples], rate_hz: int) -> Iterator[Window]:
    """The last window reaches back into the one before it, so that it too is heard in full."""
    step, size = round(STEP_S * rate_hz), WINDOW_S * rate_hz
    held, held_from, done = np.zeros(0, np.float32), 0, 0  # `held` begins at step `held_from`
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) - (start := (done - held_from) * step) > size + SLIVER_S * rate_hz:
            yield Window(held[start : start + size], done, range(done, done + HOP_STEPS))
            held, held_from, done = held[start:], done, done + HOP_STEPS
    if len(held):
        skipped = max(0, math.ceil((len(held) - size - SLIVER_S * rate_hz) / step))
        wave, first = held[skipped * step :][:size], held_from + skipped
        yield Window(wave, first, range(done, first + math.ceil(len(wave) / step)))
