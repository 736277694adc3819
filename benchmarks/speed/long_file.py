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
    loop = io.BytesIO()
    loop_s = 0.0
    with av.open(loop, "w", "mp3", options={"write_xing": "0", "id3v2_version": "0"}) as target:
        stream = target.add_stream("mp3", rate=48_000)
        assert isinstance(stream, av.AudioStream)
        for clip in clips_of(corpus)[:36]:
            with av.open(str(clip)) as source:
                for frame in source.decode(audio=0):
                    frame.pts = None
                    loop_s += frame.samples / frame.rate
                    target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    with path.open("wb") as file:
        file.writelines(loop.getvalue() for _ in range(round(3600 * hours / loop_s)))


def peak_megabytes(process: int) -> float:
    """The peak memory of a process, together with that of its children."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
        own = int(status.partition("VmHWM:")[2].split()[0]) / 1e3
    except (OSError, IndexError):  # it has just ended
        return 0
    return own + sum(peak_megabytes(int(child)) for child in children.split())


def run_caption(path: Path) -> tuple[float, float]:
    """The seconds that the command takes, and its peak memory in megabytes."""
    command = [sys.executable, "-m", "act_app", "caption", str(path)]
    command += ["--model", "builtin", "--format", "json"]
    started = time.perf_counter()
    peak_mb = 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak_mb = max(peak_mb, peak_megabytes(process.pid))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak_mb


def measure(corpus: Path) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.mp3")
        for hours in HOURS:
            write_mp3(path, corpus, hours)
            elapsed_s, peak_mb = run_caption(path)
            results.append((elapsed_s, peak_mb))
            speed = 3600 * hours / elapsed_s
            print(f"{hours} h: {speed:.0f} times real time; peak {peak_mb:.0f} MB", flush=True)
    (short_s, short_mb), (long_s, long_mb) = results
    print(
        f"The long one takes {long_s / short_s:.1f} times as long, "
        f"and {long_mb / short_mb:.2f} times the memory"
    )
