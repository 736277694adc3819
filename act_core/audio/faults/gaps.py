"""Where the sound is missing: for a moment, or for a long time."""

from array import array
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from act_core.audio.chunker import Chunker
from act_core.audio.faults.check import Second, joined, stretches
from act_core.timeline import TechnicalNote

CELL_S = 0.005
EMPTY_PEAK = 10 ** (-80 / 20)
LEAST_EDGE_PEAK = 10 ** (-54 / 20)
EDGE_CELLS = 8  # on each side of a gap, which must all have sound: it was cut off, and did not fade
LONGEST_DROPOUT_S = 2
MAX_EMPTY_SHARE = 0.15  # a recording with more is beeps or edited takes, whose gaps are meant

SILENT_DB = -70
BLANK_TAPE_DB = -50  # and this far below the recording's sound:
BELOW_SOUND_DB = 25
LONG_S = 10

_KEPT_CELLS = round(LONGEST_DROPOUT_S / CELL_S) + 3 * EDGE_CELLS


class Dropouts:
    def __init__(self, rate_hz: int) -> None:
        self._cell = round(CELL_S * rate_hz)
        self._cell_s = self._cell / rate_hz
        self._sizes = Chunker(1, self._cell)
        self._peaks = np.zeros(0, np.float32)  # of the latest cells
        self._cells = 0
        self._empty_cells = 0
        self._runs: list[tuple[int, int]] = []

    def add(self, second: Second) -> None:
        cells = self._sizes(second.sizes.max(0, keepdims=True))[0]
        new_peaks = cells.view(np.int32).max(1).view(np.float32)  # they sort alike, and integers are quicker
        self._peaks = np.concatenate([self._peaks[-_KEPT_CELLS:], new_peaks])
        self._cells += len(new_peaks)
        self._empty_cells += int(np.count_nonzero(new_peaks < EMPTY_PEAK))
        if self._empty_cells:
            self._find_runs()

    def _find_runs(self) -> None:
        first = self._cells - len(self._peaks)
        is_empty = self._peaks < EMPTY_PEAK
        edges = np.flatnonzero(is_empty[1:] != is_empty[:-1]) + 1
        for start, end in pairwise(edges.tolist()):
            if not is_empty[start]:
                continue
            before = self._peaks[: start - 1][-EDGE_CELLS:]  # the nearest cell is only partly filled
            after = self._peaks[end + 1 :][:EDGE_CELLS]
            is_cut = len(before) == len(after) == EDGE_CELLS and min(*before, *after) > LEAST_EDGE_PEAK
            is_new = not self._runs or first + start > self._runs[-1][0]
            if is_cut and is_new and (end - start) * CELL_S <= LONGEST_DROPOUT_S:
                self._runs.append((first + start, first + end))

    def notes(self) -> Iterator[TechnicalNote]:
        gap_cells = sum(end - start for start, end in self._runs)
        if gap_cells > MAX_EMPTY_SHARE * (self._cells - self._empty_cells + gap_cells):
            return
        single = set(self._runs)
        for start, end in joined(self._runs):
            start_s, end_s = start * self._cell_s, end * self._cell_s
            text = f"Dropout of {1000 * (end_s - start_s):.0f} ms" if (start, end) in single else "Dropouts"
            yield TechnicalNote(start_s, end_s, "dropout", text)


class LongSilences:
    def __init__(self) -> None:
        self._powers = array("f")

    def add(self, second: Second) -> None:
        self._powers.append(max(second.powers))

    def notes(self) -> Iterator[TechnicalNote]:
        if len(self._powers) < LONG_S:
            return
        level_db = 10 * np.log10(np.array(self._powers) + 1e-20)
        sound_db = np.sort(level_db)[-3]  # a click or two is not the recording's sound
        limit_db = max(SILENT_DB, min(BLANK_TAPE_DB, sound_db - BELOW_SOUND_DB))
        for start, end in stretches(level_db < limit_db, least_s=LONG_S - 1):
            yield TechnicalNote(start, end, "silence", "Long silence")
