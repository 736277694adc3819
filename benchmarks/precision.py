"""Compare precisions with the first, clip by clip: python -m benchmarks.precision CORPUS [PRECISION...]."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_core.ontology import audioset
from act_core.options import Options
from act_training.data.corpus import read_clips
from act_training.data.examples import find_examples
from act_training.metrics.captions import cider_by_clip
from act_training.schema import DataSource
from benchmarks.caption_checks import claims_second_sound, names_any
from benchmarks.esc50 import Esc50
from benchmarks.recognition import busy_labels_found, run_trials
from benchmarks.reporting import report
from benchmarks.sentences import caption_sequences

Metrics = dict[str, Sequence[float]]  # each one's value for each clip


def score(captioner: Captioner, corpus: Path, *, esc50_only: bool) -> Metrics:
    def caption_all(paths: list[Path]) -> list[Timeline]:
        results = captioner.caption_each(map(str, paths), Options(top_tags=len(audioset())))
        return [result for result in results if isinstance(result, Timeline)]

    esc50 = Esc50(corpus)
    clips = esc50.clips if esc50_only else [clip for clip in read_clips(corpus, "dev") if clip.labels]
    timelines = dict(zip(clips, caption_all([clip.path for clip in clips]), strict=True))
    esc50_captions = [timelines[clip].caption for clip in esc50.clips]
    scenes = find_examples(DataSource(path=corpus / "audiocaps-dev" / "captions.csv")).examples
    scene_captions = [timeline.caption for timeline in caption_all([scene.path for scene in scenes])]
    metrics: Metrics = {
        "ESC-50: top-1": esc50.top_1(timelines[clip] for clip in esc50.clips),
        "ESC-50: names the right sound": esc50.names_own_category(esc50_captions),
        "ESC-50: claims a second sound": list(map(claims_second_sound, esc50_captions)),
        "Names a labelled sound": [names_any(clip.labels, timelines[clip].caption) for clip in clips],
        "audiocaps-dev: CIDEr-D": cider_by_clip(scene_captions, [scene.captions for scene in scenes]),
    }
    return metrics if esc50_only else metrics | score_other_sounds(captioner, corpus)


def score_other_sounds(captioner: Captioner, corpus: Path) -> Metrics:
    everyday = run_trials(captioner, corpus / "everyday.csv", needs="labels")
    effects = run_trials(captioner, corpus / "effects.csv", needs="ucs")
    return {
        "Everyday: a label is found": [trial.finds_a_label for trial in everyday],
        "Effects: the UCS category is right": [trial.category_is_right for trial in effects],
        "Effects: the CatID is among three": [trial.cat_id_is_near for trial in effects],
        "audiocaps-dev: labels in the best five": busy_labels_found(captioner, corpus / "audiocaps-dev"),
        "Two clips: named in order": [one.is_in_order for one in caption_sequences(captioner, corpus)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("precisions", nargs="*", default=["float32", "int8"])
    parser.add_argument(
        "--esc50-only", action="store_true", help="for a precision that the CPU only emulates"
    )
    arguments = parser.parse_args()
    first: Metrics = {}
    for precision in arguments.precisions:
        captioner = Captioner("builtin", precision=precision)
        metrics = score(captioner, arguments.corpus, esc50_only=arguments.esc50_only)
        first = first or metrics
        print(captioner.placement)
        for name, values in metrics.items():
            report(f"{name}: {np.mean(values):.1%}", np.subtract(values, first[name], dtype=float), "+.1%")


if __name__ == "__main__":
    main()
