"""The clips that alerts are trained, tuned and tested on, and which alerts each should raise."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal
from zlib import crc32

import numpy as np

from act_core.audio.acoustics import RATE_HZ
from act_core.audio.stream import Samples
from act_core.ontology import ClassId
from act_core.tagging.alert_kinds import LEARNED_KINDS
from act_core.tagging.scores import Floats
from act_training.data.check import read_wave
from act_training.data.corpus import Clip, parse_labels, read_rows, with_ancestors

Part = Literal["train", "tune", "dev"]

TABLES = ("clips.csv", "everyday.csv", "effects.csv")
MAX_CLIP_S = 10
TUNING_ONE_IN = 6  # recordings of the train split are left out of the windows, to choose thresholds on
# Many effects have a UCS category and no label.
CATEGORY_LABELS = {"VOXScrm": "Screaming", "UIAlert": "Telephone"}
# A clip with one of these labels may or may not hold the alert sound, so it is no example either way.
AMBIGUOUS_LABELS = {
    "glass": "Glass",
    "phone": "Telephone|Alarm clock",
    "baby": "Crying, sobbing",
    "alarm-clock": "Telephone|Beep, bleep|Buzzer",
    "beep": "Smoke detector, smoke alarm|Fire alarm|Alarm clock|Telephone|Microwave oven",
    "water": "Toilet flush|Pour|Stream|Gurgling",
    "horn": "Train horn|Car alarm|Traffic noise, roadway noise",
    "scream": "Children playing|Crowd|Cheering|Crying, sobbing",
}


def read_part(corpus: Path, part: Part, tables: Iterable[str] = TABLES) -> list[Clip]:
    """No two parts have a recording in common."""
    clips = []
    for table in tables:
        for row in read_rows(corpus / table, "file", "labels", "source_label", "split", "group"):
            if _part_of(row) == part and (row["labels"] or row.get("ucs")):
                labels = parse_labels(row["labels"] or CATEGORY_LABELS.get(row["ucs"], ""))
                clips.append(Clip(corpus / row["file"], labels, row["source_label"], row["group"]))
    return clips


def read_clip(clip: Clip) -> Samples:
    return read_wave(clip.path, RATE_HZ, seconds=MAX_CLIP_S)


@cache
def targets_of(labels: tuple[ClassId, ...]) -> Floats:
    """For each of `LEARNED_KINDS`: 1, 0, or NaN if the labels are ambiguous."""
    present = with_ancestors(labels)
    targets = np.zeros(len(LEARNED_KINDS), np.float32)
    for column, (key, kind) in enumerate(LEARNED_KINDS.items()):
        if present.intersection(kind.class_ids):
            targets[column] = 1
        elif present.intersection(parse_labels(AMBIGUOUS_LABELS.get(key, ""))):
            targets[column] = np.nan
    return targets


def has_label(labels: Iterable[ClassId], names: str) -> bool:
    """Whether one of the labels is, or is a kind of, one of the classes named as in a table's cell."""
    return not with_ancestors(labels).isdisjoint(parse_labels(names))


def _part_of(row: dict[str, str]) -> str:
    is_for_tuning = row["split"] == "train" and crc32(row["group"].encode()) % TUNING_ONE_IN == 0
    return "tune" if is_for_tuning else row["split"]
