"""Scoring on ESC-50's dev fold (Piczak), by the corpus's rules."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from act_core import Timeline
from act_training.data.corpus import Clip, column_of, read_clips, read_rows


class Esc50:
    def __init__(self, corpus: Path) -> None:
        self.clips = [clip for clip in read_clips(corpus, "dev") if clip.source == "esc50"]
        rows = read_rows(corpus / "esc50_words.csv", "category", "pattern")
        self._patterns = {row["category"]: re.compile(row["pattern"]) for row in rows}

    def top_1(self, timelines: Sequence[Timeline]) -> list[bool]:
        """From timelines that hold every tag."""
        scores = np.zeros((len(timelines), len(timelines[0].tags)), np.float32)
        for row, timeline in zip(scores, timelines, strict=True):
            row[[column_of(tag.mid) for tag in timeline.tags]] = [tag.score for tag in timeline.tags]
        return self.top_1_of_scores(list(scores))

    def top_1_of_scores(self, scores: Sequence[NDArray[np.float32]]) -> list[bool]:
        """Each category is scored by its first label."""
        candidates = np.unique([column_of(clip.labels[0]) for clip in self.clips])
        chosen = candidates[np.stack(scores)[:, candidates].argmax(1)]
        return [label == column_of(clip.labels[0]) for label, clip in zip(chosen, self.clips, strict=True)]

    def find(self, clip: Clip, caption: str) -> re.Match[str] | None:
        return self._patterns[clip.source_label].search(caption.lower())

    def named(self, captions: Sequence[str]) -> tuple[list[bool], list[int]]:
        """Whether each caption names its own category, and how many others it names."""
        own, others = [], []
        for clip, caption in zip(self.clips, captions, strict=True):
            matched = {name for name, pattern in self._patterns.items() if pattern.search(caption.lower())}
            own.append(clip.source_label in matched)
            others.append(len(matched - {clip.source_label}))
        return own, others
