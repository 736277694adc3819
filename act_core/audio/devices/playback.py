"""Play a file at its own rate and with its own channels, as far as the loudspeaker allows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import soxr

from act_core.audio.devices.portaudio import open_stream, portaudio
from act_core.audio.mono import Downmix
from act_core.audio.stream import Samples, Stream
from act_core.errors import DeviceError

REPORTS_PER_S = 40


def play(
    path: str,
    start_s: float,
    end_s: float | None,
    position: Callable[[float], None],
    track: int | None = None,
) -> None:
    """Play until the end, calling `position` with the time being heard. Raising from it stops playback."""
    from act_core.audio.files.opening import open_file  # FFmpeg is too slow to load at start-up

    with open_file(path, track) as source:
        rate_hz, channels = _best_format(source)
        blocks: Iterable[Samples] = source.blocks(start_s, end_s)
        if channels != source.channels:
            blocks = (np.repeat(mono[:, None], channels, 1) for mono in map(Downmix(), blocks))
        if rate_hz != source.rate_hz:
            blocks = _resample(blocks, soxr.ResampleStream(source.rate_hz, rate_hz, channels))
        with open_stream("OutputStream", samplerate=rate_hz, channels=channels, latency=0.15) as speaker:
            written = 0
            size = rate_hz // REPORTS_PER_S
            for block in blocks:
                for first in range(0, len(block), size):
                    piece = np.ascontiguousarray(block[first : first + size].clip(-1, 1))
                    speaker.write(piece)
                    written += len(piece)
                    position(start_s + max(0, written / rate_hz - speaker.latency))
            speaker.stop()  # waits for what is buffered


def _best_format(source: Stream) -> tuple[int, int]:
    """The rate and channel count nearest to the file's that the loudspeaker accepts."""
    with portaudio(rescan=True) as sounddevice:
        if sounddevice.default.device[1] < 0:
            raise DeviceError("No loudspeaker or headphones were found.")
        device = sounddevice.query_devices(kind="output")
        # More than two channels are mixed down, since they are often microphones and not loudspeakers.
        channels = min(source.channels, 2, device["max_output_channels"])
        for count in (channels, 2):
            for rate_hz in (source.rate_hz, int(device["default_samplerate"])):
                try:
                    sounddevice.check_output_settings(samplerate=rate_hz, channels=count, dtype="float32")
                except sounddevice.PortAudioError:
                    continue
                return rate_hz, count
        raise DeviceError(f"{device['name']} cannot be played to; another program may be using it.")


def _resample(blocks: Iterable[Samples], resampler: soxr.ResampleStream) -> Iterator[Samples]:
    block = None
    for block in blocks:
        yield resampler.resample_chunk(block)
    if block is not None:
        yield resampler.resample_chunk(block[:0], last=True)
