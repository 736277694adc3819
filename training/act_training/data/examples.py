"""Find labelled or captioned recordings: in a table, in folders by class, or with text files beside them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from act_core.audio.files.discovery import find_recordings
from act_core.formats.tables import TableError, read_text
from act_training.data.locate import AudioFinder
from act_training.data.tables import read_entries
from act_training.errors import TrainingError
from act_training.schema import DataSource


@dataclass(frozen=True, slots=True)
class Example:
    path: Path
    captions: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # AudioSet's names or ids, or the user's own
    group: str = ""  # clips of one recording share it, and are held out together
    digest: bytes = b""  # of its audio, once checked
    cat_id: str = ""  # the UCS category of its sound


class ProblemKind(StrEnum):
    MISSING = "missing"
    UNREADABLE = "unreadable"
    DUPLICATED = "duplicated"
    SILENT = "silent"
    UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Problem:
    """Why a file was left out."""

    kind: ProblemKind
    message: str  # names the file and the cause

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


@dataclass
class FoundExamples:
    examples: list[Example] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def find_examples(source: DataSource, *, for_training: bool = False) -> FoundExamples:
    """For training, a table that has splits gives only its `train` rows, unless the source names others."""
    if source.path.is_dir():
        items = _from_folder(source.path, source.folders)
        unlabelled = "put it in a subfolder named after its sound, or a .txt beside it"
    else:
        items = _from_table(source, for_training=for_training)
        unlabelled = "its row has no caption or label"

    found = FoundExamples()
    for item in items:
        if isinstance(item, Problem):
            found.problems.append(item)
        elif item.captions or item.labels:
            found.examples.append(item)
        else:
            found.problems.append(Problem(ProblemKind.UNLABELLED, f"{item.path}: {unlabelled}"))
    if source.limit:
        found.examples = shuffled(found.examples)[: source.limit]
    return found


def shuffled(examples: Sequence[Example]) -> list[Example]:
    """In an order that looks random, and depends only on the files' names."""
    return sorted(examples, key=lambda example: hashlib.sha256(ascii(example.path.name).encode()).digest())


def hold_out(examples: Sequence[Example], count: int) -> tuple[list[Example], list[Example]]:
    """Those to train on, and about `count` others. No group is in both."""
    groups: dict[str, list[Example]] = {}
    for example in shuffled(examples):
        groups.setdefault(example.group or str(example.path), []).append(example)
    held_out: list[Example] = []
    for members in list(groups.values())[1:]:  # the first group is always trained on
        if len(held_out) + len(members) / 2 <= count:
            held_out += members
    held_out_paths = {example.path for example in held_out}
    return [example for example in examples if example.path not in held_out_paths], held_out


def _from_table(source: DataSource, *, for_training: bool) -> Iterator[Example | Problem]:
    entries = read_entries(source.path)
    split = source.split
    if not split and for_training and any(entry.split == "train" for entry in entries):
        split = "train"
    if split:
        entries = [entry for entry in entries if entry.split == split.lower()]
        if not entries:
            raise TrainingError(f"{source.path}: no row has the split {split!r}")

    finder = AudioFinder(source.audio or source.path.parent)
    by_path: dict[Path, Example] = {}  # a recording may have several rows
    for entry in entries:
        try:
            path = finder.find(entry.names)
        except LookupError as error:
            yield Problem(ProblemKind.MISSING, f"{source.path}, line {entry.line}: {error}")
            continue
        known = by_path.get(path, Example(path, group=entry.group, cat_id=entry.cat_id))
        labels = tuple(dict.fromkeys(known.labels + entry.labels))
        by_path[path] = replace(known, captions=known.captions + entry.captions, labels=labels)
    yield from by_path.values()


def _from_folder(folder: Path, only: Sequence[str] | None) -> Iterator[Example | Problem]:
    for path in map(Path, find_recordings([folder / name for name in only] if only else [folder])):
        try:
            captions = _sidecar_captions(path)
        except TableError as error:
            yield Problem(ProblemKind.UNREADABLE, str(error))
            continue
        subfolders = path.parent.relative_to(folder).parts
        yield Example(path, captions, labels=subfolders[:1])


def _sidecar_captions(recording: Path) -> tuple[str, ...]:
    for name in (recording.stem, recording.name):
        for extension in (".txt", ".TXT"):
            sidecar = recording.with_name(name + extension)
            if sidecar.is_file():
                lines = read_text(sidecar).splitlines()
                return tuple(" ".join(line.split()) for line in lines if line.strip())
    return ()
