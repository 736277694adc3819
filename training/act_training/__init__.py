"""Data, training and scoring for the models of `act_core`.

The names in `__all__` are the public API (docs/python.md). Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from act_training.errors import TrainingError

if TYPE_CHECKING:
    from act_training.evaluation import evaluate
    from act_training.finetune.api import fine_tune
    from act_training.metrics.evaluation import Evaluation

__all__ = ["Evaluation", "TrainingError", "evaluate", "fine_tune"]

# Imported on first use, because the window imports this package before its first frame.
_LAZY = {
    "Evaluation": "act_training.metrics.evaluation",
    "evaluate": "act_training.evaluation",
    "fine_tune": "act_training.finetune.api",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
