"""A program's files and arrays, decoded and grouped for a batch."""

import os
from collections.abc import Collection, Generator, Iterable, Sequence
from itertools import groupby, islice
from numbers import Real
from typing import TypeGuard, cast

from numpy.typing import ArrayLike

from act_core.audio.decoding import decode
from act_core.audio.files.headers import MAX_CHANNELS
from act_core.audio.files.prefetch import PrefetchedFile, prefetch_groups
from act_core.errors import AudioError

Audio = str | os.PathLike[str] | ArrayLike
Input = str | tuple[ArrayLike, int]  # a path, or samples with their rate

_ONE_SOUND = "expected several sounds, and this is one: put it in a list"


def list_inputs(sounds: Iterable[Audio | tuple[ArrayLike, int]], rate_hz: int | None) -> list[Input]:
    """Mistakes in the call itself are raised here, before any work is done."""
    shape: tuple[int, ...] = getattr(sounds, "shape", ())
    holds_frames = len(shape) == 2 and shape[1] <= MAX_CHANNELS < shape[0]
    if isinstance(sounds, str | os.PathLike) or _has_own_rate(sounds) or holds_frames:
        raise AudioError(_ONE_SOUND)
    inputs: list[Input] = []
    for sound in sounds:
        if isinstance(sound, str | os.PathLike):
            inputs.append(os.fspath(sound))
        elif _has_own_rate(sound):
            inputs.append(sound)
        elif isinstance(sound, tuple) and _has_own_rate(swapped := sound[::-1]):
            inputs.append(swapped)  # `scipy.io.wavfile.read` gives the rate first
        elif isinstance(sound, Real) or getattr(sound, "ndim", None) == 0:
            raise AudioError(_ONE_SOUND)
        elif rate_hz is None:
            raise AudioError("an array needs its sample rate: pass rate_hz, or pairs of samples and rate")
        else:
            inputs.append((cast(ArrayLike, sound), rate_hz))
    return inputs


def group_inputs(
    inputs: Sequence[Input], rates_hz: Collection[int], track: int | None, group_size: int
) -> Generator[list[PrefetchedFile], None, None]:
    """Like `prefetch_groups`. An array is named by its index."""
    for are_paths, run in groupby(enumerate(inputs), lambda numbered: isinstance(numbered[1], str)):
        if are_paths:
            yield from prefetch_groups([str(path) for _, path in run], rates_hz, track, group_size)
            continue
        decoded = (_decoded(f"array {index}", *one, rates_hz) for index, one in run if isinstance(one, tuple))
        while group := list(islice(decoded, group_size)):
            yield group


def _has_own_rate(sound: object) -> TypeGuard[tuple[ArrayLike, int]]:
    """As `soundfile.read` and `librosa.load` return it."""
    return isinstance(sound, tuple) and len(sound) == 2 and isinstance(sound[1], Real)


def _decoded(name: str, samples: ArrayLike, rate_hz: int, rates_hz: Collection[int]) -> PrefetchedFile:
    from act_core.audio.files.opening import open_array  # a batch of files leaves FFmpeg to its child

    try:
        blocks = list(decode(open_array(samples, rate_hz, name), rates_hz))
    except AudioError as error:
        return PrefetchedFile(name, rates_hz, None, error=error)
    return PrefetchedFile(name, rates_hz, None, short_blocks=blocks)
