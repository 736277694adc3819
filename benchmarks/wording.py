"""The decoder alone, given true labels: python -m benchmarks.wording CORPUS [--model MODEL] [--show]."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from act_core import Captioner
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import ClassId, audioset
from act_core.options import STYLES, Options, Style
from act_core.pipeline import Pipeline
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_training.data.corpus import parse_labels, read_rows
from act_training.metrics.captions import cider_by_clip
from benchmarks.caption_checks import has_name_of, names_class
from benchmarks.reporting import report

CLIP_STEPS = 31  # ten seconds


def caption_labels(
    pipeline: Pipeline, labels_by_clip: Sequence[Sequence[ClassId]], style: Style = "sentence"
) -> list[str]:
    """As if a tagger were certain of each clip's labels, throughout the clip."""
    spans = []
    for labels in labels_by_clip:
        scores = ClassScores.of(pipeline.ontology.ids, dict.fromkeys(labels, 1))
        spans.append(TaggedSpan.of(WindowTags(scores, track=scores.vector[None].repeat(CLIP_STEPS, 0))))
    return [captions[0].caption for captions in pipeline.generator.captions(spans, Options(style=style))]


def measure_validation_text(pipeline: Pipeline, corpus: Path) -> None:
    rows = read_rows(corpus / "text" / "audiocaps_val.csv.gz", "labels")
    references = [[text for key, text in row.items() if key.startswith("caption") and text] for row in rows]
    captions = caption_labels(pipeline, [parse_labels(row["labels"]) for row in rows])
    report("AudioCaps validation text: CIDEr-D", cider_by_clip(captions, references), ".2f")


def measure_each_class(pipeline: Pipeline, style: Style, *, show: bool) -> None:
    class_ids = audioset().ids
    captions = caption_labels(pipeline, [[class_id] for class_id in class_ids], style)
    has_name = []
    has_synonym = []
    for class_id, caption in zip(class_ids, captions, strict=True):
        has_name.append(has_name_of(class_id, caption))
        has_synonym.append(has_name[-1] or names_class(class_id, caption))
        if show:
            print(f"    {audioset().name(class_id)}: {caption}")
    report(f"Each class alone, as a {style}: has a word of its name", has_name)
    report("  or a model-labelled synonym", has_synonym)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin", help="one with the tag bridge")
    parser.add_argument("--show", action="store_true", help="print each class's caption")
    arguments = parser.parse_args()
    pipeline = Captioner(arguments.model, precision="float32").pipeline
    measure_validation_text(pipeline, arguments.corpus)
    for style in STYLES:
        measure_each_class(pipeline, style, show=arguments.show)


if __name__ == "__main__":
    main()
