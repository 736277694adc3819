"""Find what is wrong with a data set before any time is spent on it."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from act_core.audio import level
from act_core.audio.files.opening import open_file
from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples
from act_core.errors import AudioError
from act_training.data.cache import Cache
from act_training.data.examples import Example, Found, Problem
from act_training.progress import Report, counted

CHECKED_S = 60
_AT_ONCE = 64


def read_wave(path: Path, rate_hz: int | None, *, seconds: float) -> Samples:
    """The first seconds of a recording, in mono."""
    with open_file(path) as stream:
        blocks = list(
            to_mono(stream.blocks(0, seconds), from_hz=stream.rate_hz, to_hz=rate_hz or stream.rate_hz)
        )
    if not blocks:
        raise AudioError(f"{path}: it is empty: it has no samples")
    return np.concatenate(blocks)


def check(found: Found, report: Report, *, cache: Path | None = None, for_training: bool = True) -> Found:
    """The examples that can be read, with their digests. Training has no use for silent ones, or copies."""
    digest_of, checked = Cache("digest", _digest, cache), Found(problems=list(found.problems))

    def inspect(example: Example) -> Example | Problem:
        try:
            digest = digest_of(example.path).tobytes()
        except AudioError as error:
            return Problem("unreadable", str(error))
        if for_training and not digest:
            return Problem("silent", f"{example.path}: it holds no sound")
        return replace(example, digest=digest)

    first: dict[bytes, Example] = {}
    with ThreadPoolExecutor() as pool:
        batches = (found.examples[at : at + _AT_ONCE] for at in range(0, len(found.examples), _AT_ONCE))
        verdicts = (verdict for batch in batches for verdict in pool.map(inspect, batch))
        for verdict in counted(verdicts, len(found.examples), "Checking the files", report):
            if isinstance(verdict, Problem):
                checked.problems.append(verdict)
            elif for_training and (original := first.setdefault(verdict.digest, verdict)) is not verdict:
                checked.problems.append(
                    Problem("duplicated", f"{verdict.path}: it is the same sound as {original.path}")
                )
            else:
                checked.examples.append(verdict)
    return checked


def _digest(path: Path) -> NDArray[np.uint8]:
    """Of the samples, so that a copy with other metadata is known too. Silence has none."""
    wave = read_wave(path, None, seconds=CHECKED_S)
    return np.frombuffer(
        b"" if level.is_silent(wave) else hashlib.sha256(wave.tobytes()).digest()[:16], np.uint8
    )
