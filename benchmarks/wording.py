"""The decoder alone, given true labels: python -m benchmarks.wording CORPUS [--model MODEL] [--show]."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.captioning.generation import Engine
from act_core.captioning.spans import Hearing, Passage
from act_core.options import STYLES, Options, Style
from act_training.data.corpus import parse_labels, read_rows
from act_training.metrics.captions import cider_by_clip
from benchmarks.judging import has_name_of, names
from benchmarks.reporting import report


def caption_labels(engine: Engine, clips: Sequence[Sequence[int]], style: Style = "sentence") -> list[str]:
    """As if a tagger were sure of each clip's labels, all through it."""
    passages = []
    for labels in clips:
        track = np.zeros((1, len(engine.model.classes)), np.float32)
        track[:, list(labels)] = 1
        passages.append(Passage.of(Hearing(track[0], track, logits=track)))
    return [best.caption for best, *_ in engine.describe(passages, Options(style=style))]


def measure_validation_text(engine: Engine, corpus: Path) -> None:
    rows = read_rows(corpus / "text" / "audiocaps_val.csv.gz", "labels")
    references = [[text for key, text in row.items() if key.startswith("caption") and text] for row in rows]
    captions = caption_labels(engine, [parse_labels(row["labels"]) for row in rows])
    report("AudioCaps validation text: CIDEr-D", cider_by_clip(captions, references), ".2f")


def measure_each_class(engine: Engine, *, show: bool = False) -> None:
    classes = engine.model.classes
    for style in STYLES:
        said = dict(enumerate(caption_labels(engine, [[label] for label in range(len(classes))], style)))
        report(
            f"Each class alone, as a {style}: has a word of its name", map(has_name_of, said, said.values())
        )
        report("  or a model-labelled synonym", (has_name_of(*pair) or names(*pair) for pair in said.items()))
        for label, caption in said.items() if show else ():
            print(f"    {classes[label].label}: {caption}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin", help="one with the tag bridge")
    parser.add_argument("--show", action="store_true", help="print each class's caption")
    arguments = parser.parse_args()
    engine = Captioner(arguments.model, precision="float32").engine
    measure_validation_text(engine, arguments.corpus)
    measure_each_class(engine, show=arguments.show)


if __name__ == "__main__":
    main()
