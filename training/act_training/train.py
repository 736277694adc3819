"""Run any recipe in its folder. Running it again resumes."""

from contextlib import ExitStack
from typing import Any

from act_training.paper.comparison import expand, tabulate
from act_training.progress import Note, Report
from act_training.runs import Run
from act_training.schema import Builtin, Comparison, FineTuning, Recipe
from act_training.trainer.distributed import Team


def train(recipe: Recipe, run: Run, team: Team, report: Report) -> dict[str, Any]:
    with ExitStack() as claim:
        team.lead(lambda: claim.enter_context(run.claimed()))
        result = team.lead(lambda: run.begin(recipe))
        if result is None or isinstance(recipe, Comparison):
            result = _follow(recipe, run, team, report)
            team.lead(lambda: run.finish(result))
        return result


def _follow(recipe: Recipe, run: Run, team: Team, report: Report) -> dict[str, Any]:
    # Each kind is imported when it runs: gensim, for one, takes seconds that fine-tuning need not wait for.
    if isinstance(recipe, Comparison):
        return _compare(recipe, run, team, report)
    if isinstance(recipe, FineTuning):
        from act_training.finetune.train import fine_tune

        return fine_tune(recipe, run, team, report)
    if isinstance(recipe, Builtin):
        from act_training.builtin.train import Builder

        return Builder(recipe, run, team, report).build()
    from act_training.paper.train import train_paper

    return train_paper(recipe, run, team, report)


def _compare(comparison: Comparison, run: Run, team: Team, report: Report) -> dict[str, Any]:
    results = {}
    recipes = expand(comparison, run.folder)
    for number, (name, recipe) in enumerate(recipes.items(), start=1):
        report(Note(f"Run {number} of {len(recipes)}: {name}"))
        results[name] = train(recipe, Run(run.folder / name), team, report)
    return {"runs": results, "table": tabulate(results)}
