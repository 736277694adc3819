"""A run's checkpoints and logs. The last checkpoint is the truth, and the logs are rewritten from it."""

import csv
import shutil
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from act_core.atomic import staged
from act_training.errors import TrainingError

FORMAT_VERSION = 1
History = list[dict[str, float]]  # an epoch's figures each


def save_checkpoint(path: Path, **state: Any) -> None:
    with staged(path) as partial, partial.open("wb") as file:
        torch.save({"format_version": FORMAT_VERSION, **state}, file)


def load_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # a damaged file can raise nearly anything
        raise TrainingError(
            f"{path}: this checkpoint is damaged; delete it to start the run again"
        ) from error
    if state.get("format_version") != FORMAT_VERSION:
        raise TrainingError(f"{path}: this checkpoint needs another release of ACT Captioner")
    return state


class Logs:
    def __init__(self, folder: Path, history: History) -> None:
        self._csv = folder / "log.csv"
        shutil.rmtree(folder / "tensorboard", ignore_errors=True)
        self._board = SummaryWriter(str(folder / "tensorboard"))
        for figures in history:
            self._plot(figures)
        self._tabulate(history)

    def add_last(self, history: History) -> None:
        self._plot(history[-1])
        self._tabulate(history)

    def close(self) -> None:
        self._board.close()

    def _plot(self, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            if name != "step":
                self._board.add_scalar(name, value, int(figures["step"]))
        self._board.flush()

    def _tabulate(self, history: History) -> None:
        with staged(self._csv) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(history[0]) if history else ["epoch", "step"])
            writer.writeheader()
            writer.writerows(history)
