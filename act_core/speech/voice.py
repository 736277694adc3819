"""Where a voice sounds, by Silero's voice activity detector."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps, get_vad_model
from scipy.ndimage import maximum_filter1d

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.runtime.process import disable_telemetry
from act_core.speech import RATE_HZ

FRAME = 512  # the detector's, in samples
LEVEL_FRAMES = 63  # two seconds
# Shouts and distant voices score no higher than many coughs and barks, so Whisper has to judge those.
POSSIBLE_VOICE = VadOptions(
    threshold=0.4, min_speech_duration_ms=100, min_silence_duration_ms=100, speech_pad_ms=0
)
SURE_PROBABILITY = 0.92
# A voice is clear if it scores that for a word's length and stands out, or else for longer than singers do.
WORD_S = 0.15
LEAST_CONTRAST_DB = 20
PHRASE_S = 1.0


class Clarity(Enum):
    CLEAR = auto()
    BRIEF = auto()  # a call in a loud background, a snatch of a song, or a cough
    DOUBTFUL = auto()  # a shout, or no voice at all


class Span(NamedTuple):
    """In seconds."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: "Span") -> "Span":
        """Its duration is negative if they do not meet."""
        return Span(max(self.start, other.start), min(self.end, other.end))


def find_voice(wave: Samples, start_s: float = 0) -> list[Span]:
    """The stretches that may be speech, in a wave that begins at `start_s`."""
    if level.is_silent(wave):
        return []
    disable_telemetry()  # the detector imports ONNX Runtime on first use
    found = get_speech_timestamps(_levelled(wave), POSSIBLE_VOICE)
    return [Span(start_s + voice["start"] / RATE_HZ, start_s + voice["end"] / RATE_HZ) for voice in found]


def clarity_of(wave: Samples) -> Clarity:
    disable_telemetry()
    sure_frames = np.count_nonzero(get_vad_model()(_levelled(wave)) >= SURE_PROBABILITY)
    if not sure_frames:
        return Clarity.DOUBTFUL
    background, voice = np.percentile(_frames(wave).std(axis=1), [10, 95])
    stands_out = voice >= background * 10 ** (LEAST_CONTRAST_DB / 20)
    sure_s = sure_frames * FRAME / RATE_HZ
    return Clarity.CLEAR if sure_s >= (WORD_S if stands_out else PHRASE_S) else Clarity.BRIEF


def _frames(wave: Samples) -> Samples:
    return np.pad(wave - wave.mean(), (0, -len(wave) % FRAME)).reshape(-1, FRAME)


def _levelled(wave: Samples) -> Samples:
    """In whole frames, with a gain that follows the level, to find a quiet speaker after a loud one."""
    frames = _frames(wave)
    peaks = maximum_filter1d(np.abs(frames).max(axis=1), LEVEL_FRAMES)
    gains_db = np.minimum(level.TARGET_DB - 20 * np.log10(np.maximum(peaks, 1e-10)), level.MAX_GAIN_DB)
    levelled: Samples = (frames * 10 ** (gains_db[:, None] / 20)).astype(np.float32).ravel()
    return levelled
