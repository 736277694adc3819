"""The decoder alone, given true labels: python -m benchmarks.wording CORPUS [--model MODEL] [--show]."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from act_core import Captioner
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import ClassId
from act_core.options import STYLES, Options, Style
from act_core.pipeline import Pipeline
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_training.data.corpus import parse_labels, read_rows
from act_training.metrics.captions import cider_by_clip
from benchmarks.caption_checks import has_name_of, names_class
from benchmarks.reporting import report


def caption_labels(
    pipeline: Pipeline, clips: Sequence[Sequence[ClassId]], style: Style = "sentence"
) -> list[str]:
    """As if a tagger were sure of each clip's labels, all through it."""
    passages = []
    for labels in clips:
        scores = ClassScores.of(pipeline.ontology.ids, dict.fromkeys(labels, 1))
        passages.append(TaggedSpan.of(WindowTags(scores, track=scores.vector[None])))
    return [best.caption for best, *_ in pipeline.generator.captions(passages, Options(style=style))]


def measure_validation_text(pipeline: Pipeline, corpus: Path) -> None:
    rows = read_rows(corpus / "text" / "audiocaps_val.csv.gz", "labels")
    references = [[text for key, text in row.items() if key.startswith("caption") and text] for row in rows]
    captions = caption_labels(pipeline, [parse_labels(row["labels"]) for row in rows])
    report("AudioCaps validation text: CIDEr-D", cider_by_clip(captions, references), ".2f")


def measure_each_class(pipeline: Pipeline, *, show: bool = False) -> None:
    classes = pipeline.ontology
    for style in STYLES:
        said = dict(
            zip(classes.ids, caption_labels(pipeline, [[label] for label in classes.ids], style), strict=True)
        )
        report(
            f"Each class alone, as a {style}: has a word of its name", map(has_name_of, said, said.values())
        )
        report(
            "  or a model-labelled synonym",
            (has_name_of(*pair) or names_class(*pair) for pair in said.items()),
        )
        for label, caption in said.items() if show else ():
            print(f"    {classes[label].label}: {caption}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin", help="one with the tag bridge")
    parser.add_argument("--show", action="store_true", help="print each class's caption")
    arguments = parser.parse_args()
    pipeline = Captioner(arguments.model, precision="float32").pipeline
    measure_validation_text(pipeline, arguments.corpus)
    measure_each_class(pipeline, show=arguments.show)


if __name__ == "__main__":
    main()
