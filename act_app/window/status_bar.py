"""The bottom line: what is running, ways to pause and cancel it, and the model and device in use."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar

from act_app.window.download import ModelDownload
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.worker import InUse
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, ShortenedLabel, button, frame, row, tip
from act_app.wording import pace_of
from act_core.text import count_of


class StatusBar(QStatusBar):
    failures_wanted = Signal()

    def __init__(self, controller: LibraryController, download: ModelDownload, theme: Theme) -> None:
        super().__init__()
        self._controller, self._download = controller, download
        self.activity, self.in_use = Label(role="muted"), ShortenedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_button = button(theme, "Cancel", "", self.cancel)
        self.pause_button = button(theme, "Pause", "", self.toggle_pause)
        self.failures_button = button(theme, "Show the failures", "", self.failures_wanted.emit)
        controls = (self.pause_button, self.cancel_button, self.failures_button)
        layout = row(self.activity, self._bar, *controls, STRETCH, self.in_use, spacing=12)
        layout.setContentsMargins(12, 0, 12, 2)
        layout.addStrut(self.cancel_button.sizeHint().height())
        self.addPermanentWidget(frame(layout), 1)
        self.setSizeGripEnabled(False)
        controller.progressed.connect(self._refresh)
        controller.worker.in_use.connect(self._show_in_use)
        download.progressed.connect(self._refresh)
        self._refresh()

    def toggle_pause(self) -> None:
        self._controller.pause(not self._controller.worker.paused)

    def cancel(self) -> None:
        """Cancels what the bar is showing."""
        (self._download.task if self._download.task.busy else self._controller).cancel()

    def _refresh(self) -> None:
        controller, batch, paused = (
            self._controller,
            self._controller.batch,
            self._controller.worker.paused,
        )
        share: float | None = None
        if self._download.task.busy:
            text, share = f"Downloading {self._download.name}", self._download.share
        elif paused:
            text = "Paused"
        elif batch and batch.done < batch.total:
            text = "  ·  ".join(
                filter(
                    None,
                    [
                        f"Captioning {batch.done + 1:,} of {batch.total:,}",
                        pace_of(batch),
                    ],
                )
            )
            share = (batch.done + max(controller.listening.values(), default=0)) / batch.total
        elif controller.scanner.busy:
            text, share = "Looking for sounds", 0
        else:
            text = count_of(controller.total, "sound") if controller.total else ""
            text = f"{len(controller.ids):,} of {text}" if len(controller.ids) != controller.total else text
        self.pause_button.setText("Resume" if paused else "Pause")
        self.pause_button.setAccessibleName(self.pause_button.text())
        self.pause_button.setVisible(paused or bool(batch))
        self.failures_button.setText(f"{controller.failures:,} failed")
        self.failures_button.setVisible(bool(controller.failures))
        self.activity.setText(text)
        self._bar.setVisible(share is not None)
        self.cancel_button.setVisible(share is not None or paused)
        self._bar.setMaximum(1000 if share else 0)  # with no maximum, it only shows that work goes on
        self._bar.setValue(round(1000 * (share or 0)))

    def _show_in_use(self, in_use: InUse | None) -> None:
        text = f"Model: {in_use.model}  ·  {in_use.device}" if in_use else "Loading the model…"
        if in_use and in_use.why_not_gpu:
            text += f" ({in_use.why_not_gpu})"
        self.in_use.setText(text)
        self.in_use.setToolTip(tip(text))
