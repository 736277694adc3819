"""What the benchmarks share: timing, and figures with their intervals."""

import argparse
import sys
import timeit
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

BOOTSTRAP_SAMPLES = 2_000


def report(name: str, values: Iterable[float], form: str = ".1%") -> None:
    """The mean, with a 95% bootstrap interval over clips."""
    samples = np.fromiter(values, float)
    if not len(samples):
        return
    resampled = np.random.default_rng(0).choice(samples, (BOOTSTRAP_SAMPLES, len(samples)))
    low, high = np.percentile(resampled.mean(1), [2.5, 97.5])
    interval = f"{low:{form}} to {high:{form}}"
    print(f"{name:55} {samples.mean():{form}}  ({interval}; n = {len(samples)})", flush=True)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, after a first run that is not counted."""
    work()
    return float(np.median(timeit.repeat(work, number=1, repeat=repeats)))


def spread(name: str, delays_s: Sequence[float], target_s: float) -> None:
    """Print how delays are distributed, and how many meet a target."""
    median, percentile_95 = np.percentile(delays_s, [50, 95])
    share = np.mean(np.array(delays_s) < target_s)
    print(
        f"{name}: median {median:.2f} s; 95% under {percentile_95:.2f} s; "
        f"{share:.0%} under {target_s:g} s (n = {len(delays_s)})",
        flush=True,
    )


def run_parts(description: str | None, parts: Mapping[str, Callable[[Path], None]]) -> None:
    """The command line of a benchmark that has several parts, each of which takes the corpus."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.corpus)
        sys.stdout.flush()
