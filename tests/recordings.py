"""Write test recordings in any format, and read them back."""

import av
import numpy as np
import soundfile
import soxr

from act_core.audio.files.opening import open_file

RATE_HZ = 44_100


def write(path, wave, rate_hz=RATE_HZ, **form):
    with path.open("wb") as file:
        wave = wave if rate_hz == RATE_HZ else soxr.resample(wave, RATE_HZ, rate_hz)
        soundfile.write(file, wave, rate_hz, **{"format": "WAV"} | form)
    return path


def encode(path, wave, codec, *, picture=None, rate_hz=48_000):
    """Through FFmpeg. `picture` is a video codec, and a `codec` of None leaves out the sound."""
    with av.open(str(path), "w") as container:
        video = picture and container.add_stream(picture, rate=1, width=32, height=32)
        audio = codec and container.add_stream(codec, rate=rate_hz, layout="mono", bit_rate=128_000)
        if video:
            if picture == "png":
                video.pix_fmt = "rgb24"
                video.disposition = av.stream.Disposition.attached_pic
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(video.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(soxr.resample(wave, RATE_HZ, rate_hz)[None], "fltp", "mono")
            frame.rate = rate_hz
            frame.pts = 0
            container.mux(audio.encode(frame))
            container.mux(audio.encode())
    return path


def read(path, start_s=0, end_s=None):
    """As the app decodes it: [frames, channels]."""
    with open_file(path) as stream:
        return np.concatenate(list(stream.blocks(start_s, end_s)))


def patch(path, marker, offset, new):
    """Overwrite the bytes at `offset` from the first `marker`."""
    data = bytearray(path.read_bytes())
    at = data.index(marker) + offset
    data[at : at + len(new)] = new
    path.write_bytes(data)
    return path
