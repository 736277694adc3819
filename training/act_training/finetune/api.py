"""Fine-tuning as one call."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from act_training.progress import Report
from act_training.recipe import RECIPES, merge, nested, read_values, validate
from act_training.runs import Run
from act_training.train import train
from act_training.trainer.distributed import process_group

StrPath = str | os.PathLike[str]


class FineTuned(NamedTuple):
    model: Path  # its folder, which `Captioner` takes
    result: dict[str, Any]


def fine_tune(
    examples: StrPath,
    output: StrPath,
    *,
    model: StrPath | None = None,
    test: StrPath | None = None,
    library: StrPath | None = None,
    device: str = "auto",
    settings: Mapping[str, object] | None = None,
    report: Report = lambda _: None,
) -> FineTuned:
    """Teach a model the sounds or the way of writing in `examples`, which is a folder or a table.

    `output` is the run's folder: calling again resumes the run, or returns its result. Without a `test` set,
    some examples are held out. `library` is a library file or a folder of sounds to train against, by default
    the app's library. `settings` has any of the recipe's others, as in {"schedule.epochs": 6}.
    """
    paths = {"examples": examples, "model": model, "test": test, "library": library}
    changes = {key: os.fspath(path) for key, path in paths.items() if path is not None}
    values = read_values("finetune", folder=RECIPES)
    for key, value in {**changes, **(settings or {})}.items():
        values = merge(values, nested(key, value))
    run = Run(Path(output))
    with process_group(device) as processes:
        return FineTuned(run.model, train(validate(values, "finetune"), run, processes, report))
