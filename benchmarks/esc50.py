"""Scoring on ESC-50's dev fold (Piczak), by the corpus's rules."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from act_core import Timeline
from act_core.ontology import ClassId
from act_training.data.corpus import Clip, column_of, read_clips, read_rows


class Esc50:
    """Each method takes a result for each of `clips`, in their order."""

    def __init__(self, corpus: Path) -> None:
        self.clips = [clip for clip in read_clips(corpus, "dev") if clip.source == "esc50"]
        # Each category is scored by its first AudioSet label.
        self._class_ids = sorted({clip.labels[0] for clip in self.clips}, key=column_of)
        rows = read_rows(corpus / "esc50_words.csv", "category", "pattern")
        self._patterns = {row["category"]: re.compile(row["pattern"]) for row in rows}

    def top_1(self, timelines: Iterable[Timeline]) -> list[bool]:
        """From timelines that hold every tag."""
        return self.top_1_of_scores({tag.mid: tag.score for tag in timeline.tags} for timeline in timelines)

    def top_1_of_scores(self, scores_by_clip: Iterable[Mapping[ClassId, float]]) -> list[bool]:
        return [
            self._best_class(scores) == clip.labels[0]
            for scores, clip in zip(scores_by_clip, self.clips, strict=True)
        ]

    def names_own_category(self, captions: Sequence[str]) -> list[bool]:
        return [bool(self.find(clip, caption)) for clip, caption in zip(self.clips, captions, strict=True)]

    def other_category_counts(self, captions: Sequence[str]) -> list[int]:
        """How many categories each caption names beside its own."""
        counts = []
        for clip, caption in zip(self.clips, captions, strict=True):
            named = {name for name, pattern in self._patterns.items() if pattern.search(caption.lower())}
            counts.append(len(named - {clip.source_label}))
        return counts

    def find(self, clip: Clip, caption: str) -> re.Match[str] | None:
        """Where a caption names the clip's category."""
        return self._patterns[clip.source_label].search(caption.lower())

    def _best_class(self, scores: Mapping[ClassId, float]) -> ClassId:
        return max(self._class_ids, key=lambda class_id: scores.get(class_id, 0))
