"""How well a model recognises sound from sources that the built-in tagger was never trained on.

python -m benchmarks.recognition CORPUS [--model MODEL] [--calibrate]
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from act_core import Captioner, Timeline
from act_core import class_ids as ids
from act_core.captioning.families import ENVIRONMENTS
from act_core.formats.ucs import suggest
from act_core.library.keywords import keywords_of
from act_core.ontology import Category, ClassId, audioset, find_category
from act_core.tagging.calibration import SCORE_MARGIN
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
        return next(tag for tag in self.timeline.tags if tag.mid not in ENVIRONMENTS)

    @property
    def best_tag_is_right(self) -> bool:
        """It is a label, a kind of one, or more general than one."""
        best = self.best_tag.mid
        return best in with_ancestors(self.labels) or not with_ancestors([best]).isdisjoint(self.labels)


def run_trials(captioner: Captioner, table: Path, split: str, *, needs: str) -> list[Trial]:
    """Caption the table's clips that have a value in the column `needs`."""
    rows = [row for row in read_rows(table, "file", needs) if row["split"] == split and row[needs]]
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
    category_is_right = []
    cat_id_is_near = []
    for trial in trials:
        assert trial.category is not None
        best = _best_categories(trial.timeline)
        category_is_right.append(bool(best) and best[0].category == trial.category.category)
        cat_id_is_near.append(trial.category in best[:3])
    report("Effects: the UCS category is right", category_is_right)
    report("Effects: the CatID is among the best three", cat_id_is_near)


def measure_busy_scenes(captioner: Captioner, folder: Path) -> None:
    speech = audioset().with_descendants([ids.SPEECH])
    found = []
    for row in read_rows(folder / "captions.csv", "file_name", "labels"):
        trial = Trial(parse_labels(row["labels"]), None, captioner.caption(folder / row["file_name"]))
        found += [trial.finds([label], among=5) for label in trial.labels if label not in speech]
    report("audiocaps-dev: non-speech labels in the best five", found)


def fit_calibration(trials: Sequence[Trial]) -> None:
    """Print the line in logits, from the best score to whether that tag is right."""
    audible = [trial for trial in trials if trial.timeline.embedding is not None]
    scores = logit(np.clip([trial.best_tag.score for trial in audible], SCORE_MARGIN, 1 - SCORE_MARGIN))
    signs = np.where([trial.best_tag_is_right for trial in audible], 1, -1)

    def cross_entropy(line: Sequence[float]) -> float:
        slope, intercept = line
        return float(np.logaddexp(0, -signs * (slope * scores + intercept)).mean())

    slope, intercept = minimize(cross_entropy, [1, 0]).x
    print(f"Calibration({slope:.2f}, {intercept:.2f}), from {len(audible):,} clips")


def _best_categories(timeline: Timeline) -> list[Category]:
    """The one that the library suggests, and then those of the other tags."""
    by_tag = [audioset().category(tag.mid) for tag in timeline.tags]
    return list(dict.fromkeys(filter(None, [suggest(keywords_of(timeline)), *by_tag])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--calibrate", action="store_true", help="fit the model's calibration instead")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    everyday = arguments.corpus / "everyday.csv"
    effects = arguments.corpus / "effects.csv"
    if arguments.calibrate:
        # These are held out only while the built-in tagger trains on clips.csv alone.
        by_table = [run_trials(captioner, table, "train", needs="labels") for table in (everyday, effects)]
        fit_calibration([trial for trials in by_table for trial in trials])
    else:
        measure_everyday(run_trials(captioner, everyday, "dev", needs="labels"))
        measure_effects(run_trials(captioner, effects, "dev", needs="ucs"))
        measure_busy_scenes(captioner, arguments.corpus / "audiocaps-dev")


if __name__ == "__main__":
    main()
