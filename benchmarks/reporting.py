"""Figures with their intervals."""

from collections.abc import Iterable

import numpy as np


def report(name: str, values: Iterable[float], form: str = ".1%") -> None:
    """The mean, with a 95% bootstrap interval over clips."""
    if len(each := np.fromiter(values, float)):
        low, high = np.percentile(
            np.random.default_rng(0).choice(each, (2_000, len(each))).mean(1), [2.5, 97.5]
        )
        print(f"{name:52}{each.mean():{form}}  ({low:{form}} to {high:{form}}; n = {len(each)})", flush=True)
