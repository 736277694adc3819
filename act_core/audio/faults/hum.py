"""Mains hum: a steady line in the spectrum at 50 or 60 Hz, or at twice or three times that."""

from collections.abc import Iterator

import numpy as np

from act_core.audio.faults.check import Second, stretches
from act_core.audio.spectrum import rfft
from act_core.timeline import TechnicalNote

MAINS_HZ = (50, 60)
HARMONICS = np.array([1, 2, 3])
RATE_HZ = 1_000  # roughly, that the sound is reduced to
WINDOW_S = 2  # which parts 50 Hz from the note G, at 49 Hz
BIN_HZ = 0.25
DRIFT = 0.008
AROUND_HZ = 8
PROMINENCE = 10 ** (15 / 20)  # over the median around it
LOWEST_AMPLITUDE = 10 ** (-66 / 20)
LOWEST_SHARE = 10 ** (-40 / 20)  # of the sound's amplitude
LEAST_S = 5

_LINES_HZ = np.outer(MAINS_HZ, HARMONICS)
_OFFSETS_HZ = np.arange(-AROUND_HZ, AROUND_HZ + BIN_HZ, BIN_HZ)


class Hum:
    def __init__(self, rate_hz: int, channels: int) -> None:
        self._mean = np.full(rate_hz // RATE_HZ, 1 / (rate_hz // RATE_HZ), np.float32)
        self._rate_hz = rate_hz / len(self._mean)
        self._window = np.hanning(round(WINDOW_S * self._rate_hz)).astype(np.float32)
        self._unreduced = np.zeros((channels, 0), np.float32)
        self._reduced = np.zeros((channels, 0), np.float32)
        self._mains_hz = bytearray()  # for each second but the first, or 0

    def add(self, second: Second) -> None:
        samples = np.concatenate([self._unreduced, second.samples], axis=1)
        count = samples.shape[1] // len(self._mean)
        self._unreduced = samples[:, count * len(self._mean) :]
        reduced = (
            samples[:, : count * len(self._mean)].reshape(len(samples), count, len(self._mean)) @ self._mean
        )
        had_sound = self._reduced.size > 0
        self._reduced = np.concatenate([self._reduced, reduced], axis=1)[:, -len(self._window) :]
        if had_sound:
            self._mains_hz.append(self._find_mains_hz(second))

    def notes(self) -> Iterator[TechnicalNote]:
        if len(self._mains_hz) < 2:
            return
        found_hz = np.array(self._mains_hz[:1] + self._mains_hz)
        for mains_hz in MAINS_HZ:
            for start, end in stretches(found_hz == mains_hz, least_s=LEAST_S, gap_s=10):
                yield TechnicalNote(start, end, "hum", f"Mains hum at {mains_hz} Hz")

    def _find_mains_hz(self, second: Second) -> int:
        wave = self._reduced[second.powers.argmax()]
        windowed = (wave - wave.mean()) * self._window[: len(wave)]
        amplitudes = np.abs(rfft(windowed, round(self._rate_hz / BIN_HZ))) * 4 / len(self._window)
        around = amplitudes[np.round((_LINES_HZ[..., None] + _OFFSETS_HZ) / BIN_HZ).astype(int)]
        peaks = around.max(2)
        is_line = np.abs(_OFFSETS_HZ[around.argmax(2)]) <= DRIFT * _LINES_HZ
        is_line &= peaks > PROMINENCE * np.sort(around)[..., len(_OFFSETS_HZ) // 2]
        is_line &= peaks > max(LOWEST_AMPLITUDE, LOWEST_SHARE * second.powers.max() ** 0.5)
        return MAINS_HZ[(peaks * is_line).sum(1).argmax()] if is_line.any() else 0
