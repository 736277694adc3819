"""Check a recipe's data without training."""

from pathlib import Path

from act_training.data.check import check
from act_training.data.examples import find_examples
from act_training.data.splits import prepare
from act_training.paper.comparison import expand
from act_training.progress import Report
from act_training.schema import Builtin, Comparison, DataSource, FineTuning, Recipe


def survey(recipe: Recipe, output: Path, report: Report) -> tuple[int, list[str]]:
    """How many files can be used, and what is wrong with the others."""
    if isinstance(recipe, FineTuning | Builtin):
        source = (
            recipe.examples
            if isinstance(recipe, FineTuning)
            else DataSource(path=recipe.corpus / "clips.csv")
        )
        found = check(find_examples(source, for_training=True), report)
        return len(found.examples), list(map(str, found.problems))
    recipes = expand(recipe, output).values() if isinstance(recipe, Comparison) else [recipe]
    every = [
        prepare(*wanted, report)
        for wanted in dict.fromkeys((each.data, each.learns_from) for each in recipes)
    ]
    usable = {
        example.path for splits in every for example in (*splits.train, *splits.validation, *splits.test)
    }
    return len(usable), list(dict.fromkeys(str(problem) for splits in every for problem in splits.problems))
