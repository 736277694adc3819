"""What a home does to a sound: music, talk, television and water go on, and walls are in the way."""

from collections.abc import Callable, Sequence
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, sosfilt

from act_core import class_ids as ids
from act_core.audio.acoustics import FRAME, RATE_HZ, add_reverb
from act_core.audio.stream import Samples
from act_training.alerts.clips import targets_of
from act_training.builtin.sound.oscillators import log_uniform, one_of
from act_training.data.corpus import Clip

Backdrop = Literal["music", "speech", "television", "water"]
BACKDROPS: tuple[Backdrop, ...] = get_args(Backdrop)
SONG_SOURCES = ("emotify", "ultrastar-cc", "jamendolyrics", "librosa-examples")  # whole mixes, not one note
TALK_SOURCES = ("commonvoice", "speechocean-kids")


class Backdrops:
    """Draws stretches of a continuing sound, at an RMS of one, from clips that hold no other alert sound."""

    def __init__(self, clips: Sequence[Clip], read: Callable[[Clip], Samples]) -> None:
        self._read = read
        plain = [clip for clip in clips if not targets_of(clip.labels).any()]
        self._clips = {
            "music": [clip for clip in plain if clip.source in SONG_SOURCES and ids.MUSIC in clip.labels],
            "speech": [clip for clip in plain if clip.source in TALK_SOURCES],
            "water": [clip for clip in clips if {ids.WATER_TAP, ids.SINK}.intersection(clip.labels)],
        }

    def draw(self, backdrop: Backdrop, length: int, random: Generator) -> Samples:
        if backdrop == "television":
            score = self.draw("music", length, random) * gain(random.uniform(-15, 0))
            programme = self.draw("speech", length, random) + score
            speaker = butter(2, [random.uniform(90, 300), 7_000], "bandpass", fs=RATE_HZ, output="sos")
            wave = add_reverb(sosfilt(speaker, programme), random.uniform(0.3, 0.6), 1, random)
        else:
            clip = sounding_part(self._read(one_of(self._clips[backdrop], random)))
            wave = np.take(clip, np.arange(length) + random.integers(len(clip)), mode="wrap")
        return (wave / max(wave.std(), 1e-6)).astype(np.float32)


def from_another_room(wave: Samples, random: Generator) -> Samples:
    """Muffled by a door, and more reverberation than direct sound."""
    door = butter(1, log_uniform(400, 1_500, random), fs=RATE_HZ, output="sos")
    muffled = sosfilt(door, wave).astype(np.float32)
    return add_reverb(muffled, random.uniform(0.4, 0.9), random.uniform(2, 4), random)


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def onset_of(wave: Samples) -> int:
    """The first sample of the first 10 ms frame that is within 20 dB of the loudest."""
    levels = np.pad(wave, (0, -len(wave) % FRAME)).reshape(-1, FRAME).std(1)
    return FRAME * int((levels >= 0.1 * levels.max()).argmax())


def sounding_part(wave: Samples) -> Samples:
    """Without the quiet before and after. The RMS of this is a sound's level."""
    return wave[onset_of(wave) : len(wave) - onset_of(wave[::-1])]
