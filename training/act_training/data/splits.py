"""A recipe's data, checked and split into training, validation and test examples."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Literal

from act_core.ontology import audioset
from act_core.text import count_of
from act_training.builtin.text.from_labels import compose_sentence
from act_training.data import audiocaps
from act_training.data.check import check
from act_training.data.examples import Example, FoundExamples, Problem, ProblemKind, find_examples, hold_out
from act_training.data.labels import caption_from, class_ids_of
from act_training.data.locate import NameIndex
from act_training.data.tables import read_entries
from act_training.errors import TrainingError
from act_training.progress import Note, Report
from act_training.schema import Data, DataSource
from act_training.side_files import SideFile

Targets = Literal["captions", "labels"]  # what a recipe learns to predict

COMPOSED_CAPTIONS = 5  # for each example
MAX_PROBLEMS_SHOWN = 10
PROBLEMS_FILE = "problems.txt"


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    validation: list[Example]
    test: list[Example]
    problems: list[Problem]


def load_splits(data: Data, targets: Targets, report: Report) -> Splits:
    problems: list[Problem] = []

    def load(source: DataSource | None, *, for_training: bool = False) -> list[Example]:
        if source is None:
            return []
        found = find_examples(source, for_training=for_training)
        found = _with_targets(found, targets, compose_captions=data.compose_captions)
        found = check(found, report, cache=data.cache, for_training=for_training)
        if not found.examples:
            message = f"{source.path}: no example with {targets} can be used"
            if found.problems:
                message += f" ({len(found.problems):,} problems; the first is {found.problems[0]})"
            raise TrainingError(message)
        problems.extend(found.problems)
        return found.examples

    train = load(data.train, for_training=True)
    validation = load(data.validation)
    test = load(data.test)

    train, copies = _without_copies(train, held_out=validation + test)
    problems += copies
    train = _without_groups(train, validation + test, report)
    if data.exclude_audiocaps and targets == "labels":
        train = _without_audiocaps(train, report)
    for table in data.exclude:
        train = _without_listed(train, table, report)
    if not validation:
        train, validation = hold_out(train, max(1, round(data.held_out * len(train))))
    if not train or not validation:
        raise TrainingError(f"{data.train.path}: too few examples are left for both training and validation")
    return Splits(train, validation, test, problems)


def report_problems(problems: Sequence[Problem], run_folder: Path, report: Report) -> None:
    """Report the first few, and list all of them in the run's folder."""
    for problem in problems[:MAX_PROBLEMS_SHOWN]:
        report(Note(f"Left out, {problem}"))
    text = "".join(f"{problem}{os.linesep}" for problem in problems)
    file = SideFile(run_folder / PROBLEMS_FILE, report).write(text)
    if len(problems) > MAX_PROBLEMS_SHOWN:
        advice = f": see {file}" if file else "."
        report(Note(f"{len(problems):,} files were left out in all{advice}"))


def fingerprint(examples: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(example.digest + ascii((example.captions, example.labels)).encode())
    return digest.hexdigest()


def _without_copies(examples: list[Example], held_out: list[Example]) -> tuple[list[Example], list[Problem]]:
    held_out_paths = {example.digest: example.path for example in held_out}
    kept = []
    problems = []
    for example in examples:
        if original := held_out_paths.get(example.digest):
            message = f"{example.path}: it is the same sound as {original}, which is held out"
            problems.append(Problem(ProblemKind.DUPLICATED, message))
        else:
            kept.append(example)
    return kept, problems


def _without_groups(examples: list[Example], held_out: list[Example], report: Report) -> list[Example]:
    held_out_groups = {example.group for example in held_out if example.group}
    kept = [example for example in examples if example.group not in held_out_groups]
    if count := len(examples) - len(kept):
        report(Note(f"Left out of training: {count_of(count, 'clip')} in the group of a held-out clip."))
    return kept


def _without_audiocaps(examples: list[Example], report: Report) -> list[Example]:
    kept = [example for example in examples if not audiocaps.is_held_out(example.path)]
    if count := len(examples) - len(kept):
        report(
            Note(
                f"Left out of training: {count_of(count, 'clip')} of AudioCaps' validation and test sets. "
                "To train on them, pass --set data.exclude_audiocaps=false."
            )
        )
    return kept


def _without_listed(examples: list[Example], table: Path, report: Report) -> list[Example]:
    index = NameIndex(str(example.path) for example in examples)
    listed: set[str] = set()
    for entry in read_entries(table):
        for name in entry.names:
            listed.update(index.with_same_stem(name))
    report(Note(f"{len(listed):,} clips that {table} lists are left out of training."))
    return [example for example in examples if str(example.path) not in listed]


def _with_targets(found: FoundExamples, targets: Targets, *, compose_captions: bool) -> FoundExamples:
    usable = FoundExamples(problems=list(found.problems))
    for example in found.examples:
        if targets == "captions":
            captions = example.captions or _captions_from_labels(example, compose=compose_captions)
            usable.examples.append(replace(example, captions=captions))
        elif example.labels:
            usable.examples.append(example)
        else:
            usable.problems.append(Problem(ProblemKind.UNLABELLED, f"{example.path}: it has no labels"))
    return usable


def _captions_from_labels(example: Example, *, compose: bool) -> tuple[str, ...]:
    """The labels' names or, if asked, sentences composed from our clauses for them."""
    known = [class_id for class_id in class_ids_of(example.labels) if class_id in audioset()]
    if not compose or not known:
        return (caption_from(example.labels),)
    random = Random(ascii(example.path.name))
    return tuple(compose_sentence(known, random) for _ in range(COMPOSED_CAPTIONS))
