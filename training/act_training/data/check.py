"""Find what is wrong with a data set before any time is spent on it."""

import hashlib
from collections.abc import Callable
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
from act_training.batching import batched
from act_training.data.cache import Cache
from act_training.data.examples import Example, FoundExamples, Problem, ProblemKind
from act_training.progress import Report, with_progress

CHECKED_S = 60
_FILES_AT_ONCE = 64  # so that cancelling need not wait for a whole data set


def read_wave(path: Path, rate_hz: int | None, *, seconds: float) -> Samples:
    """The first seconds of a recording, in mono. With no `rate_hz`, at its own rate."""
    with open_file(path) as stream:
        to_hz = rate_hz or stream.rate_hz
        blocks = list(to_mono(stream.blocks(0, seconds), from_hz=stream.rate_hz, to_hz=to_hz))
    if not blocks:
        raise AudioError(f"{path}: it is empty: it has no samples")
    return np.concatenate(blocks)


def check(
    found: FoundExamples,
    report: Report,
    *,
    cache: Path | None = None,
    for_training: bool = True,
    may_repeat: Callable[[Example], bool] = lambda _: False,
) -> FoundExamples:
    """The examples that can be read, with their digests. Training also leaves out silence and duplicates."""
    digest_of = Cache("digest", _digest, cache)

    def inspect(example: Example) -> Example | Problem:
        try:
            digest = digest_of(example.path).tobytes()
        except AudioError as error:
            return Problem(ProblemKind.UNREADABLE, str(error))
        if for_training and not digest:
            return Problem(ProblemKind.SILENT, f"{example.path}: it holds no sound")
        return replace(example, digest=digest)

    checked = FoundExamples(problems=list(found.problems))
    originals: dict[bytes, Path] = {}  # by digest
    with ThreadPoolExecutor() as pool:
        batches = batched(found.examples, _FILES_AT_ONCE)
        results = (result for batch in batches for result in pool.map(inspect, batch))
        for result in with_progress(results, len(found.examples), "Checking the files", report):
            if isinstance(result, Problem):
                checked.problems.append(result)
            elif for_training and result.digest in originals and not may_repeat(result):
                message = f"{result.path}: it is the same sound as {originals[result.digest]}"
                checked.problems.append(Problem(ProblemKind.DUPLICATED, message))
            else:
                originals[result.digest] = result.path
                checked.examples.append(result)
    return checked


def _digest(path: Path) -> NDArray[np.uint8]:
    """A hash of the samples, so that a copy with other metadata matches. It is empty for silence."""
    wave = read_wave(path, None, seconds=CHECKED_S)
    digest = b"" if level.is_silent(wave) else hashlib.sha256(wave.tobytes()).digest()[:16]
    return np.frombuffer(digest, np.uint8)
