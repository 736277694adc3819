"""The status bar: what is running, buttons to pause and cancel it, and the model and device in use."""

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
    failures_clicked = Signal()

    def __init__(self, controller: LibraryController, download: ModelDownload, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self._download = download
        self.activity = Label(role="muted")
        self.in_use = ShortenedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_button = button(theme, "Cancel", "", self.cancel)
        self.pause_button = button(theme, "Pause", "", self.toggle_pause)
        self.failures_button = button(theme, "Show failed files", "", self.failures_clicked.emit)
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
        """Cancel the work that the bar is showing."""
        if self._download.task.busy:
            self._download.task.cancel()
        else:
            self._controller.cancel()

    def _refresh(self) -> None:
        controller = self._controller
        paused = controller.worker.paused
        text, fraction = self._describe_activity()
        self.activity.setText(text)
        self.pause_button.setText("Resume" if paused else "Pause")
        self.pause_button.setAccessibleName(self.pause_button.text())
        self.pause_button.setVisible(paused or bool(controller.batch))
        self.cancel_button.setVisible(paused or fraction is not None)
        self.failures_button.setText(f"{controller.failures:,} failed")
        self.failures_button.setVisible(controller.failures > 0)
        self._bar.setVisible(fraction is not None)
        self._bar.setMaximum(1000 if fraction else 0)  # with no maximum, it is a busy indicator
        self._bar.setValue(round(1000 * (fraction or 0)))

    def _describe_activity(self) -> tuple[str, float | None]:
        """What is running, and the fraction of it that is done: 0 if unknown, and None if nothing is."""
        controller = self._controller
        batch = controller.batch
        if self._download.task.busy:
            if self._download.fraction >= 1:
                return f"Installing {self._download.name}", None
            return f"Downloading {self._download.name}", self._download.fraction
        if controller.editor.pending.edits:
            return "Saving your edits…", None
        if controller.worker.paused:
            return "Paused", None
        if batch and batch.ended < batch.total:
            text = f"Captioning {batch.ended + 1:,} of {batch.total:,}"
            if pace := pace_of(batch):
                text += f"  ·  {pace}"
            current_file = max(controller.in_progress.values(), default=0)
            return text, (batch.ended + current_file) / batch.total
        if controller.scanner.busy:
            return "Scanning for sounds", 0
        if controller.total == 0:
            return "", None
        total = count_of(controller.total, "sound")
        if len(controller.ids) == controller.total:
            return total, None
        return f"{len(controller.ids):,} of {total}", None

    def _show_in_use(self, in_use: InUse | None) -> None:
        text = f"Model: {in_use.model}  ·  {in_use.device}" if in_use else "Loading the model…"
        if in_use and in_use.why_not_gpu:
            text += f" ({in_use.why_not_gpu})"
        self.in_use.setText(text)
        self.in_use.setToolTip(tip(text))
