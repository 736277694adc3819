"""Find where the sound changes, in a stream of tagged windows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from act_core.audio.windows import Window
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import WindowTags

CONTEXT_STEPS = 8  # how much is compared on each side of a moment: 2.6 s
MIN_SEGMENT_STEPS = 6
MIN_CHANGE = 0.35  # the cosine distance between the two sides
CLEAR_CHANGE = 0.8  # for a recording of one window, which is most often of one thing
SILENCE_SCORE = 0.05


@dataclass(frozen=True)
class TaggedWindow:
    window: Window
    tags: WindowTags

    def track_of(self, steps: range) -> Floats:
        """The rows for some steps of the recording."""
        return self.tags.track[steps.start - self.window.first_step : steps.stop - self.window.first_step]

    @property
    def track(self) -> Floats:
        """The rows for the steps that this window supplies."""
        return self.track_of(self.window.steps)


@dataclass(frozen=True)
class Piece:
    """The part of a window that lies in one segment."""

    source: TaggedWindow
    steps: range
    begins_segment: bool


def split_at_changes(windows: Iterable[TaggedWindow]) -> Iterator[Piece]:
    """It runs one window behind its input, since a change is known only from what follows it."""
    previous: TaggedWindow | None = None
    for current, following in pairwise(chain(windows, [None])):
        assert current is not None
        context = [window for window in (previous, current, following) if window]
        threshold = CLEAR_CHANGE if len(context) == 1 else MIN_CHANGE
        track = np.concatenate([window.track for window in context])
        changes = {context[0].window.steps.start + step for step in find_changes(track, threshold)}
        steps = current.window.steps
        cuts = sorted({steps.start, steps.stop} | changes.intersection(steps))
        for start, stop in pairwise(cuts):
            yield Piece(current, range(start, stop), begins_segment=start in changes or start == 0)
        previous = current


def find_changes(track: Floats, threshold: float) -> list[int]:
    """The steps of a track [steps, classes] at which what follows is most unlike what went before."""
    candidates = np.arange(MIN_SEGMENT_STEPS, len(track) - MIN_SEGMENT_STEPS + 1)
    if not len(candidates):
        return []
    # Silence counts as a faint sound of its own: a long one is a segment, and a pause between barks is not.
    sounds = np.column_stack([track, ~track.any(1) * np.float32(SILENCE_SCORE)])
    running_sums = np.zeros((len(track) + 1, sounds.shape[1]))
    sounds.cumsum(0, np.float64, out=running_sums[1:])
    present = running_sums[candidates]

    def cosine_distance(context_steps: int) -> NDArray[np.float64]:
        past = present - running_sums.take(candidates - context_steps, axis=0, mode="clip")
        future = running_sums.take(candidates + context_steps, axis=0, mode="clip") - present
        norms = np.sqrt(np.vecdot(past, past) * np.vecdot(future, future))
        distance: NDArray[np.float64] = 1 - np.vecdot(past, future) / norms.clip(1e-300)
        return distance

    change = np.zeros(len(track))
    # The second factor peaks at the very step of the change, where the first is often flat.
    change[candidates] = cosine_distance(CONTEXT_STEPS) * (1 + 0.2 * cosine_distance(2))

    def is_local_peak(step: int) -> bool:
        first = max(0, step - MIN_SEGMENT_STEPS + 1)
        return first + int(change[first : step + MIN_SEGMENT_STEPS].argmax()) == step

    return [int(step) for step in np.flatnonzero(change >= threshold) if is_local_peak(int(step))]
