"""The labelled clips and the caption text of a corpus folder (see docs/built-in-model.md)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from act_core.formats.tables import read_table
from act_core.ontology import audioset


@dataclass(frozen=True)
class Clip:
    path: Path
    labels: tuple[int, ...]  # indices into AudioSet's classes
    source_label: str
    group: str  # clips of one group share a recording

    @property
    def source(self) -> str:
        return self.path.parent.name


@cache
def class_index() -> dict[str, int]:
    """Each class's index, by label and by mid."""
    return {key: i for i, sound in enumerate(audioset()) for key in (sound.label, sound.mid)}


def parse_labels(cell: str) -> tuple[int, ...]:
    return tuple(class_index()[label] for label in cell.split("|") if label)


def ancestors(labels: Iterable[int]) -> set[int]:
    return {class_index()[mid] for label in labels for mid in audioset()[label].implies}


def read_rows(path: Path, *columns: str) -> list[dict[str, str]]:
    return [row.cells for row in read_table(path, needs=[[column] for column in columns])]


def read_label_sets(corpus: Path) -> dict[tuple[int, ...], int]:
    """The labels that occur together in AudioSet, and in how many clips."""
    rows = read_rows(corpus / "text" / "audioset_label_sets.csv.gz", "labels", "clips")
    return {parse_labels(row["labels"]): int(row["clips"]) for row in rows}


def read_clips(corpus: Path, split: str) -> list[Clip]:
    return [
        Clip(corpus / row["file"], parse_labels(row["labels"]), row["source_label"], row["group"])
        for row in read_rows(corpus / "clips.csv", "file", "labels", "source_label", "split", "group")
        if row["split"] == split
    ]
