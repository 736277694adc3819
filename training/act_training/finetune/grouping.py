"""Group examples into the sounds to teach: by their labels or, where they have none, by their wording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from act_core.models.vocabulary import split_words
from act_core.timeline import FUNCTION_WORDS
from act_training.data.check import check
from act_training.data.examples import Example, Problem, find_examples, hold_out
from act_training.data.labels import caption_from, name_of
from act_training.data.stemming import stem
from act_training.progress import Report
from act_training.schema import DataSource

SAME_WORDING = 0.5  # the share of their words that two captions of one sound have in common
FEWEST_TO_HOLD_OUT = 3
MOST_WORDS = 20
_VAGUE = frozenset(["someone", "somebody", "something", "person", "sound", "sounds", "noise", "heard"])


@dataclass(frozen=True)
class Lesson:
    """One sound to teach. Every example has a caption."""

    name: str
    examples: tuple[Example, ...]

    @property
    def caption(self) -> str:
        return _commonest(self.examples)

    def held_out(self, share: float) -> list[Example]:
        wanted = (
            max(1, round(share * len(self.examples)))
            if share and len(self.examples) >= FEWEST_TO_HOLD_OUT
            else 0
        )
        return hold_out(self.examples, wanted)[1]


def find_lessons(source: DataSource, report: Report) -> tuple[list[Lesson], list[Problem]]:
    found = check(find_examples(source, for_training=True), report)
    examples = []
    for example in found.examples:
        texts = (
            " ".join(split_words(text)[:MOST_WORDS])
            for text in example.captions or [caption_from(example.labels)]
        )
        if captions := tuple(filter(None, texts)):
            examples.append(replace(example, captions=captions))
        else:
            found.problems.append(Problem("unlabelled", f"{example.path}: its caption has no words"))
    return plan_lessons(examples), found.problems


def plan_lessons(examples: Sequence[Example]) -> list[Lesson]:
    labelled: dict[str, list[Example]] = {}
    for example in examples:
        if example.labels:
            labelled.setdefault(caption_from(example.labels), []).append(example)
    lessons = [
        Lesson(" and ".join(map(name_of, group[0].labels)), tuple(group)) for group in labelled.values()
    ]
    worded = _by_wording([example for example in examples if not example.labels])
    # A lone folder of captioned files, such as audio/, says nothing of what they are.
    if len(lessons) == 1 and not worded and len(groups := _by_wording(lessons[0].examples)) > 1:
        lessons, worded = [], groups
    lessons += [Lesson(_commonest(group).capitalize(), tuple(group)) for group in worded]
    merged: dict[str, Lesson] = {}
    for lesson in lessons:
        known = merged.get(lesson.name.casefold(), Lesson(lesson.name, ()))
        merged[lesson.name.casefold()] = replace(known, examples=known.examples + lesson.examples)
    return list(merged.values())


def _by_wording(examples: Sequence[Example]) -> list[list[Example]]:
    """The commonest wordings found the groups, and each other joins the one that it is most like."""
    wordings = [_stems(example.captions[0]) for example in examples]
    counts = Counter(wordings)
    founders: list[frozenset[str]] = []
    home = {}
    for wording in sorted(counts, key=lambda wording: (-counts[wording], len(wording), sorted(wording))):
        nearest = max(founders, key=lambda founder: _overlap(founder, wording), default=wording)
        if not founders or _overlap(nearest, wording) < SAME_WORDING:
            founders.append(nearest := wording)
        home[wording] = nearest
    return [
        [e for e, wording in zip(examples, wordings, strict=True) if home[wording] == founder]
        for founder in founders
    ]


def _stems(caption: str) -> frozenset[str]:
    words = split_words(caption)
    telling = [word for word in words if word not in FUNCTION_WORDS | _VAGUE] or words
    return frozenset(map(stem, telling))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other)


def _commonest(examples: Sequence[Example]) -> str:
    return Counter(example.captions[0] for example in examples).most_common(1)[0][0]
