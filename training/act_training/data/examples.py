"""A recording with what is known of it, and the three ways in which people keep such things."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
    labels: tuple[str, ...] = ()  # AudioSet's names or mids, or the user's own
    group: str = ""  # clips of one recording share it, and are held out together
    digest: bytes = b""  # of its audio, once checked


@dataclass(frozen=True)
class Problem:
    kind: str  # missing, unreadable, duplicated, silent or unlabelled
    message: str  # names the file and the cause

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


@dataclass
class Found:
    examples: list[Example] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def find_examples(source: DataSource, *, for_training: bool = False) -> Found:
    """For training, a table that has splits gives only its `train` rows, unless the source names others."""
    found = Found()
    for item in _from_folder(source.path) if source.path.is_dir() else _from_table(source, for_training):
        if isinstance(item, Problem):
            found.problems.append(item)
        elif item.captions or item.labels:
            found.examples.append(item)
        else:
            advice = (
                "put it in a folder named after its sound, or a .txt beside it"
                if source.path.is_dir()
                else ""
            )
            found.problems.append(
                Problem("unlabelled", f"{item.path}: {advice or 'its row has no caption or label'}")
            )
    if source.limit:
        found.examples = shuffled(found.examples)[: source.limit]
    return found


def shuffled(examples: Sequence[Example]) -> list[Example]:
    """In an order that looks random, and depends only on the files' names."""
    return sorted(examples, key=lambda example: hashlib.sha256(ascii(example.path.name).encode()).digest())


def hold_out(examples: Sequence[Example], count: int) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and about `count` others. No group is in both, and one at least is learnt from."""
    groups: dict[str, list[Example]] = {}
    for example in shuffled(examples):
        groups.setdefault(example.group or str(example.path), []).append(example)
    held: list[Example] = []
    for members in list(groups.values())[1:]:
        if len(held) + len(members) / 2 <= count:
            held += members
    paths = {example.path for example in held}
    return [example for example in examples if example.path not in paths], held


def _from_table(source: DataSource, for_training: bool) -> Iterator[Example | Problem]:
    entries = read_entries(source.path)
    splits = {entry.split for entry in entries}
    split = source.split or ("train" if for_training and "train" in splits else None)
    if split and split.lower() not in splits:
        raise TrainingError(f"{source.path}: no row has the split {split!r}")
    finder, by_path = AudioFinder(source.audio or source.path.parent), dict[Path, Example]()
    for entry in entries:
        if split is None or entry.split == split.lower():
            try:
                path = finder.find(entry.names)
            except LookupError as error:
                yield Problem("missing", f"{source.path}, line {entry.line}: {error}")
                continue
            known = by_path.get(path, Example(path, group=entry.group))
            labels = tuple(dict.fromkeys(known.labels + entry.labels))
            by_path[path] = replace(known, captions=known.captions + entry.captions, labels=labels)
    yield from by_path.values()


def _from_folder(folder: Path) -> Iterator[Example | Problem]:
    for path in map(Path, find_recordings([folder])):
        texts = [path.with_name(name + end) for name in (path.stem, path.name) for end in (".txt", ".TXT")]
        try:
            lines = next((read_text(text) for text in texts if text.is_file()), "").splitlines()
        except TableError as error:
            yield Problem("unreadable", str(error))
            continue
        captions = tuple(" ".join(line.split()) for line in lines if line.strip())
        yield Example(path, captions, labels=path.relative_to(folder).parts[:-1][:1])
