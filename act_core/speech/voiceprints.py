"""A unit vector for the voice in each phrase."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from act_core.audio.stream import Samples
from act_core.models.speaker_encoder import WIDTH, SpeakerEncoder
from act_core.speech import RATE_HZ
from act_core.speech.passages import ReadWave
from act_core.speech.phrases import Phrase

MARGIN_S = 0.05
# The encoder was trained on windows of this length, at this level.
WINDOW_S = 1.6
LEVEL_DB = -30
LONGEST_S = 10  # of a phrase is heard; only an unclear one is longer
BATCH_SIZE = 32

Vectors = NDArray[np.float32]


def voiceprints_of(
    phrases: Sequence[Phrase],
    read: ReadWave,
    encoder: SpeakerEncoder,
    progress: Callable[[float], None] = lambda _: None,
) -> Vectors:
    """`progress` is called with the time that has been reached."""
    vectors = np.zeros((len(phrases), WIDTH), np.float32)
    for first in range(0, len(phrases), BATCH_SIZE):
        batch = phrases[first : first + BATCH_SIZE]
        progress(batch[0][0].start)
        with torch.inference_mode():
            waves = [torch.from_numpy(_as_trained(_wave_of(phrase, read))) for phrase in batch]
            vectors[first : first + BATCH_SIZE] = encoder(waves).numpy()
    return vectors


def _wave_of(phrase: Phrase, read: ReadWave) -> Samples:
    start_s = phrase[0].start
    return read(start_s - MARGIN_S, min(phrase[-1].end, start_s + LONGEST_S) + MARGIN_S)


def _as_trained(wave: Samples) -> Samples:
    """A short wave is repeated, or its vector would say more of its length than of its voice."""
    wave = np.resize(wave, max(len(wave), round(WINDOW_S * RATE_HZ)))
    levelled: Samples = (wave - wave.mean()) * np.float32(10 ** (LEVEL_DB / 20) / max(wave.std(), 1e-6))
    return levelled
