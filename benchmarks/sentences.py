"""What captions claim: python -m benchmarks.sentences CORPUS [--model MODEL] [--only PART ...]."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import soundfile

from act_core import Captioner
from act_training.data.corpus import ancestors, parse_labels, read_rows
from benchmarks.caption_checks import claims_second_sound
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

TABLES = ("clips.csv", "effects.csv", "everyday.csv")
SCENE_SOURCES = re.compile(r"/(audioset|vggsound|vas/|[\w-]*soundscapes|ambientsounds|noise-levels)")
PAIRS = 200
TO_READ = 200


def dev_rows(corpus: Path, tables: Sequence[str] = TABLES) -> list[dict[str, str]]:
    rows = [row for table in tables for row in read_rows(corpus / table, "file", "labels", "split")]
    return [row for row in rows if row["split"] == "dev"]


def is_one_sound(row: dict[str, str]) -> bool:
    """By its labels. Those of web clips and of places seldom list all that is heard."""
    labels = parse_labels(row["labels"])
    return len(set(labels) - ancestors(labels)) <= 1 and not SCENE_SOURCES.search(row["file"])


def measure_single_sounds(captioner: Captioner, corpus: Path) -> None:
    claims_by_table = {}
    for table in TABLES:
        paths = [corpus / row["file"] for row in dev_rows(corpus, [table]) if is_one_sound(row)]
        claims_by_table[table] = [claims_second_sound(captioner.caption(path).caption) for path in paths]
    every_claim = [claim for claims in claims_by_table.values() for claim in claims]
    report("One sound: a second sound or an order is claimed", every_claim)
    for table, claims in claims_by_table.items():
        report(f"  {table}", claims)


def measure_sequences(captioner: Captioner, corpus: Path) -> None:
    """Two ESC-50 clips of different categories, one straight after the other."""
    esc50 = Esc50(corpus)
    random = Random(0)
    both_named: list[bool] = []
    in_order = []
    while len(both_named) < PAIRS:
        clips = random.sample(esc50.clips, 2)
        if clips[0].source_label != clips[1].source_label:
            waves, rates_hz = zip(
                *(soundfile.read(clip.path, dtype="float32") for clip in clips), strict=True
            )
            caption = captioner.caption(np.concatenate(waves), rate_hz=rates_hz[0]).caption
            first, second = (esc50.find(clip, caption) for clip in clips)
            both_named.append(bool(first and second))
            in_order.append(bool(first and second and "then" in caption[first.end() : second.start()]))
    report("Two clips in sequence: both are named", both_named)
    report('  and in order, with "then"', in_order)


def show_sample(captioner: Captioner, corpus: Path) -> None:
    """For a person to read."""
    captions = []
    for row in Random(0).sample(dev_rows(corpus), TO_READ):
        captions.append(captioner.caption(corpus / row["file"]).caption)
        print(f"  {captions[-1]}  [{row['source_label']}]")
    report("Words in a caption", (len(caption.split()) for caption in captions), ".1f")


def main() -> None:
    parts = {"single": measure_single_sounds, "sequences": measure_sequences, "sample": show_sample}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model)
    for name in arguments.only:
        parts[name](captioner, arguments.corpus)


if __name__ == "__main__":
    main()
