"""Find where the sound changes, in a stream of tagged windows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from act_core.audio.windows import Window
from act_core.captioning.evidence import Hearing, Scores

CONTEXT_STEPS = 8  # how much is compared on each side of a moment: 2.6 s
MIN_SEGMENT_STEPS = 6
MIN_CHANGE = 0.35  # one less the cosine between the two sides
CLEAR_CHANGE = 0.8  # for a recording of one window, which is most often of one thing


@dataclass(frozen=True)
class Piece:
    """The part of a window that lies in one segment."""

    window: Window
    hearing: Hearing  # of the whole window
    steps: range
    begins_segment: bool


def split_at_changes(heard: Iterable[tuple[Window, Hearing]]) -> Iterator[Piece]:
    """Runs one window behind its input, since a change is known only by what follows it."""
    before: Scores | None = None
    for current, following in pairwise(chain(heard, [None])):
        assert current is not None
        window, hearing = current
        least = CLEAR_CHANGE if before is None and following is None else MIN_CHANGE
        track = own_track(window, hearing)
        context = [part for part in (before, track, following and own_track(*following)) if part is not None]
        origin = window.steps.start - (0 if before is None else len(before))
        changes = {origin + step for step in find_changes(np.concatenate(context), least)}
        cuts = sorted({window.steps.start, window.steps.stop} | changes.intersection(window.steps))
        for start, stop in pairwise(cuts):
            yield Piece(window, hearing, range(start, stop), begins_segment=start in changes or start == 0)
        before = track


def own_track(window: Window, hearing: Hearing) -> Scores:
    return hearing.track[window.steps.start - window.first : window.steps.stop - window.first]


def find_changes(track: Scores, least: float) -> list[int]:
    """The steps of a track [steps, classes] at which what follows is most unlike what went before."""
    # Silence counts as a faint sound of its own: a long one is a segment, and a pause between barks is not.
    sounds = np.column_stack([track, 0.05 * ~track.any(1)]).astype(np.float32)
    sums = np.pad(sounds.cumsum(0, dtype=np.float64), ((1, 0), (0, 0)))
    steps, change = np.arange(MIN_SEGMENT_STEPS, len(track) - MIN_SEGMENT_STEPS + 1), np.zeros(len(track))

    def unlikeness(reach: int) -> NDArray[np.float64]:
        past = sums[steps] - sums[(steps - reach).clip(0)]
        future = sums[(steps + reach).clip(0, len(track))] - sums[steps]
        norms = np.linalg.norm(past, axis=1) * np.linalg.norm(future, axis=1)
        found: NDArray[np.float64] = 1 - (past * future).sum(1) / norms.clip(1e-300)
        return found

    # The second term peaks at the very step of the change, where the first is often flat.
    change[steps] = unlikeness(CONTEXT_STEPS) * (1 + 0.2 * unlikeness(2))
    return [
        step
        for step in map(int, np.flatnonzero(change >= least))
        if (low := max(0, step - MIN_SEGMENT_STEPS + 1)) + change[low : step + MIN_SEGMENT_STEPS].argmax()
        == step
    ]
