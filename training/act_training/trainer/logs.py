"""A run's log.csv and TensorBoard events. Both are rebuilt from the history in the last checkpoint."""

import csv
import io
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.errors import cause_of
from act_training.extras import missing
from act_training.progress import Note, Report
from act_training.side_files import SideFile

if TYPE_CHECKING:
    from torch.utils.tensorboard import SummaryWriter

History = list[dict[str, float]]  # each epoch's metrics


class Logs:
    def __init__(self, folder: Path, report: Report) -> None:
        self._report = report
        self._table = SideFile(folder / "log.csv", report)
        self._events_folder = folder / "tensorboard"
        self._events: SummaryWriter | None = None
        self._plotted_epochs = 0
        self._can_plot = not missing("tensorboard")

    def update(self, history: History) -> None:
        self._table.write(_as_csv(history))
        if self._can_plot:
            try:
                self._plot(history)
            except OSError as error:
                self._can_plot = False
                problem = f"{self._events_folder} could not be updated ({cause_of(error)})"
                self._report(Note(f"{problem}: training continues without it."))

    def close(self) -> None:
        if self._events:
            with suppress(OSError):  # `update` has already flushed it, or reported why it could not
                self._events.close()

    def _plot(self, history: History) -> None:
        if self._events is None:
            from torch.utils.tensorboard import SummaryWriter

            shutil.rmtree(self._events_folder, ignore_errors=True)
            # `purge_step` hides the events in any old file that a running TensorBoard kept from removal.
            self._events = SummaryWriter(str(self._events_folder), purge_step=0)
        for metrics in history[self._plotted_epochs :]:
            for name, value in metrics.items():
                if name != "step":
                    self._events.add_scalar(name, value, int(metrics["step"]))
        self._events.flush()
        self._plotted_epochs = len(history)


def _as_csv(history: History) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(history[0]) if history else ["epoch", "step"])
    writer.writeheader()
    writer.writerows(history)
    return text.getvalue()
