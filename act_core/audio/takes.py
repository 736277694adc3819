"""Split a recording of many takes at its silences."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from act_core.audio.stream import Samples

FRAME_S = 0.01
MIN_GAP_S = 0.25
MIN_DEPTH_DB = 20  # of a silence, below the sounds on both sides of it
ABOVE_FLOOR_DB = 5  # a take lasts while it is this far above the noise
RANGE_DB = 60  # or until it has died away this far below the loudest take
MIN_RISE_DB = 10  # anything that rises less above that level is a rustle between takes
LEAD_IN_S = 0.02
TAIL_S = 0.1
SILENT_DB = -140

Levels = NDArray[np.float32]


class Take(NamedTuple):
    start_s: float
    end_s: float


def find_takes(blocks: Iterable[Samples], rate_hz: int) -> list[Take]:
    """The takes in blocks of [frames, channels], or none if they hold only one."""
    frame = round(FRAME_S * rate_hz)
    levels_db, samples = _levels_db(blocks, frame)
    threshold_db = _threshold_db(levels_db)
    if threshold_db is None:
        return []
    loud = np.flatnonzero(levels_db > threshold_db)
    runs = np.split(loud, 1 + np.flatnonzero(np.diff(loud) > MIN_GAP_S / FRAME_S))
    takes = [
        Take(
            max(0, int(run[0]) * frame / rate_hz - LEAD_IN_S),
            min(samples / rate_hz, int(run[-1] + 1) * frame / rate_hz + TAIL_S),
        )
        for run in runs
        if levels_db[run].max() > threshold_db + MIN_RISE_DB
    ]
    return takes if len(takes) > 1 else []


def _levels_db(blocks: Iterable[Samples], frame: int) -> tuple[Levels, int]:
    """The level of each frame's loudest channel, without its DC offset, and the count of samples."""
    powers = [np.zeros(0, np.float32)]
    rest = None
    samples = 0
    for block in blocks:
        samples += len(block)
        channels = block.T if rest is None else np.concatenate([rest, block.T], axis=1)
        whole = channels.shape[1] // frame * frame
        frames = np.ascontiguousarray(channels[:, :whole]).reshape(len(channels), -1, frame)
        powers.append(frames.var(2).max(0))
        rest = channels[:, whole:]
    return 10 * np.log10(np.concatenate(powers).clip(10 ** (SILENT_DB / 10))), samples


def _threshold_db(levels_db: Levels) -> float | None:
    """The level that parts takes from silence, or None if there is no silence between two sounds.

    The noise floor is judged only between sounds, because a file's ends are often faded or padded.
    """
    gap = round(MIN_GAP_S / FRAME_S)
    if len(levels_db) <= gap:
        return None
    held_db = sliding_window_view(levels_db, gap).max(1)
    loudest_before = np.maximum.accumulate(held_db)
    loudest_after = np.maximum.accumulate(held_db[::-1])[::-1]
    silences_db = held_db[np.minimum(loudest_before, loudest_after) - held_db >= MIN_DEPTH_DB]
    if not len(silences_db):
        return None
    floor_db = np.percentile(silences_db, 10)
    return float(max(floor_db + ABOVE_FLOOR_DB, levels_db.max() - RANGE_DB))
