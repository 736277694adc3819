"""Where the tags show speech. Whisper is not loaded until they do."""

import numpy as np

from act_core import class_ids as ids
from act_core.captioning.spans import TagTrack
from act_core.ontology import ClassId, Ontology
from act_core.timeline import STEP_S

SPEECH_THRESHOLD = 0.1  # low, since a lost sentence is worse than a wasted second; the voice detector checks
MARGIN_S = 1.3
LONGEST_GAP_S = 3.0  # between two spans with their margins, up to which they are joined


def speech_classes(ontology: Ontology) -> list[ClassId]:
    voices = [voice for voice in (ids.WHISPERING, ids.SHOUT, ids.YELL) if voice in ontology]
    return ontology.with_descendants([ids.SPEECH]) + voices


def speech_spans(track: TagTrack, ontology: Ontology) -> list[tuple[float, float]]:
    """Start and end times, in seconds from the track's start. The last may reach past its end."""
    is_spoken = np.zeros(len(track.steps), bool)
    for class_id in speech_classes(ontology):
        is_spoken |= track.of(class_id, track.steps) >= SPEECH_THRESHOLD
    steps = np.flatnonzero(is_spoken)
    gaps = np.flatnonzero(np.diff(steps) * STEP_S > 2 * MARGIN_S + LONGEST_GAP_S)
    return [
        (max(0, float(run[0]) * STEP_S - MARGIN_S), float(run[-1] + 1) * STEP_S + MARGIN_S)
        for run in np.split(steps, gaps + 1)
        if len(run)
    ]
