"""A recursive filter as matrix products. SciPy's takes a second to import, in each process that decodes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from act_core.audio.chunker import Chunker
from act_core.audio.stream import Samples

CHUNK = 32  # samples that one product filters
NEGLIGIBLE = 1e-6


class Biquad(NamedTuple):
    b0: float
    b1: float
    b2: float
    a1: float
    a2: float


class _Response(NamedTuple):
    """The filter's effect on one chunk, as matrices that multiply a row from the right."""

    input_to_state: Samples
    decays: list[Samples]  # of the state, over 1, 2, 4, ... chunks, until nothing is left
    input_to_output: Samples
    state_to_output: Samples


class BiquadFilter:
    """Filters a stream of [channels, frames] through `biquads` in series, up to `CHUNK` frames late."""

    def __init__(self, biquads: Sequence[Biquad], channels: int) -> None:
        self._response = _chunk_response(tuple(biquads))
        self._state = np.zeros((channels, 2 * len(biquads), 1), np.float32)
        self._chunks = Chunker(channels, CHUNK)

    def __call__(self, block: Samples) -> Samples:
        chunks = self._chunks(block)
        # The state before each chunk is a decaying sum over earlier chunks, whose reach doubles each round.
        states = np.empty((*self._state.shape[:2], 1 + chunks.shape[1]), np.float32)
        states[..., :1] = self._state
        states[..., 1:] = (chunks @ self._response.input_to_state).mT
        for doublings, decay in enumerate(self._response.decays):
            reach = 1 << doublings
            states[..., reach:] += decay.T @ states[..., :-reach]
        self._state = states[..., -1:]
        output: Samples = chunks @ self._response.input_to_output
        output += states[..., :-1].mT @ self._response.state_to_output
        return output.reshape(len(block), -1)


@lru_cache(maxsize=16)
def _chunk_response(biquads: tuple[Biquad, ...]) -> _Response:
    """Found by filtering an impulse at each place in the chunk and in the state."""
    values = np.eye(CHUNK + 2 * len(biquads))
    for index, (b0, b1, b2, a1, a2) in enumerate(biquads):
        first, second = values[CHUNK + 2 * index :][:2]
        for sample in values[:CHUNK]:
            output = b0 * sample + first
            first[:] = b1 * sample - a1 * output + second
            second[:] = b2 * sample - a2 * output
            sample[:] = output
        # Two poles near 1 make the two values nearly opposite, and single precision would lose their sum.
        second += first
        values[:, CHUNK + 2 * index] -= values[:, CHUNK + 2 * index + 1]
    decays = [values.T[CHUNK:, CHUNK:]]
    while np.abs(following := decays[-1] @ decays[-1]).max() > NEGLIGIBLE:
        decays.append(following)
    return _Response(
        input_to_state=_single(values.T[:CHUNK, CHUNK:]),
        decays=[_single(decay) for decay in decays],
        input_to_output=_single(values.T[:CHUNK, :CHUNK]),
        state_to_output=_single(values.T[CHUNK:, :CHUNK]),
    )


def _single(matrix: NDArray[np.float64]) -> Samples:
    """Without the tiniest values, whose products would be subnormal and slow."""
    return np.ascontiguousarray(np.where(np.abs(matrix) > NEGLIGIBLE**2, matrix, 0), np.float32)
