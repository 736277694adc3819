"""Score a model, or a file of predictions, on a data set."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.errors import CaptionerError
from act_core.options import ModelChoice, Options
from act_training.data.examples import Example, find_examples
from act_training.data.tables import read_entries
from act_training.errors import TrainingError
from act_training.metrics.evaluation import Evaluation
from act_training.metrics.predictions import evaluate_files
from act_training.progress import Report
from act_training.recipe import load_recipe
from act_training.runs import RUN_FILE, Run
from act_training.schema import Captioning, DataSource, FineTuning, Tagging

if TYPE_CHECKING:
    from act_core import Captioner

PathLike = str | os.PathLike[str]


def evaluate(
    data: PathLike,
    *,
    model: "PathLike | Captioner | None" = None,
    predictions: PathLike | None = None,
    audio: PathLike | None = None,
    split: str | None = None,
    beam_size: int = Options.beam_size,
    max_words: int = Options.max_words,
    device: str = "auto",
    precision: str = "auto",
    report: Report = lambda _: None,
) -> Evaluation:
    """Score a model, a run, or a file of `predictions`, against a table or a folder of examples."""
    source = DataSource(path=Path(data), audio=Path(audio) if audio else None, split=split)
    if split and source.path.is_dir():
        raise TrainingError(f"{data}: a folder has no splits, so it has none called {split!r}")
    if predictions is not None and model is not None:
        raise TrainingError("give a model or a file of predictions to score, not both")
    if predictions is None:
        options = Options(beam_size=beam_size, max_words=max_words)
        evaluation = _evaluate_model(model, source, options, ModelChoice(None, device, precision), report)
    else:
        evaluation = evaluate_files(Path(predictions), source)
    evaluation.warnings += _mixed_splits_warning(source)
    return evaluation


def _evaluate_model(
    model: "PathLike | Captioner | None",
    source: DataSource,
    options: Options,
    placement: ModelChoice,
    report: Report,
) -> Evaluation:
    """Files that cannot be read are left out, and listed."""
    # These load torch, which a file of predictions need not wait for.
    from act_training.data.check import check
    from act_training.predicting import evaluate_captioner, evaluate_choice

    found = check(find_examples(source), report, for_training=False)
    if not found.examples:
        first_problem = f" ({found.problems[0]})" if found.problems else ""
        raise TrainingError(f"{source.path}: no example can be used{first_problem}")

    if model is None or isinstance(model, str | os.PathLike):
        name = None if model is None else os.fspath(model)
        choice = ModelChoice(_model_of(name), placement.device, placement.precision)
        evaluation = evaluate_choice(choice, found.examples, options, report)
    else:
        choice = model.choice
        evaluation = evaluate_captioner(model, found.examples, options, report)
    evaluation.left_out = [str(problem) for problem in found.problems] + evaluation.left_out
    evaluation.warnings += _seen_clips_warning(choice.model, found.examples)
    return evaluation


def _model_of(name: str | None) -> str | None:
    """A run stands for its model."""
    if not name or not (Path(name) / RUN_FILE).is_file():
        return name
    folder = Run(Path(name)).model
    if not folder.exists():
        raise TrainingError(f"{name}: this run has no model yet; resume it with: act-captioner train {name}")
    return str(folder)


def _mixed_splits_warning(source: DataSource) -> list[str]:
    if source.split or source.path.is_dir():
        return []
    splits = sorted({entry.split for entry in read_entries(source.path)} - {""})
    if len(splits) < 2:
        return []
    return [f"{source.path}: the splits {', '.join(splits)} were scored together; choose one with --split"]


def _seen_clips_warning(model: str | None, examples: Sequence[Example]) -> list[str]:
    """Only a model that is still in its run's folder knows its data."""
    run_folder = Path(model or "").resolve().parent
    if not model or not Path(model).is_dir() or not (run_folder / RUN_FILE).is_file():
        return []
    given: set[Path] = set()
    with suppress(CaptionerError):  # its data may have moved
        recipe = load_recipe(str(run_folder))
        if isinstance(recipe, Tagging | Captioning | FineTuning):
            source = recipe.examples if isinstance(recipe, FineTuning) else recipe.data.train
            given = {one.path.resolve() for one in find_examples(source, for_training=True).examples}
    if count := sum(example.path.resolve() in given for example in examples):
        return [f"{count:,} of these clips are in the run's training data, so the scores are too high"]
    return []
