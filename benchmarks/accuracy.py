"""A model's accuracy on the corpus's dev clips: python -m benchmarks.accuracy CORPUS [--model MODEL]."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_core import class_ids as ids
from act_core.ontology import ClassId, audioset
from act_training.data.corpus import Clip, read_clips, with_ancestors
from act_training.data.examples import find_examples
from act_training.metrics.captions import cider_by_clip
from act_training.schema import DataSource
from benchmarks.caption_checks import Content, content_of_caption, content_of_labels, names_any, names_class
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

Timelines = dict[Clip, Timeline]

CONFIDENCE_BIN_EDGES = (0, 0.25, 0.5, 0.75, 0.9, 1.001)
MIN_CLIPS_PER_CLASS = 3

# AudioSet files these by where they are heard, which leaves them no general word. Model-labelled.
FAMILIES = {
    ids.MECHANISMS: (
        ids.BLENDER,
        ids.ELECTRIC_SHAVER,
        ids.ELECTRIC_TOOTHBRUSH,
        ids.ENGINE,
        ids.HAIR_DRYER,
        ids.HUM,
        ids.JACKHAMMER,
        ids.JET_ENGINE,
        ids.MICROWAVE_OVEN,
        ids.POWER_TOOL,
        ids.VACUUM_CLEANER,
        ids.VEHICLE,
    ),
    ids.WATER: (ids.LIQUID, ids.SINK, ids.TOILET_FLUSH, ids.WATER_TAP),
    ids.BEEP: (ids.SINE_WAVE, ids.SMOKE_DETECTOR),
}


def measure_esc50(timelines: Timelines, corpus: Path) -> None:
    esc50 = Esc50(corpus)
    captions = [timelines[clip].caption for clip in esc50.clips]
    report("ESC-50: top-1", esc50.top_1(timelines[clip] for clip in esc50.clips))
    report("ESC-50: the caption names the right sound", esc50.names_own_category(captions))
    report("ESC-50: other categories named, each", esc50.other_category_counts(captions), ".2f")


def measure_audiocaps(captioner: Captioner, corpus: Path) -> None:
    clips = find_examples(DataSource(path=corpus / "audiocaps-dev" / "captions.csv")).examples
    captions = [captioner.caption(clip.path).caption for clip in clips]
    report("audiocaps-dev: CIDEr-D", cider_by_clip(captions, [clip.captions for clip in clips]), ".2f")


def measure_speech_and_music(timelines: Timelines) -> None:
    outcomes = []  # each clip's true content, and whether its caption agrees
    for clip, timeline in timelines.items():
        if content := content_of_labels(clip.labels):
            outcomes.append((content, content_of_caption(timeline.caption) == content))
    report("Speech, music or neither: the caption is right", (is_right for _, is_right in outcomes))
    for wanted in Content:
        report(f"  {wanted.value}", (is_right for content, is_right in outcomes if content == wanted))


def measure_naming(timelines: Timelines) -> None:
    sure = [clip for clip, timeline in timelines.items() if not timeline.uncertain]
    uncertain = [clip for clip, timeline in timelines.items() if timeline.uncertain]
    for name, clips in (("All", list(timelines)), ("Sure", sure), ("Uncertain", uncertain)):
        names_label = [names_any(clip.labels, timelines[clip].caption) for clip in clips]
        names_true_class = [names_any(_true_classes(clip), timelines[clip].caption) for clip in clips]
        report(f"{name} dev captions: name a labelled sound", names_label)
        report("  or a more general one that is true", names_true_class)


def measure_calibration(timelines: Timelines) -> None:
    """Whether the best tag is right as often as the timeline's confidence says."""
    confidences = np.array([timeline.confidence for timeline in timelines.values()])
    is_right = np.array([timeline.tags[0].mid in _true_classes(clip) for clip, timeline in timelines.items()])
    bins = np.digitize(confidences, CONFIDENCE_BIN_EDGES)
    calibration_error = 0.0
    for number in np.unique(bins):
        in_bin = bins == number
        mean_confidence = confidences[in_bin].mean()
        report(f"At a confidence of {mean_confidence:.2f}, the best tag is right", is_right[in_bin])
        calibration_error += in_bin.mean() * abs(mean_confidence - is_right[in_bin].mean())
    print(f"Expected calibration error: {calibration_error:.3f}")


def show_classes(timelines: Timelines) -> None:
    outcomes_by_class = defaultdict(list)
    for clip, timeline in timelines.items():
        outcomes_by_class[clip.labels[0]].append(names_class(clip.labels[0], timeline.caption))
    for class_id, outcomes in sorted(outcomes_by_class.items(), key=lambda item: -np.mean(item[1])):
        if len(outcomes) >= MIN_CLIPS_PER_CLASS:
            print(f"  {audioset().name(class_id)}: named in {sum(outcomes)} of {len(outcomes)}")


def _true_classes(clip: Clip) -> set[ClassId]:
    """Its labels, their ancestors, and their families."""
    class_ids = with_ancestors(clip.labels)
    return class_ids | {family for family, members in FAMILIES.items() if class_ids.intersection(members)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--classes", action="store_true", help="also say how often each class is named")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    clips = [clip for clip in read_clips(arguments.corpus, "dev") if clip.labels]
    timelines = {clip: captioner.caption(clip.path, top_tags=len(audioset())) for clip in clips}
    measure_esc50(timelines, arguments.corpus)
    measure_audiocaps(captioner, arguments.corpus)
    measure_speech_and_music(timelines)
    measure_naming(timelines)
    measure_calibration(timelines)
    if arguments.classes:
        show_classes(timelines)


if __name__ == "__main__":
    main()
