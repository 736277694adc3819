"""Write small videos whose sound tracks start late, have gaps, or are silent."""

from fractions import Fraction

import av
import numpy as np

RATE_HZ = 48_000
PICTURES_PER_S = 5
CODECS = {  # by extension: for the picture, and for the sound
    ".mkv": ("mpeg4", "flac"),
    ".mp4": ("mpeg4", "aac"),
    ".mov": ("mpeg4", "alac"),
    ".webm": ("libvpx", "libopus"),
    ".ts": ("mpeg2video", "mp2"),
    ".m2ts": ("mpeg2video", "ac3"),
    ".mpg": ("mpeg2video", "mp2"),
    ".flv": ("flv", "aac"),
}


def write_video(path, seconds, *tracks, clock_start_s=0, default_track=1, codecs=None):
    """Each track maps a time in seconds to the mono wave that starts then. Between them it has no packets."""
    picture_codec, sound_codec = codecs or CODECS[path.suffix]
    with av.open(str(path), "w") as container:
        video = container.add_stream(picture_codec, rate=25, width=32, height=32)
        streams = [container.add_stream(sound_codec, rate=RATE_HZ, layout="mono") for _ in tracks]
        streams[default_track - 1].disposition = av.stream.Disposition.default
        packets = list(_picture_packets(video, seconds))
        for stream, waves in zip(streams, tracks, strict=True):
            packets += _sound_packets(stream, waves)
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            shift = round(clock_start_s / packet.time_base)
            packet.pts += shift
            packet.dts += shift
            container.mux(packet)
    return path


def _picture_packets(stream, seconds):
    noise = np.random.default_rng(0)  # so that the pictures fill packets, as real ones do
    for pts in range(0, 25 * seconds, 25 // PICTURES_PER_S):
        frame = av.VideoFrame.from_ndarray(noise.integers(0, 256, (32, 32, 3), np.uint8))
        frame.pts = pts
        frame.time_base = Fraction(1, 25)
        yield from stream.encode(frame)
    yield from stream.encode()


def _sound_packets(stream, waves):
    """The whole track is encoded, and the packets between the waves are dropped."""
    spans = [(start_s, start_s + len(wave) / RATE_HZ) for start_s, wave in waves.items()]
    samples = np.zeros(round(max(end_s for _, end_s in spans) * RATE_HZ), np.float32)
    for start_s, wave in waves.items():
        first = round(start_s * RATE_HZ)
        samples[first : first + len(wave)] = wave
    packets = []
    for first in range(0, len(samples), RATE_HZ // 10):
        frame = av.AudioFrame.from_ndarray(samples[None, first : first + RATE_HZ // 10], "fltp", "mono")
        frame.rate = RATE_HZ
        frame.pts = first
        frame.time_base = Fraction(1, RATE_HZ)
        packets += stream.encode(frame)
    for packet in [*packets, *stream.encode()]:
        time_s = None if packet.pts is None else packet.pts * packet.time_base
        if packet.size and any(start_s - 0.1 <= time_s < end_s for start_s, end_s in spans):
            yield packet
