"""Runs every check on a stream of [channels, frames]."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from act_core.audio.faults.bandwidth import Bandwidth
from act_core.audio.faults.channels import DeadChannels, InvertedChannel
from act_core.audio.faults.check import Check, Second
from act_core.audio.faults.clipping import Clipping
from act_core.audio.faults.gaps import Dropouts, LongSilences
from act_core.audio.faults.hum import Hum
from act_core.audio.stream import Samples
from act_core.timeline import TechnicalNote

MAX_CHANNELS = 32  # that are checked, since a second of each is kept


class FaultFinder:
    def __init__(self, rate_hz: int, speakers: Sequence[str]) -> None:
        speakers = speakers[:MAX_CHANNELS]
        self._rate_hz = rate_hz
        self._second = np.empty((len(speakers), rate_hz), np.float32)
        self._frames = 0
        self._checks: list[Check] = [
            Clipping(),
            Hum(rate_hz, len(speakers)),
            DeadChannels(speakers),
            InvertedChannel(),
            Dropouts(rate_hz),
            LongSilences(),
            Bandwidth(rate_hz),
        ]

    def add(self, block: Samples) -> None:
        while block.size:
            filled = self._frames % self._rate_hz
            taken, block = np.split(block[:MAX_CHANNELS], [self._rate_hz - filled], axis=1)
            self._second[:, filled : filled + taken.shape[1]] = taken
            self._frames += taken.shape[1]
            if self._frames % self._rate_hz == 0:
                self._check(self._second)

    def finish(self, start_s: float) -> tuple[TechnicalNote, ...]:
        """The notes in order of time, for a stream that began at `start_s`."""
        if rest := self._frames % self._rate_hz:
            self._check(self._second[:, :rest])
        duration_s = self._frames / self._rate_hz
        notes = [
            replace(note, start=float(start_s + note.start), end=float(start_s + min(note.end, duration_s)))
            for check in self._checks
            for note in check.notes()
        ]
        return tuple(sorted(notes, key=lambda note: note.start))

    def _check(self, samples: Samples) -> None:
        centred = samples - samples.mean(1, keepdims=True)
        second = Second(samples, centred, np.vecdot(centred, centred) / samples.shape[1])
        for check in self._checks:
            check.add(second)
