"""A 10-hour MP3 against a 1-hour one, each through the whole command. For Linux."""

import io
import tempfile
from pathlib import Path

import av

from benchmarks.speed.commands import run_caption
from benchmarks.speed.folder import clips_of

HOURS = (1, 10)


def write_mp3(path: Path, corpus: Path, hours: float) -> float:
    """Real clips, over and over. Gives its duration in seconds."""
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
    loops = max(1, round(3600 * hours / loop_s))
    with path.open("wb") as file:
        file.writelines(loop.getvalue() for _ in range(loops))  # with no header, the frames can be repeated
    return loops * loop_s


def measure(corpus: Path) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.mp3")
        for hours in HOURS:
            duration_s = write_mp3(path, corpus, hours)
            run = run_caption(path)
            results.append((run.elapsed_s, run.peak_mb))
            speed = duration_s / run.elapsed_s
            print(f"{hours} h: {speed:.0f} times real time; peak {run.peak_mb:.0f} MB", flush=True)
    (short_s, short_mb), (long_s, long_mb) = results
    print(
        f"The long one takes {long_s / short_s:.1f} times as long, "
        f"and {long_mb / short_mb:.2f} times the memory"
    )
