"""Samples that a program passes in: their axes, and the scale of their numbers."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from act_core.audio.stream import Samples

FULL_SCALE_16 = 2**15
LEAST_UNSCALED_PEAK = 16  # whole numbers in a float array that reach this are 16-bit values
_ADVICE = "scale them to floats from -1 to 1"


def as_frames(samples: ArrayLike) -> Samples:
    """[frames, channels] at a full scale of 1. The shorter of two axes is taken as channels."""
    if _is_several_sounds(samples):
        raise ValueError(
            "a list of sounds is not one sound: pass it to caption_many, "
            "or join the channels of one sound with numpy.stack"
        )
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise ValueError(f"expected numbers on one or two axes, not {array.dtype} of shape {array.shape}")
    if array.ndim == 1:
        array = array[:, None]
    elif 0 < len(array) < array.shape[1]:
        array = array.T
    scaled = _scaled_floats(array) if array.dtype.kind == "f" else _scaled_integers(array)
    return scaled.astype(np.float32, copy=False)


def _is_several_sounds(samples: object) -> bool:
    """A list of frames is one sound: it has more items than each of them has channels."""
    if not isinstance(samples, list | tuple) or not samples:
        return False
    first = samples[0]
    if isinstance(first, str | os.PathLike):
        return True
    return np.ndim(first) > 0 and 1 < len(samples) < len(first)


def _scaled_floats(array: NDArray[np.floating]) -> NDArray[np.floating]:
    """`pcm.astype(float)` keeps the 16-bit values, which are 90 dB over full scale."""
    is_unscaled = _fits_16_bits(array) and np.abs(array).max(initial=0) >= LEAST_UNSCALED_PEAK
    return array / FULL_SCALE_16 if is_unscaled and (array == array.round()).all() else array


def _scaled_integers(array: NDArray[np.integer]) -> NDArray[np.floating]:
    is_signed = array.dtype.kind == "i"
    if array.itemsize == 8:  # NumPy's default type, which says nothing about the depth: no PCM has 64 bits
        if is_signed and _fits_16_bits(array):
            return array / np.float32(FULL_SCALE_16)
        raise ValueError(f"the bit depth of these {array.dtype} values is not known: {_ADVICE}")
    # A quiet recording of up to 24 bits has zeros in its lowest byte.
    if array.itemsize == 4 and _fits_16_bits(array >> (not is_signed)) and (array % 256).any():
        raise ValueError(
            f"these {array.dtype} values fit in 16 bits, so as 32-bit PCM they are silence: "
            f"convert them to a 16-bit type, or {_ADVICE}"
        )
    full_scale = np.float32(2 ** (8 * array.itemsize - 1))
    return array / full_scale - (0 if is_signed else 1)


def _fits_16_bits(array: NDArray[np.number]) -> bool:
    return bool(array.min(initial=0) >= -FULL_SCALE_16 and array.max(initial=0) <= FULL_SCALE_16)
