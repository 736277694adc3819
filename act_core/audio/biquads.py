"""A recursive filter as matrix products. SciPy's takes a second to import, in each process that decodes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from act_core.audio.stream import Samples

CHUNK = 48  # samples that one product filters


class Biquad(NamedTuple):
    b0: float
    b1: float
    b2: float
    a1: float
    a2: float


class BiquadFilter:
    """Filters a stream of [channels, frames] through `biquads` in series, up to `CHUNK` frames late."""

    def __init__(self, biquads: Sequence[Biquad], channels: int) -> None:
        response = _chunk_response(tuple(biquads))
        self._input_to_output = response[:CHUNK, :CHUNK].astype(np.float32)
        self._input_to_state = response[:CHUNK, CHUNK:].astype(np.float32)
        self._state_to_output = response[CHUNK:, :CHUNK].astype(np.float32)
        self._state_to_state = response[CHUNK:, CHUNK:]
        self._state = np.zeros((channels, 1, 2 * len(biquads)))
        self._held = np.zeros((channels, 0), np.float32)

    def __call__(self, block: Samples) -> Samples:
        samples = np.concatenate([self._held, block], axis=1)
        count = samples.shape[1] // CHUNK
        self._held = samples[:, count * CHUNK :].copy()
        chunks = samples[:, : count * CHUNK].reshape(len(samples), count, CHUNK)

        # The state before each chunk is a decaying sum over earlier chunks, whose reach doubles each round.
        states = np.concatenate([self._state, chunks @ self._input_to_state], axis=1)
        decay, reach = self._state_to_state, 1
        while reach <= count and np.abs(decay).max() > 1e-9:
            states[:, reach:] += states[:, :-reach] @ decay
            decay, reach = decay @ decay, 2 * reach
        self._state = states[:, -1:]

        output: Samples = chunks @ self._input_to_output
        output += states[:, :-1].astype(np.float32) @ self._state_to_output
        return output.reshape(len(samples), count * CHUNK)


@lru_cache(maxsize=16)
def _chunk_response(biquads: tuple[Biquad, ...]) -> NDArray[np.float64]:
    """The matrix from a chunk and the state before it to the filtered chunk and the state after it."""
    values = np.eye(CHUNK + 2 * len(biquads))
    for index, (b0, b1, b2, a1, a2) in enumerate(biquads):
        first, second = values[CHUNK + 2 * index :][:2]
        for sample in values[:CHUNK]:
            output = b0 * sample + first
            first[:] = b1 * sample - a1 * output + second
            second[:] = b2 * sample - a2 * output
            sample[:] = output
    return values.T
