"""Turn a tag track into events with a start and an end."""

from collections.abc import Sequence

import numpy as np

from act_core.captioning.evidence import Track
from act_core.classes import SoundClass
from act_core.timeline import STEP_S, Event

# An event must reach the first score, and lasts while it keeps above the second.
ONSET_SCORE = 0.25
SUSTAIN_SCORE = 0.12
BRIDGED_STEPS = 1


def find_events(track: Track, classes: Sequence[SoundClass], *, start_s: float, end_s: float) -> list[Event]:
    events = []
    for index in track.classes_above(ONSET_SCORE):
        scores = track.of(index, range(track.steps))
        heard = np.flatnonzero(scores >= SUSTAIN_SCORE)
        for run in np.split(heard, np.flatnonzero(np.diff(heard) > 1 + BRIDGED_STEPS) + 1):
            if (peak := float(scores[run].max())) >= ONSET_SCORE:
                start, end = (start_s + float(step) * STEP_S for step in (run[0], run[-1] + 1))
                events.append(Event(start, min(end, end_s), classes[index].label, peak))
    return sorted(events, key=lambda event: (event.start, -event.score))
