"""How well a model recognises sound from sources that the built-in tagger was never trained on.

python -m benchmarks.recognition CORPUS [--model MODEL]
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_core import class_ids as ids
from act_core.ontology import Category, ClassId, audioset, find_category
from act_core.timeline import Tag
from act_training.data.corpus import parse_labels, read_rows, with_ancestors
from benchmarks.reporting import report

TOP_TAGS = 20
CONFIDENCE_BANDS = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True)
class Trial:
    labels: tuple[ClassId, ...]
    category: Category | None
    timeline: Timeline

    def finds(self, labels: Iterable[ClassId], among: int) -> bool:
        """Whether one of `labels`, or a kind of it, is among the best tags."""
        best = [tag.mid for tag in self.timeline.tags[:among]]
        return not with_ancestors(best).isdisjoint(labels)

    @property
    def finds_a_label(self) -> bool:
        """Speech and music count only where a clip has no other label."""
        others = [label for label in self.labels if label not in (ids.SPEECH, ids.MUSIC)]
        return self.finds(others or self.labels, among=3)

    @property
    def best_tag(self) -> Tag:
        return next(tag for tag in self.timeline.tags if tag.mid not in ids.ENVIRONMENTS)

    @property
    def best_tag_is_right(self) -> bool:
        return is_right(self.best_tag.mid, self.labels)

    @property
    def category_is_right(self) -> bool:
        assert self.category is not None
        return any(one and one.category == self.category.category for one in self._best_categories[:1])

    @property
    def cat_id_is_near(self) -> bool:
        return self.category in self._best_categories

    @property
    def _best_categories(self) -> list[Category | None]:
        return [find_category(one.cat_id) for one in self.timeline.categories]


def is_right(class_id: ClassId, labels: Sequence[ClassId]) -> bool:
    """It is a label, a kind of one, or more general than one."""
    return class_id in with_ancestors(labels) or not with_ancestors([class_id]).isdisjoint(labels)


def run_trials(captioner: Captioner, table: Path, *, needs: str) -> list[Trial]:
    """Caption the table's dev clips that have a value in the column `needs`."""
    rows = [row for row in read_rows(table, "file", needs) if row["split"] == "dev" and row[needs]]
    return [
        Trial(
            parse_labels(row["labels"]),
            find_category(row["ucs"]),
            captioner.caption(table.parent / row["file"], top_tags=TOP_TAGS, beam_size=1),
        )
        for row in rows
    ]


def measure_everyday(trials: Sequence[Trial]) -> None:
    sure = [trial for trial in trials if not trial.timeline.uncertain]
    report("Everyday: a label is found", (trial.finds_a_label for trial in trials))
    report("  among the clips marked sure", (trial.finds_a_label for trial in sure))
    report("  the share that is marked sure", (not trial.timeline.uncertain for trial in trials))
    confidences = np.array([trial.timeline.confidence for trial in trials])
    right = np.array([trial.best_tag_is_right for trial in trials])
    bands = np.digitize(confidences, CONFIDENCE_BANDS)
    for band in np.unique(bands):
        mean = confidences[bands == band].mean()
        report(f"  at confidence {mean:.2f}, the best tag is right", right[bands == band])


def measure_effects(trials: Sequence[Trial]) -> None:
    report("Effects: the UCS category is right", (trial.category_is_right for trial in trials))
    report("Effects: the CatID is among the best three", (trial.cat_id_is_near for trial in trials))


def busy_labels_found(captioner: Captioner, folder: Path) -> list[bool]:
    """For each label of each clip, except speech: whether it is among the best five tags."""
    speech = audioset().with_descendants([ids.SPEECH])
    found = []
    for row in read_rows(folder / "captions.csv", "file_name", "labels"):
        trial = Trial(parse_labels(row["labels"]), None, captioner.caption(folder / row["file_name"]))
        found += [trial.finds([label], among=5) for label in trial.labels if label not in speech]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    measure_everyday(run_trials(captioner, arguments.corpus / "everyday.csv", needs="labels"))
    measure_effects(run_trials(captioner, arguments.corpus / "effects.csv", needs="ucs"))
    found = busy_labels_found(captioner, arguments.corpus / "audiocaps-dev")
    report("audiocaps-dev: non-speech labels in the best five", found)


if __name__ == "__main__":
    main()
