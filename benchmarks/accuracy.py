"""A model's accuracy on the corpus's dev clips: python -m benchmarks.accuracy CORPUS [--model MODEL]."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_core.captioning.families import FAMILIES
from act_core.ontology import ClassId, audioset
from act_training.data.corpus import Clip, read_clips, with_ancestors
from act_training.data.examples import find_examples
from act_training.metrics.captions import cider_by_clip
from act_training.schema import DataSource
from benchmarks.caption_checks import kind_labelled, kind_said, names_class
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

Heard = dict[Clip, Timeline]

KINDS = {(True, False): "speech", (False, True): "music", (False, False): "neither"}
SCORE_BANDS = (0, 0.25, 0.5, 0.75, 0.9, 1.001)
FEWEST_CLIPS = 3


def measure_esc50(heard: Heard, corpus: Path) -> None:
    esc50 = Esc50(corpus)
    timelines = [heard[clip] for clip in esc50.clips]
    own, others = esc50.named([timeline.caption for timeline in timelines])
    report("ESC-50: top-1", esc50.top_1(timelines))
    report("ESC-50: the caption names the right sound", own)
    report("ESC-50: other categories named, each", others, ".2f")


def measure_audiocaps(captioner: Captioner, corpus: Path) -> None:
    clips = find_examples(DataSource(path=corpus / "audiocaps-dev" / "captions.csv")).examples
    captions = [captioner.caption(clip.path).caption for clip in clips]
    report("audiocaps-dev: CIDEr-D", cider_by_clip(captions, [clip.captions for clip in clips]), ".2f")


def measure_kinds(heard: Heard) -> None:
    kinds = {clip: kind for clip in heard if (kind := kind_labelled(clip.labels))}
    right = {clip: kind_said(heard[clip].caption) == kind for clip, kind in kinds.items()}
    report("Speech, music or neither: the caption is right", right.values())
    for kind, name in KINDS.items():
        report(f"  {name}", (right[clip] for clip in kinds if kinds[clip] == kind))


def measure_truth(heard: Heard) -> None:
    groups = {"All": (False, True), "Sure": (False,), "Uncertain": (True,)}
    for name, marks in groups.items():
        captions = {clip: timeline.caption for clip, timeline in heard.items() if timeline.uncertain in marks}
        own = [any(names_class(label, text) for label in clip.labels) for clip, text in captions.items()]
        wide = [any(names_class(label, text) for label in _true_of(clip)) for clip, text in captions.items()]
        report(f"{name} dev captions: name a labelled sound", own)
        report("  or a more general one that is true", wide)


def measure_calibration(heard: Heard) -> None:
    """Whether the best tag is right as often as its score says."""
    scores = np.array([timeline.tags[0].score for timeline in heard.values()])
    right = np.array([timeline.tags[0].mid in _true_of(clip) for clip, timeline in heard.items()])
    bands, error = np.digitize(scores, SCORE_BANDS), 0.0
    for band in np.unique(bands):
        report(
            f"Best tags that score {scores[bands == band].mean():.2f} on average are right",
            right[bands == band],
        )
        error += abs((scores - right)[bands == band].sum()) / len(scores)
    print(f"Expected calibration error: {error:.3f}")


def show_classes(heard: Heard) -> None:
    named = defaultdict(list)
    for clip, timeline in heard.items():
        named[audioset()[clip.labels[0]].label].append(names_class(clip.labels[0], timeline.caption))
    for label, each in sorted(named.items(), key=lambda pair: -np.mean(pair[1])):
        if len(each) >= FEWEST_CLIPS:
            print(f"  {label}: named in {sum(each)} of {len(each)}")


def _true_of(clip: Clip) -> set[ClassId]:
    true = with_ancestors(clip.labels)
    return true | {family for family, members in FAMILIES.items() if true & set(members)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--classes", action="store_true", help="also say how often each class is named")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    clips = [clip for clip in read_clips(arguments.corpus, "dev") if clip.labels]
    heard = {clip: captioner.caption(clip.path, top_tags=len(audioset())) for clip in clips}
    measure_esc50(heard, arguments.corpus)
    measure_audiocaps(captioner, arguments.corpus)
    for measure in (measure_kinds, measure_truth, measure_calibration, *[show_classes] * arguments.classes):
        measure(heard)


if __name__ == "__main__":
    main()
