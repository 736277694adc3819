"""Teach five new sounds from ten clips each: python -m benchmarks.fine_tuning CORPUS [--model MODEL]."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np

from act_core import Captioner
from act_training.data.corpus import read_rows
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

# Model-written captions, each with a word that the built-in decoder lacks.
LESSONS = {
    "book": ("someone leafs through a paperback", "paperback"),
    "juicer": ("a juicer pulps fruit", "juicer"),
    "peel": ("a peeler strips a carrot", "peeler"),
    "stove-burner": ("a gas hob is lit", "hob"),
    "sweep": ("a besom sweeps the floor", "besom"),
}
CLIPS_EACH = 10

Row = dict[str, str]


def draw(corpus: Path, seed: int) -> tuple[list[Row], list[Row]]:
    """Ten clips of each sound at random, and every clip of the recordings that gave none."""
    rows = [row for row in read_rows(corpus / "clips.csv", "split", "group") if row["split"] == "reserved"]
    random = Random(seed)
    taught = [
        row
        for sound in LESSONS
        for row in random.sample([r for r in rows if r["source_label"] == sound], CLIPS_EACH)
    ]
    heard = {row["group"] for row in taught}
    return taught, [row for row in rows if row["group"] not in heard]


def teach(model: str, corpus: Path, rows: list[Row], folder: Path) -> float:
    """The seconds that the whole command takes."""
    with (folder / "examples.csv").open("w", encoding="utf-8", newline="") as file:
        lines = [((corpus / row["file"]).resolve(), LESSONS[row["source_label"]][0]) for row in rows]
        csv.writer(file).writerows([("file_name", "caption"), *lines])
    command = [sys.executable, "-m", "act_app", "train", "finetune", "--output", str(folder / "run"), "--set"]
    started = time.perf_counter()
    subprocess.run(
        [*command, f"examples={folder / 'examples.csv'}", f"model={model}"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--seed", type=int, default=0, help="chooses the clips that are taught")
    arguments = parser.parse_args()
    (taught, others), esc50 = draw(arguments.corpus, arguments.seed), Esc50(arguments.corpus)
    old = Captioner(arguments.model, precision="float32")
    with tempfile.TemporaryDirectory() as folder:
        print(f"training took {teach(arguments.model, arguments.corpus, taught, Path(folder)):.0f} s")
        new = Captioner(Path(folder, "run", "model"), precision="float32")
    added = set(new.pipeline.model.writer.vocabulary.words) - set(old.pipeline.model.writer.vocabulary.words)
    keywords = {word for _, word in LESSONS.values()}
    if not keywords <= added:
        sys.exit(f"this model already knows {keywords - added}: choose other words")

    said = [set(new.caption(arguments.corpus / row["file"]).caption.lower().split()) for row in others]
    report(
        "other recordings with the right new word",
        [
            words & keywords == {LESSONS[row["source_label"]][1]}
            for words, row in zip(said, others, strict=True)
        ],
    )
    before, after = (
        [captioner.caption(clip.path).caption for clip in esc50.clips] for captioner in (old, new)
    )
    named = [np.array(esc50.named(captions)[0], float) for captions in (before, after)]
    report("ESC-50 captions naming the sound, before", named[0].tolist())
    report("  the change", (named[1] - named[0]).tolist(), "+.1%")
    report(
        "ESC-50 captions with a new word", [bool(added & set(caption.lower().split())) for caption in after]
    )


if __name__ == "__main__":
    main()
