"""What a tagger says of speech. This is the gate: nothing heavier loads until it opens."""

from collections.abc import Sequence

import numpy as np

from act_core.captioning.evidence import Track
from act_core.classes import SoundClass
from act_core.timeline import STEP_S

SPEECH_MID = "/m/09x0r"
SPOKEN_FROM = 0.1  # low, since a lost sentence is worse than a wasted second, and the detector checks it
MARGIN_S, BRIDGED_S = 1.3, 3.0
_VOICES = ("Whispering", "Shout", "Yell")


def speech_classes(classes: Sequence[SoundClass]) -> list[int]:
    return [
        index
        for index, sound in enumerate(classes)
        if SPEECH_MID in (sound.mid, *sound.implies) or sound.label in _VOICES
    ]


def tagged_spans(track: Track, classes: Sequence[SoundClass]) -> list[tuple[float, float]]:
    """In seconds from the track's start. The last may reach past its end."""
    scores = [track.of(index, range(track.steps)) for index in speech_classes(classes)]
    spoken = np.flatnonzero(np.max(scores, 0) >= SPOKEN_FROM) if scores else np.zeros(0, int)
    runs = np.split(spoken, np.flatnonzero(np.diff(spoken) * STEP_S > 2 * MARGIN_S + BRIDGED_S) + 1)
    return [
        (max(0, float(run[0]) * STEP_S - MARGIN_S), float(run[-1] + 1) * STEP_S + MARGIN_S)
        for run in runs
        if len(run)
    ]
