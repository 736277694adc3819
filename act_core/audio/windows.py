"""Cut a stream into the windows of up to ten seconds that a tagger takes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from act_core.audio.mono import MonoAudio
from act_core.timeline import STEP_S

WINDOW_S = 10
HOP_STEPS = 31  # the most whole steps of the tag track that fit in a window

_STEP_S = Fraction(str(STEP_S))
_LONGEST_S = WINDOW_S + Fraction(1, 10)  # a tail shorter than 0.1 s is not worth another window


@dataclass(frozen=True)
class Window:
    audio: MonoAudio
    first_step: int  # the step of the tag track at which the audio begins
    steps: range  # the steps that this window supplies; no two windows of a stream share one

    def audio_of(self, steps: range) -> MonoAudio:
        return self.audio.cut(
            (steps.start - self.first_step) * _STEP_S, (steps.stop - self.first_step) * _STEP_S
        )


def cut_windows(blocks: Iterable[MonoAudio]) -> Iterator[Window]:
    """The last window overlaps the one before it, so that it too has a full ten seconds."""
    buffer: MonoAudio | None = None
    buffer_step = 0  # the step at which the buffer begins
    next_step = 0  # the first step that no window has supplied
    for block in blocks:
        buffer = block if buffer is None else MonoAudio.join([buffer, block])
        while (rest := buffer.cut((next_step - buffer_step) * _STEP_S)).duration_s > _LONGEST_S:
            yield Window(rest.cut(0, WINDOW_S), next_step, range(next_step, next_step + HOP_STEPS))
            buffer = rest
            buffer_step = next_step
            next_step += HOP_STEPS
    if buffer is not None and buffer.duration_s > 0:
        skipped_steps = max(0, math.ceil((buffer.duration_s - _LONGEST_S) / _STEP_S))
        audio = buffer.cut(skipped_steps * _STEP_S).cut(0, WINDOW_S)
        first_step = buffer_step + skipped_steps
        yield Window(audio, first_step, range(next_step, first_step + math.ceil(audio.duration_s / _STEP_S)))
