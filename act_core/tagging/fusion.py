"""Several taggers as one. Captions see one set of scores, and never ask whose they are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from act_core.audio.level import MAX_GAIN_DB
from act_core.audio.mono import MonoAudio
from act_core.models.weights import joined_hash
from act_core.tagging.calibration import calibration_of
from act_core.tagging.scores import ClassScores, positions_of
from act_core.tagging.tagger import Tagger, WindowTags

# The first tagger takes a shorter sound alone. Taggers of web clips never heard one, and make it worse.
FUSED_FROM_S = 1


class TaggerGroup:
    """Gives each tagger the audio at its own rate. A class scores the mean of the taggers that know it.

    The embedding and the UCS categories are never fused: they are the first tagger's.
    """

    def __init__(self, taggers: Sequence[Tagger], kinds: Sequence[str] = ()) -> None:
        """`kinds` are those of the taggers' configs, by which the scores are calibrated."""
        self.taggers = tuple(taggers)
        self._kinds = tuple(kinds)
        self.rates_hz = tuple(dict.fromkeys(tagger.rate_hz for tagger in taggers))
        self.class_ids = tuple(dict.fromkeys(class_id for tagger in taggers for class_id in tagger.class_ids))
        positions = positions_of(self.class_ids)
        self._columns = [[positions[class_id] for class_id in tagger.class_ids] for tagger in taggers]

        self._knows = np.zeros((len(taggers), len(self.class_ids)), np.float32)
        for row, tagger, columns in zip(self._knows, taggers, self._columns, strict=True):
            row[columns] = [class_id not in tagger.unreliable_ids for class_id in tagger.class_ids]

    @property
    def weights_hash(self) -> str:
        hashes = [tagger.weights_hash for tagger in self.taggers]
        return hashes[0] if len(hashes) == 1 else joined_hash(hashes)

    @property
    def encoder_hash(self) -> str:
        return self.taggers[0].encoder_hash

    def tag(self, windows: Sequence[MonoAudio], *, max_gain_db: float = MAX_GAIN_DB) -> list[WindowTags]:
        results: list[list[WindowTags]] = [[] for _ in windows]
        numbers = list(range(len(windows)))
        for tagger in self.taggers:
            waves = [windows[number].at(tagger.rate_hz) for number in numbers]
            for number, tags in zip(numbers, tagger.tag(waves, max_gain_db=max_gain_db), strict=True):
                results[number].append(tags)
            numbers = [number for number in numbers if windows[number].duration_s >= FUSED_FROM_S]
        return list(map(self.fuse, results))

    def fuse(self, results: Sequence[WindowTags]) -> WindowTags:
        """One window's results, from the first tagger and perhaps from those after it."""
        count = len(results)
        first = replace(results[0], calibration=calibration_of(self._kinds[:count]))
        if len(self.taggers) == 1:
            return first
        steps = min(len(result.track) for result in results)  # resampling can add a sample, and so a step
        scores = np.zeros(len(self.class_ids), np.float32)
        track = np.zeros((steps, len(self.class_ids)), np.float32)
        shares = self._knows[:count] / self._knows[:count].sum(0).clip(min=1)
        for result, columns, share in zip(results, self._columns[:count], shares, strict=True):
            scores[columns] += share[columns] * result.scores.vector
            track[:, columns] += share[columns] * result.track[:steps]
        return replace(
            first,
            scores=ClassScores(self.class_ids, scores),
            track=track,
            is_silent=all(result.is_silent for result in results),
        )
