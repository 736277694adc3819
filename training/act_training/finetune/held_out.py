"""Choose the clips that a run is judged on."""

from dataclasses import dataclass, replace
from typing import Literal

from act_core.text import count_of
from act_training.data.examples import Example, Problem, ProblemKind, find_examples, hold_out
from act_training.data.splits import fingerprint
from act_training.errors import TrainingError
from act_training.finetune.lesson import Lesson, find_lesson, usable
from act_training.progress import Report
from act_training.schema import DataSource, FineTuning

MIN_EXAMPLES_TO_HOLD_OUT = 3


@dataclass(frozen=True)
class Split:
    lesson: Lesson  # all that the final model's tagger learns from
    training: Lesson  # without the test clips
    test: list[Example]
    tested_on: Literal["test set", "held out", "training"]

    @property
    def fingerprint(self) -> str:
        return fingerprint([*self.lesson.examples, *self.test])

    def describe(self) -> list[str]:
        clips = count_of(len(self.test), "clip")
        test = {
            "test set": f"Tested on {clips} of the test set",
            "held out": f"Tested on {clips} of these, held out by group",
            "training": "Nothing is held out, so it is tested on its training clips",
        }
        return [*self.lesson.describe(), test[self.tested_on]] if self.lesson.captioned else []


def split_examples(recipe: FineTuning, report: Report) -> Split:
    lesson = find_lesson(recipe.examples, report, teach=recipe.teach, categories=recipe.categories)
    if recipe.test and lesson.captioned:
        return with_test_set(lesson, recipe.test, report)
    return by_group(lesson, recipe.held_out)


def by_group(lesson: Lesson, share: float) -> Split:
    """About `share` of each kind of example. A group is wholly on one side, even if it has several sounds."""
    kinds = [sound.examples for sound in lesson.sounds] + [sound.counter_examples for sound in lesson.sounds]
    held_out: set[str] = set()
    for examples in (*kinds, lesson.free_captions, lesson.non_events):
        if share and len(examples) >= MIN_EXAMPLES_TO_HOLD_OUT:
            remaining = [example for example in examples if _group(example) not in held_out]
            wanted = max(1, round(share * len(examples))) - (len(examples) - len(remaining))
            held_out.update(map(_group, hold_out(remaining, wanted)[1] or _smallest_group(remaining, wanted)))
    for examples in filter(None, (*(sound.examples for sound in lesson.sounds), lesson.free_captions)):
        if held_out.issuperset(map(_group, examples)):  # something must be left to learn from
            held_out.remove(_group(examples[0]))
    test = [example for example in lesson.examples if _group(example) in held_out]
    if {example.path for example in test}.isdisjoint(example.path for example in lesson.captioned):
        return Split(lesson, lesson, lesson.examples, "training")
    return Split(lesson, lesson.without(test), test, "held out")


def with_test_set(lesson: Lesson, source: DataSource, report: Report) -> Split:
    """An example that is in the test set too, or that shares a group with one there, is not trained on."""
    found = usable(find_examples(source), report)
    if not found.examples:
        raise TrainingError(f"{source.path}: there are no test clips that can be used")
    tested = {key: one.path for one in found.examples for key in (one.digest, one.group) if key}
    leaks = {one: tested[key] for one in lesson.examples for key in (one.group, one.digest) if key in tested}
    problems = [
        Problem(ProblemKind.DUPLICATED, f"{one.path}: it is of the same recording as the test clip {path}")
        for one, path in leaks.items()
    ]
    training = replace(lesson.without(leaks), problems=(*lesson.problems, *found.problems, *problems))
    if not training.captioned or not all(sound.examples for sound in training.sounds):
        name = next((sound.name for sound in training.sounds if not sound.examples), "the captions")
        raise TrainingError(f"{source.path}: it shares a recording with every example of {name}")
    return Split(training, training, found.examples, "test set")


def _group(example: Example) -> str:
    return example.group or example.digest.hex() or str(example.path)


def _smallest_group(examples: list[Example], wanted: int) -> list[Example]:
    """Where every group is far larger than the share, one is still better than no test at all."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(_group(example), []).append(example)
    return min(groups.values(), key=len) if wanted > 0 and len(groups) > 1 else []
