"""The attributes of a stretch of any length. A long one is measured in parts, which must agree."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from act_core.attributes import names
from act_core.attributes.excerpt import Excerpt
from act_core.attributes.measures import measure
from act_core.attributes.names import Attributes
from act_core.attributes.tempo import SAME_TEMPO
from act_core.audio import level
from act_core.audio.measurements import Measurements

PART_S = 30  # sound is kept until there is more than this
MIN_SHARE = 0.75  # of the time, for which an attribute must hold
# Music is surely in its key or tempo in only some passages, so these need only go unopposed.
MUSICAL = (names.TEMPO_BPM, names.KEY)
MIN_MUSICAL_SHARE = 0.3
OF_ONE_PART = ("single", "rising", "fading", *names.CHOICES[names.MOVEMENT])
STEADY_DB = 4  # between parts


class Part(NamedTuple):
    duration_s: float
    level_db: float
    attributes: Attributes


class AttributeAccumulator:
    def __init__(self) -> None:
        self._parts: list[Part] = []
        self._excerpts: list[Excerpt] = []  # that follow the parts

    def add(self, excerpt: Excerpt) -> None:
        if sum(kept.duration_s for kept in self._excerpts) > PART_S:
            self._end_part()
        self._excerpts.append(excerpt)

    def absorb(self, following: Self) -> None:
        if following._parts:
            self._end_part()
            self._parts += following._parts
        for excerpt in following._excerpts:
            self.add(excerpt)

    def parts(self) -> list[Part]:
        self._end_part()
        return self._parts

    def _end_part(self) -> None:
        if not self._excerpts:
            return
        joined = Excerpt.join(self._excerpts)
        level_db = 20 * math.log10(level.rms(joined.wave) + 1e-10) if len(joined.wave) else level.FLOOR_DB
        self._parts.append(Part(joined.duration_s, level_db, measure(joined)))
        self._excerpts = []


def agreed(parts: Sequence[Part]) -> Attributes:
    """What is true of the parts together."""
    if len(parts) == 1:
        return parts[0].attributes
    found = {name: _agreed_value(name, parts) for name in names.NAMES if name != names.COUNT}
    if np.ptp([part.level_db for part in parts]) > STEADY_DB:
        found[names.LEVEL] = None
    return {name: value for name, value in found.items() if value and value not in OF_ONE_PART}


def of_recording(measurements: Measurements) -> Attributes:
    levels = {names.LOUDNESS_LUFS: measurements.loudness_lufs, names.TRUE_PEAK_DB: measurements.true_peak_db}
    return {name: round(value, 1) + 0.0 for name, value in levels.items() if value is not None}  # never -0.0


def _agreed_value(name: str, parts: Sequence[Part]) -> float | str | None:
    seconds = defaultdict[float | str, float](float)
    for part in parts:
        if name in part.attributes:
            seconds[part.attributes[name]] += part.duration_s
    if not seconds:
        return None
    value = max(seconds, key=seconds.__getitem__)
    agreeing_s = sum(time_s for other, time_s in seconds.items() if _is_same(value, other))
    share = agreeing_s / sum(part.duration_s for part in parts)
    if name in MUSICAL:
        return (
            value if share >= MIN_MUSICAL_SHARE and agreeing_s >= MIN_SHARE * sum(seconds.values()) else None
        )
    return value if share >= MIN_SHARE else None


def _is_same(value: float | str, other: float | str) -> bool:
    if isinstance(value, str) or isinstance(other, str):
        return value == other
    return bool(abs(np.log2(value / other)) <= SAME_TEMPO)
