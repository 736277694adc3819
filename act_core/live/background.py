"""The room's own noise, learned from the last seconds of sound, and how far a new sound stands out."""

from collections import deque
from typing import NamedTuple

import numpy as np

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.spectrum import MelAnalyser
from act_core.live.alerts.scorer import SILENCE_DB
from act_core.tagging.scores import Floats
from act_core.timeline import STEP_S

RATE_HZ = 16_000
BANDS = 24
MEMORY_S = 10  # the floor is each band's lowest level within this long
DROPOUT_S = 1  # a shorter lull does not lower the floor
RECENT_S = 5
STAND_OUT_DB = 12  # in any band
DYNAMIC_RANGE_DB = 50  # bands this far below the loudest hold only leakage and coding noise
MAX_ROOM_DB = -40  # RMS. A steady sound that is louder is worth a caption, even if it has always been there.


class _Step(NamedTuple):
    spectrum: Floats
    is_silent: bool
    is_loud: bool


class Background:
    """A spectrum has a level in decibels for each of `BANDS`."""

    def __init__(self) -> None:
        self._analyse = MelAnalyser(RATE_HZ)
        self._steps = deque[_Step](maxlen=_steps_in(RECENT_S))
        self._envelope = deque[Floats](maxlen=_steps_in(MEMORY_S))
        self.stands_out = False  # whether the latest step holds more than the steady noise

    def add_step(self, ring: RingBuffer, end_s: float) -> None:
        wave = ring.wave(end_s - STEP_S, end_s, RATE_HZ)
        power = (10 ** (self._analyse(wave - wave.mean()) / 10)).reshape(BANDS, -1).sum(1)
        spectrum = 10 * np.log10(power)
        spectrum = spectrum.clip(min=spectrum.max() - DYNAMIC_RANGE_DB)
        is_silent = level.peak_db(wave) < SILENCE_DB
        self._steps.append(_Step(spectrum, is_silent, is_loud=bool(wave.std() > 10 ** (MAX_ROOM_DB / 20))))
        self._envelope.append(self.loudest(DROPOUT_S))
        self.stands_out = not is_silent and not masks(np.min(self._envelope, 0), spectrum)

    @property
    def spectrum(self) -> Floats:
        return self._steps[-1].spectrum

    @property
    def is_more_than_room(self) -> bool:
        return self.stands_out or self._steps[-1].is_loud

    def rise_db(self, seconds: float) -> float:
        """The most by which the latest seconds exceed, in any band, all of those before them."""
        earlier = [step.spectrum for step in self._steps][: -_steps_in(seconds)]
        return float((self.loudest(seconds) - np.max(earlier, 0)).max()) if earlier else 0

    def loudest(self, seconds: float) -> Floats:
        spectrum: Floats = np.max([step.spectrum for step in self._latest(seconds)], 0)
        return spectrum

    def is_steady(self, seconds: float) -> bool:
        return all(masks(step.spectrum, self.loudest(seconds)) for step in self._latest(seconds))

    def is_silent(self, seconds: float) -> bool:
        return all(step.is_silent for step in self._latest(seconds))

    def is_faint(self, seconds: float) -> bool:
        return not any(step.is_loud for step in self._latest(seconds))

    def _latest(self, seconds: float) -> list[_Step]:
        return list(self._steps)[-_steps_in(seconds) :]


def masks(spectrum: Floats, other: Floats) -> bool:
    """Whether `other` does not stand out from `spectrum`."""
    return bool((other - spectrum).max() < STAND_OUT_DB)


def _steps_in(seconds: float) -> int:
    return max(1, round(seconds / STEP_S))
