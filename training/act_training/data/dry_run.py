"""Check a recipe's data without training."""

from pathlib import Path

from act_training.data.check import check
from act_training.data.examples import Problem, find_examples
from act_training.data.splits import load_splits
from act_training.finetune.held_out import split_examples
from act_training.paper.comparison import expand
from act_training.progress import Note, Report
from act_training.schema import Builtin, Comparison, DataSource, FineTuning, Recipe


def check_data(recipe: Recipe, output: Path, report: Report) -> tuple[int, list[Problem]]:
    """How many files can be used, and what is wrong with the others."""
    if isinstance(recipe, FineTuning):
        split = split_examples(recipe, report)
        for line in split.describe():
            report(Note(line))
        return len({one.path for one in split.training.examples + split.test}), list(split.training.problems)
    if isinstance(recipe, Builtin):
        return _check_source(DataSource(path=recipe.corpus / "clips.csv"), report)

    recipes = expand(recipe, output).values() if isinstance(recipe, Comparison) else [recipe]
    distinct_data = dict.fromkeys((one.data, one.targets) for one in recipes)
    usable: set[Path] = set()
    problems = []
    for data, targets in distinct_data:
        splits = load_splits(data, targets, report)
        usable.update(example.path for example in splits.train + splits.validation + splits.test)
        problems += splits.problems
    return len(usable), list(dict.fromkeys(problems))


def _check_source(source: DataSource, report: Report) -> tuple[int, list[Problem]]:
    found = check(find_examples(source, for_training=True), report)
    return len(found.examples), found.problems
