"""Runs every check on a stream of [channels, frames]."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from act_core.audio.chunker import Chunker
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
        self._seconds = Chunker(len(speakers), rate_hz)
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
        self._frames += block.shape[1]
        for samples in self._seconds(block[:MAX_CHANNELS]).swapaxes(0, 1):
            self._check(samples)

    def finish(self, start_s: float) -> tuple[TechnicalNote, ...]:
        """The notes in order of time, for a stream that began at `start_s`."""
        if self._seconds.rest.size:
            self._check(self._seconds.rest)
        duration_s = self._frames / self._rate_hz
        notes = [
            replace(note, start=float(start_s + note.start), end=float(start_s + min(note.end, duration_s)))
            for check in self._checks
            for note in check.notes()
        ]
        return tuple(sorted(notes, key=lambda note: note.start))

    def _check(self, samples: Samples) -> None:
        centred = samples - samples.sum(1, keepdims=True) / samples.shape[1]
        powers = np.vecdot(centred, centred) / samples.shape[1]
        second = Second(samples, np.abs(samples), centred, powers.tolist())
        for check in self._checks:
            check.add(second)
