"""Teach five new sounds from ten clips each: python -m benchmarks.fine_tuning CORPUS [--model MODEL]."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from act_core import Captioner
from act_training.data.corpus import Clip, read_clips
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report


class Wording(NamedTuple):
    caption: str  # model-written
    keyword: str  # which the built-in decoder lacks


# By the clips' source label.
WORDINGS = {
    "book": Wording("someone leafs through a paperback", "paperback"),
    "juicer": Wording("a juicer pulps fruit", "juicer"),
    "peel": Wording("a peeler strips a carrot", "peeler"),
    "stove-burner": Wording("a gas hob is lit", "hob"),
    "sweep": Wording("a besom sweeps the floor", "besom"),
}
KEYWORDS = {wording.keyword for wording in WORDINGS.values()}
CLIPS_EACH = 10


def split_clips(corpus: Path, seed: int) -> tuple[list[Clip], list[Clip]]:
    """For training, ten random clips of each sound. For testing, every clip of the other recordings."""
    clips = read_clips(corpus, "reserved")
    random = Random(seed)
    train = []
    for sound in WORDINGS:
        train += random.sample([clip for clip in clips if clip.source_label == sound], CLIPS_EACH)
    trained_groups = {clip.group for clip in train}
    return train, [clip for clip in clips if clip.group not in trained_groups]


def fine_tune(model: str, clips: list[Clip], folder: Path) -> Captioner:
    table = folder / "examples.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file_name", "caption"])
        writer.writerows((clip.path.resolve(), WORDINGS[clip.source_label].caption) for clip in clips)
    command = [sys.executable, "-m", "act_app", "train", "finetune", "--output", str(folder / "run")]
    command += ["--set", f"examples={table}", f"model={model}"]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print(f"training took {time.perf_counter() - started:.0f} s")
    return Captioner(folder / "run" / "model", precision="float32")


def measure_new_sounds(new: Captioner, clips: list[Clip]) -> None:
    outcomes = []
    for clip in clips:
        keywords_used = KEYWORDS & _words(new.caption(clip.path).caption)
        outcomes.append(keywords_used == {WORDINGS[clip.source_label].keyword})
    report("other recordings with the right new word", outcomes)


def measure_forgetting(old: Captioner, new: Captioner, esc50: Esc50) -> None:
    old_captions = [old.caption(clip.path).caption for clip in esc50.clips]
    new_captions = [new.caption(clip.path).caption for clip in esc50.clips]
    before = np.array(esc50.names_own_category(old_captions), float)
    after = np.array(esc50.names_own_category(new_captions), float)
    report("ESC-50 captions naming the sound, before", before)
    report("  the change", after - before, "+.1%")
    new_words = _vocabulary(new) - _vocabulary(old)
    report("ESC-50 captions with a new word", [bool(new_words & _words(caption)) for caption in new_captions])


def _words(caption: str) -> set[str]:
    return set(caption.lower().split())


def _vocabulary(captioner: Captioner) -> set[str]:
    return set(captioner.pipeline.model.writer.vocabulary.words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--seed", type=int, default=0, help="chooses the clips that are taught")
    arguments = parser.parse_args()
    old = Captioner(arguments.model, precision="float32")
    if known := KEYWORDS & _vocabulary(old):
        sys.exit(f"this model already knows {known}: choose other words")
    train, test = split_clips(arguments.corpus, arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        new = fine_tune(arguments.model, train, Path(folder))
    measure_new_sounds(new, test)
    measure_forgetting(old, new, Esc50(arguments.corpus))


if __name__ == "__main__":
    main()
