"""Mains hum: a steady line in the spectrum at 50 or 60 Hz, or at twice or three times that."""

from collections.abc import Iterator

import numpy as np

from act_core.audio.chunker import Chunker
from act_core.audio.faults.check import Second, stretches
from act_core.audio.spectrum import hann, rfft
from act_core.audio.stream import Samples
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
BATCH_S = 16  # whose spectra are taken together, since planning a transform takes longer than running it

_LINES_HZ = np.outer(MAINS_HZ, HARMONICS)
_OFFSETS_HZ = np.arange(-AROUND_HZ, AROUND_HZ + BIN_HZ, BIN_HZ)
_BINS = np.round((_LINES_HZ[..., None] + _OFFSETS_HZ) / BIN_HZ).astype(int)


class Hum:
    def __init__(self, rate_hz: int, channels: int) -> None:
        factor = rate_hz // RATE_HZ
        self._mean = np.full(factor, 1 / factor, np.float32)
        self._rate_hz = rate_hz / factor
        self._window = hann(round(WINDOW_S * self._rate_hz))
        self._chunks = Chunker(channels, factor)
        self._reduced = np.zeros((channels, 0), np.float32)
        self._waiting: list[tuple[Samples, float]] = []  # each second's loudest channel, and its power
        self._mains_hz = bytearray()  # for each second but the first, or 0

    def add(self, second: Second) -> None:
        had_sound = self._reduced.size > 0
        reduced = self._chunks(second.samples) @ self._mean
        self._reduced = np.concatenate([self._reduced, reduced], axis=1)[:, -len(self._window) :]
        if len(self._waiting) == BATCH_S:
            self._judge_waiting()
        if had_sound:
            self._waiting.append((self._reduced[second.loudest], max(second.powers)))

    def notes(self) -> Iterator[TechnicalNote]:
        if len(self._mains_hz) + len(self._waiting) < 2:
            return
        self._judge_waiting()
        found_hz = np.array(self._mains_hz[:1] + self._mains_hz)
        for mains_hz in MAINS_HZ:
            for start, end in stretches(found_hz == mains_hz, least_s=LEAST_S, gap_s=10):
                yield TechnicalNote(start, end, "hum", f"Mains hum at {mains_hz} Hz")

    def _judge_waiting(self) -> None:
        waves, powers = zip(*self._waiting, strict=True)
        self._waiting = []
        frames = np.zeros((len(waves), round(self._rate_hz / BIN_HZ)), np.float32)
        for frame, wave in zip(frames, waves, strict=True):
            frame[: len(wave)] = (wave - wave.mean()) * self._window[: len(wave)]
        around = (
            np.abs(rfft(frames)[:, _BINS]) * 4 / len(self._window)
        )  # [seconds, mains, harmonics, offsets]
        peaks = around.max(3)
        is_line = np.abs(_OFFSETS_HZ[around.argmax(3)]) <= DRIFT * _LINES_HZ
        is_line &= peaks > PROMINENCE * np.sort(around)[..., len(_OFFSETS_HZ) // 2]
        is_line &= peaks > np.maximum(LOWEST_AMPLITUDE, LOWEST_SHARE * np.sqrt(powers))[:, None, None]
        strongest_hz = np.take(MAINS_HZ, (peaks * is_line).sum(2).argmax(1))
        self._mains_hz.extend(np.where(is_line.any((1, 2)), strongest_hz, 0).tolist())
