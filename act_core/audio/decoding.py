"""The one pass over a recording. Each block is measured as it was recorded, and then made mono."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from act_core.audio.measurements import Measurements
from act_core.audio.mono import MonoAudio, MonoConverter
from act_core.audio.stream import Stream


@dataclass(frozen=True)
class DecodedBlock:
    """A block of sound, with what is known of the recording up to its end."""

    audio: MonoAudio
    measurements: Measurements
    expected_s: float | None  # the length of all the blocks, if the header or the caller gives it
    warnings: tuple[str, ...]


def decode(
    stream: Stream, rates_hz: Collection[int], start_s: float = 0, end_s: float | None = None
) -> Iterator[DecodedBlock]:
    """The stream in mono at each of `rates_hz`. Even an empty stream gives one block, for its warnings."""
    known_ends_s = [time_s for time_s in (end_s, stream.duration_s) if time_s and time_s > start_s]
    expected_s = min(known_ends_s) - start_s if known_ends_s else None
    convert = MonoConverter(stream.rate_hz, rates_hz)
    measurements = Measurements(stream.rate_hz)
    for block in stream.blocks(start_s, end_s):
        measurements = measurements.including(block)
        yield DecodedBlock(convert(block), measurements, expected_s, tuple(stream.warnings))
    yield DecodedBlock(convert.flush(), measurements, expected_s, tuple(stream.warnings))
