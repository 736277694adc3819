"""Is memory flat over a long MP3? python -m benchmarks.long_file [HOURS]. For Linux and macOS."""

import io
import resource
import sys
import tempfile
import time
from pathlib import Path

import av

from act_core import Captioner
from act_resources import SAMPLES

SHORT_HOURS = 0.1


def write_mp3(path: Path, hours: float) -> None:
    """One sample over and over. With no header, its frames can simply be repeated."""
    loop = io.BytesIO()
    with (
        av.open(str(SAMPLES / "three-in-a-row.ogg")) as source,
        av.open(loop, "w", "mp3", options={"write_xing": "0", "id3v2_version": "0"}) as target,
    ):
        stream = target.add_stream("mp3", rate=44_100)
        assert isinstance(stream, av.AudioStream)
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
        seconds = (source.duration or 0) / av.time_base
    with path.open("wb") as file:
        file.writelines(loop.getvalue() for _ in range(round(3600 * hours / seconds)))


def main(long_hours: float) -> None:
    captioner, peaks = Captioner("builtin"), []
    with tempfile.TemporaryDirectory() as folder:
        for hours in (SHORT_HOURS, long_hours):
            write_mp3(path := Path(folder) / "long.mp3", hours)
            started = time.perf_counter()
            duration_s = captioner.caption(path).duration
            speed = duration_s / (time.perf_counter() - started)
            print(f"{duration_s / 3600:.1f} h: {speed:.0f} times real time")
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    print(f"peak memory, long over short: {peaks[1] / peaks[0]:.2f}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 15)
