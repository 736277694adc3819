"""The one pass over a recording. Each block is measured as it was recorded, and then made mono."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from act_core.audio.faults.finder import FaultFinder
from act_core.audio.loudness import LoudnessMeter, TruePeakMeter
from act_core.audio.measurements import Measurements
from act_core.audio.mono import MonoAudio, MonoConverter
from act_core.audio.stream import Samples, Stream

_NO_BALANCE = np.zeros(0, np.float32)


@dataclass(frozen=True)
class DecodedBlock:
    """A block of sound, with what is known of the recording up to its end."""

    audio: MonoAudio
    measurements: Measurements
    expected_s: float | None  # the length of all the blocks, if the header or the caller gives it
    warnings: tuple[str, ...]
    balance_db: Samples  # of right over left, for each `TICK_S` that it completes; empty unless it is stereo


def decode(
    stream: Stream, rates_hz: Collection[int], start_s: float = 0, end_s: float | None = None
) -> Iterator[DecodedBlock]:
    """The stream in mono at each of `rates_hz`. Even an empty stream gives one block, for its warnings."""
    known_ends_s = [time_s for time_s in (end_s, stream.duration_s) if time_s and time_s > start_s]
    expected_s = min(known_ends_s) - start_s if known_ends_s else None
    convert = MonoConverter(stream.rate_hz, rates_hz)
    measurements = Measurements(stream.rate_hz)
    loudness = LoudnessMeter(stream.rate_hz, stream.speakers)
    true_peak = TruePeakMeter(stream.channels)
    faults = FaultFinder(stream.rate_hz, stream.speakers)
    for block in stream.blocks(start_s, end_s):
        measurements = measurements.including(block)
        channels = np.ascontiguousarray(block.T)
        true_peak.add(channels)
        faults.add(channels)
        balance_db = _balance_db(loudness.add(channels))
        yield DecodedBlock(convert(channels.T), measurements, expected_s, tuple(stream.warnings), balance_db)
    measurements = replace(
        measurements,
        loudness_lufs=loudness.finish(),
        true_peak_db=true_peak.finish(),
        technical_notes=faults.finish(start_s),
    )
    yield DecodedBlock(convert.flush(), measurements, expected_s, tuple(stream.warnings), _NO_BALANCE)


def _balance_db(powers: Samples) -> Samples:
    if len(powers) != 2:
        return _NO_BALANCE
    left_db, right_db = 10 * np.log10(powers + 1e-20)
    balance_db: Samples = right_db - left_db
    return balance_db
