"""Run any recipe in its folder. Running it again resumes."""

from contextlib import ExitStack
from functools import partial
from typing import Any

from act_training.extras import missing, require
from act_training.paper.comparison import expand, tabulate
from act_training.progress import Note, Report
from act_training.runs import Run
from act_training.schema import Builtin, Captioning, Comparison, FineTuning, Recipe, Tagging
from act_training.trainer.distributed import ProcessGroup


def train(recipe: Recipe, run: Run, processes: ProcessGroup, report: Report) -> dict[str, Any]:
    _require_extras(recipe, run)
    with ExitStack() as stack:
        processes.run_on_main(lambda: stack.enter_context(run.locked()))
        stored_result = processes.run_on_main(lambda: run.begin(recipe))
        # A comparison's runs have results of their own, and any of them may have changed.
        if stored_result is not None and not isinstance(recipe, Comparison):
            if isinstance(recipe, FineTuning):
                from act_training.finetune.train import refuse_outdated_result

                processes.run_on_main(partial(refuse_outdated_result, recipe, run, stored_result))
            return stored_result
        if isinstance(recipe, Tagging | Captioning | Builtin) and (reason := missing("tensorboard")):
            report(Note(f"TensorBoard's log is not written: {reason}."))
        result = _train_by_kind(recipe, run, processes, report)
        processes.run_on_main(lambda: run.finish(result))
        return result


def _require_extras(recipe: Recipe, run: Run) -> None:
    """Before hours are spent on the data, or on a comparison's first runs."""
    for one in expand(recipe, run.folder).values() if isinstance(recipe, Comparison) else [recipe]:
        if isinstance(one, Builtin):
            for package in ("mido", "timm"):
                require(package, "rebuilding the built-in model")
        elif isinstance(one, Captioning):
            require("pycocoevalcap", "training a captioner")
            if one.decoder.word2vec:
                require("gensim", "decoder.word2vec")


def _train_by_kind(recipe: Recipe, run: Run, processes: ProcessGroup, report: Report) -> dict[str, Any]:
    # Each kind is imported when it runs: some need the extra, and fine-tuning must not.
    if isinstance(recipe, Comparison):
        return _compare(recipe, run, processes, report)
    if isinstance(recipe, FineTuning):
        from act_training.finetune.train import fine_tune

        return fine_tune(recipe, run, processes, report)
    if isinstance(recipe, Builtin):
        from act_training.builtin.train import BuiltinTrainer

        return BuiltinTrainer(recipe, run, processes, report).train()
    from act_training.paper.train import train_paper

    return train_paper(recipe, run, processes, report)


def _compare(comparison: Comparison, run: Run, processes: ProcessGroup, report: Report) -> dict[str, Any]:
    results = {}
    recipes = expand(comparison, run.folder)
    for number, (name, recipe) in enumerate(recipes.items(), start=1):
        report(Note(f"Run {number} of {len(recipes)}: {name}"))
        results[name] = train(recipe, Run(run.folder / name), processes, report)
    return {"runs": results, "table": tabulate(results)}
