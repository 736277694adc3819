"""The labelled clips and the caption text of a corpus folder (see docs/built-in-model.md)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from act_core.formats.tables import read_table
from act_core.ontology import ClassId, audioset


@dataclass(frozen=True)
class Clip:
    path: Path
    labels: tuple[ClassId, ...]
    source_label: str  # the label that its own data set gave it
    group: str  # clips of one group share a recording
    cat_id: str = ""  # its UCS category, if its table gives one

    @property
    def source(self) -> str:
        return self.path.parent.name


def parse_labels(cell: str) -> tuple[ClassId, ...]:
    """The ids in a table's cell, which has AudioSet's names or ids separated by "|"."""
    return tuple(_ids_by_name()[label] for label in cell.split("|") if label)


def ancestors(labels: Iterable[ClassId]) -> set[ClassId]:
    return {ancestor for label in labels for ancestor in audioset().ancestors(label)}


def with_ancestors(labels: Iterable[ClassId]) -> set[ClassId]:
    own = set(labels)
    return own | ancestors(own)


def column_of(label: ClassId) -> int:
    """Where a class lies in an array of AudioSet's classes."""
    return _columns()[label]


def columns_of(labels: Iterable[ClassId]) -> list[int]:
    return [column_of(label) for label in labels]


def read_rows(path: Path, *columns: str) -> list[dict[str, str]]:
    return [row.cells for row in read_table(path, needs=[[column] for column in columns])]


def read_label_sets(corpus: Path) -> dict[tuple[ClassId, ...], int]:
    """The labels that occur together in AudioSet, and in how many clips."""
    rows = read_rows(corpus / "text" / "audioset_label_sets.csv.gz", "labels", "clips")
    return {parse_labels(row["labels"]): int(row["clips"]) for row in rows}


def read_clips(corpus: Path, split: str, table: str = "clips.csv") -> list[Clip]:
    return [
        Clip(
            corpus / row["file"],
            parse_labels(row["labels"]),
            row["source_label"],
            row["group"],
            row.get("ucs", ""),
        )
        for row in read_rows(corpus / table, "file", "labels", "source_label", "split", "group")
        if row["split"] == split
    ]


@cache
def _columns() -> dict[ClassId, int]:
    return {label: column for column, label in enumerate(audioset().ids)}


@cache
def _ids_by_name() -> dict[str, ClassId]:
    return {name: sound.mid for sound in audioset() for name in (sound.label, sound.mid)}
