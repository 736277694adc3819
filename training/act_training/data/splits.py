"""A recipe's data, checked and parted into training, validation and test examples."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Literal

from act_core.ontology import audioset
from act_training.builtin.text.composition import compose_story
from act_training.data.check import check
from act_training.data.corpus import column_of
from act_training.data.examples import Example, Found, Problem, find_examples, hold_out
from act_training.data.labels import caption_from, mids_of
from act_training.data.locate import NameIndex
from act_training.data.tables import read_entries
from act_training.errors import TrainingError
from act_training.progress import Note, Report
from act_training.schema import Data, DataSource

Need = Literal["captions", "labels"]
COMPOSED_CAPTIONS = 5
MOST_TOLD = 10


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    validation: list[Example]
    test: list[Example]
    problems: list[Problem]


def prepare(data: Data, need: Need, report: Report) -> Splits:
    problems: list[Problem] = []

    def load(source: DataSource | None, *, for_training: bool = False) -> list[Example]:
        if source is None:
            return []
        found = _having(find_examples(source, for_training=for_training), need, data.compose_captions)
        found = check(found, report, cache=data.cache, for_training=for_training)
        problems.extend(found.problems)
        if not found.examples:
            first = (
                f" ({len(found.problems):,} problems; the first is {found.problems[0]})"
                if found.problems
                else ""
            )
            raise TrainingError(f"{source.path}: no example with {need} can be used{first}")
        return found.examples

    train, validation, test = load(data.train, for_training=True), load(data.validation), load(data.test)
    unseen = {example.digest: example for example in (*validation, *test)}
    problems += [
        Problem(
            "duplicated",
            f"{example.path}: it is the same sound as {unseen[example.digest].path}, which is held out",
        )
        for example in train
        if example.digest in unseen
    ]
    train = [example for example in train if example.digest not in unseen]
    train = _without(train, data.exclude, report)
    if not validation:
        train, validation = hold_out(train, max(1, round(data.held_out * len(train))))
    if not train or not validation:
        raise TrainingError(
            f"{data.train.path}: too few examples are left to learn from some and validate on others"
        )
    return Splits(train, validation, test, problems)


def tell_problems(problems: list[Problem], path: Path, report: Report) -> None:
    """The first few at once, and all of them in a file."""
    for problem in problems[:MOST_TOLD]:
        report(Note(f"Left out, {problem}"))
    if len(problems) > MOST_TOLD:
        report(Note(f"{len(problems):,} files were left out in all: see {path}"))
    path.write_text(
        "".join(f"{problem}\n" for problem in problems), encoding="utf-8", errors="backslashreplace"
    )


def fingerprint(examples: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(example.digest + ascii((example.captions, example.labels)).encode())
    return digest.hexdigest()


def _without(examples: list[Example], tables: Iterable[Path], report: Report) -> list[Example]:
    """AudioCaps' test clips, for one, are among AudioSet's training clips."""
    for table in tables:
        index = NameIndex(str(example.path) for example in examples)
        listed = {
            name
            for entry in read_entries(table)
            for wanted in entry.names
            for name in index.namesakes(wanted)
        }
        examples = [example for example in examples if str(example.path) not in listed]
        report(Note(f"{len(listed):,} clips that {table} lists are not learnt from."))
    return examples


def _having(found: Found, need: Need, compose: bool) -> Found:
    examples = (
        [_with_captions(example, compose) for example in found.examples]
        if need == "captions"
        else found.examples
    )
    lacking = [Problem("unlabelled", f"{e.path}: it has no {need}") for e in examples if not getattr(e, need)]
    return Found([example for example in examples if getattr(example, need)], found.problems + lacking)


def _with_captions(example: Example, compose: bool) -> Example:
    """One that has only labels is captioned with their names or, if asked, with our clauses for them."""
    if example.captions:
        return example
    known = sorted((mid for mid in mids_of(example.labels) if mid in audioset()), key=column_of)
    if compose and known:
        random = Random(ascii(example.path.name))
        stories = (compose_story(dict.fromkeys(known, 0), random) for _ in range(COMPOSED_CAPTIONS))
        return replace(example, captions=tuple(" ".join(story.words) for story in stories))
    return replace(example, captions=(caption_from(example.labels),))
