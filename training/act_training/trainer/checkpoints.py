"""Save and load checkpoints. Loading one never runs code from it."""

from pathlib import Path
from typing import Any

import torch

from act_core.atomic import staged
from act_training.errors import TrainingError

FORMAT_VERSION = 1
LAST_CHECKPOINT = "last.pt"
BEST_CHECKPOINT = "best.pt"


def save_checkpoint(path: Path, **state: Any) -> None:
    with staged(path) as partial, partial.open("wb") as file:
        torch.save({"format_version": FORMAT_VERSION, **state}, file)


def load_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # a damaged file can raise nearly anything
        message = f"{path}: this checkpoint is damaged; delete it to start the run again"
        raise TrainingError(message) from error
    if state.get("format_version") != FORMAT_VERSION:
        raise TrainingError(f"{path}: this checkpoint needs another release of ACT Captioner")
    return state
