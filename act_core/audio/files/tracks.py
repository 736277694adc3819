"""Which of a file's sound tracks to read."""

import math
from collections.abc import Callable

import numpy as np

from act_core.audio.level import peak_db
from act_core.audio.stream import Stream
from act_core.text import count_of

UNUSED_INPUT_DB = -50  # a camera's input with nothing plugged in records hiss, with peaks below this
EXCERPTS = 300  # of a track that is longer than all of them together
EXCERPT_S = 1


def check_track(number: int, count: int) -> None:
    if number > count:
        raise ValueError(f"it has {count_of(count, 'sound track')}, so there is no track {number}")


def open_track_with_sound(
    main: Stream, open_track: Callable[[int], Stream], checkpoint: Callable[[], None]
) -> Stream:
    """The main track if it has sound, or else the first that has. If all are faint, the loudest."""
    peaks_db = {main.track: _find_peak_db(main, checkpoint)}
    for track in main.tracks:
        if track.number not in peaks_db and max(peaks_db.values()) <= UNUSED_INPUT_DB:
            peaks_db[track.number] = _find_peak_db(open_track(track.number), checkpoint)
    number = max(peaks_db, key=peaks_db.__getitem__)
    stream = open_track(number)
    reason = "" if number == main.track else f" because track {main.track} is silent or nearly so"
    stream.warn(
        f"it has {len(main.tracks)} sound tracks, and track {number} was used{reason}; you can choose another"
    )
    return stream


def _find_peak_db(stream: Stream, checkpoint: Callable[[], None]) -> float:
    """The highest peak, or the first that shows that the track has sound."""
    spans: list[tuple[float, float | None]] = [(0, None)]
    if stream.duration_s and stream.duration_s > EXCERPTS * EXCERPT_S:
        starts_s = np.linspace(0, stream.duration_s - EXCERPT_S, EXCERPTS).tolist()
        spans = [(start_s, start_s + EXCERPT_S) for start_s in starts_s]
    highest_db = -math.inf
    for start_s, end_s in spans:
        for block in stream.blocks(start_s, end_s):
            checkpoint()
            highest_db = max(highest_db, *map(peak_db, block.T))
            if highest_db > UNUSED_INPUT_DB:
                return highest_db
    return highest_db
