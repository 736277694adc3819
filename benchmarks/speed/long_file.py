"""A 10-hour MP3 against a 1-hour one, each through the whole command. For Linux."""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from benchmarks.speed.folder import clips_of

HOURS = (1, 10)


def write_mp3(path: Path, corpus: Path, hours: float) -> None:
    """Real clips, over and over. With no header, the frames can simply be repeated."""
    loop, seconds = io.BytesIO(), 0.0
    with av.open(loop, "w", "mp3", options={"write_xing": "0", "id3v2_version": "0"}) as target:
        stream = target.add_stream("mp3", rate=48_000)
        assert isinstance(stream, av.AudioStream)
        for clip in clips_of(corpus)[:36]:
            with av.open(str(clip)) as source:
                for frame in source.decode(audio=0):
                    frame.pts, seconds = None, seconds + frame.samples / frame.rate
                    target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    with path.open("wb") as file:
        file.writelines(loop.getvalue() for _ in range(round(3600 * hours / seconds)))


def peak_megabytes(process: int) -> float:
    """Its own, and its decoders'."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
        own = int(status.partition("VmHWM:")[2].split()[0]) / 1e3
    except (OSError, IndexError):  # it has just ended
        return 0
    return own + sum(peak_megabytes(int(child)) for child in children.split())


def measure(corpus: Path) -> None:
    times, peaks = [], []
    with tempfile.TemporaryDirectory() as folder:
        for hours in HOURS:
            write_mp3(path := Path(folder, "long.mp3"), corpus, hours)
            command = [
                sys.executable,
                "-m",
                "act_app",
                "caption",
                str(path),
                "--model",
                "builtin",
                "--format",
                "json",
            ]
            started, peak = time.perf_counter(), 0.0
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None:
                    peak = max(peak, peak_megabytes(process.pid))
                    time.sleep(0.1)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            times.append(time.perf_counter() - started)
            peaks.append(peak)
            print(
                f"{hours} h: {3600 * hours / times[-1]:.0f} times real time; peak {peak:.0f} MB", flush=True
            )
    print(
        f"The long one takes {times[1] / times[0]:.1f} times as long, "
        f"and {peaks[1] / peaks[0]:.2f} times the memory"
    )
