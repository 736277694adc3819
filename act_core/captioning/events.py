"""Turn a tag track into events with a start and an end."""

import numpy as np

from act_core.captioning.spans import TagTrack
from act_core.ontology import Ontology
from act_core.timeline import STEP_S, Event

# An event must reach the first score, and lasts while it stays above the second.
ONSET_SCORE = 0.25
SUSTAIN_SCORE = 0.12
LONGEST_GAP_STEPS = 1


def find_events(track: TagTrack, ontology: Ontology, *, start_s: float, end_s: float) -> list[Event]:
    """The events in order. The track runs from `start_s` to `end_s`."""
    events = []
    for class_id in track.classes_reaching(ONSET_SCORE):
        scores = track.of(class_id, track.steps)
        active = np.flatnonzero(scores >= SUSTAIN_SCORE)
        gaps = np.flatnonzero(np.diff(active) > 1 + LONGEST_GAP_STEPS)
        for run in np.split(active, gaps + 1):
            peak = float(scores[run].max())
            if peak >= ONSET_SCORE:
                start = start_s + float(run[0]) * STEP_S
                end = min(end_s, start_s + float(run[-1] + 1) * STEP_S)
                events.append(Event(start, end, ontology.name(class_id), peak))
    return sorted(events, key=lambda event: (event.start, -event.score))
