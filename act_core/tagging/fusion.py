"""Several taggers as one. Captions see one set of scores, and never ask whose they are."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from act_core.audio.level import MAX_GAIN_DB
from act_core.audio.mono import MonoAudio
from act_core.tagging.calibration import Calibration
from act_core.tagging.scores import ClassScores, positions_of
from act_core.tagging.tagger import Tagger, WindowTags


class TaggerGroup:
    """Gives each tagger the audio at its own rate. A class scores the mean of the taggers that know it.

    An embedding is never fused: it is the first tagger's.
    """

    def __init__(self, taggers: Sequence[Tagger], calibration: Calibration | None = None) -> None:
        self.taggers = tuple(taggers)
        self.calibration = calibration or Calibration()
        self.rates_hz = tuple(dict.fromkeys(tagger.rate_hz for tagger in taggers))
        self.class_ids = tuple(dict.fromkeys(class_id for tagger in taggers for class_id in tagger.class_ids))
        positions = positions_of(self.class_ids)
        self._columns = [[positions[class_id] for class_id in tagger.class_ids] for tagger in taggers]

        knows = np.zeros((len(taggers), len(self.class_ids)), np.float32)
        for row, tagger, columns in zip(knows, taggers, self._columns, strict=True):
            row[columns] = [class_id not in tagger.unreliable_ids for class_id in tagger.class_ids]
        shares = knows / knows.sum(0).clip(min=1)
        self._weights = [row[columns] for row, columns in zip(shares, self._columns, strict=True)]

    @property
    def weights_hash(self) -> str:
        hashes = [tagger.weights_hash for tagger in self.taggers]
        return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()

    @property
    def encoder_hash(self) -> str:
        return self.taggers[0].encoder_hash

    def tag(self, windows: Sequence[MonoAudio], *, max_gain_db: float = MAX_GAIN_DB) -> list[WindowTags]:
        by_tagger = [
            tagger.tag([window.at(tagger.rate_hz) for window in windows], max_gain_db=max_gain_db)
            for tagger in self.taggers
        ]
        fused = [self._fuse(results) for results in zip(*by_tagger, strict=True)]
        return [replace(tags, calibration=self.calibration) for tags in fused]

    def _fuse(self, results: Sequence[WindowTags]) -> WindowTags:
        if len(results) == 1:
            return results[0]
        steps = min(len(result.track) for result in results)  # resampling can add a sample, and so a step
        scores = np.zeros(len(self.class_ids), np.float32)
        track = np.zeros((steps, len(self.class_ids)), np.float32)
        for result, columns, weights in zip(results, self._columns, self._weights, strict=True):
            scores[columns] += weights * result.scores.vector
            track[:, columns] += weights * result.track[:steps]
        return replace(
            results[0],
            scores=ClassScores(self.class_ids, scores),
            track=track,
            is_silent=all(result.is_silent for result in results),
        )
