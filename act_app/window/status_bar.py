"""The bottom line: what is running, a way to cancel it, and the model and device in use."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from act_app.window.download import ModelDownload
from act_app.window.parts import STRETCH, Label, ShortenedLabel, button, frame, row, tip
from act_app.window.session import Session
from act_app.window.theme import Theme
from act_app.window.worker import InUse


class StatusBar(QStatusBar):
    def __init__(self, session: Session, download: ModelDownload, theme: Theme) -> None:
        super().__init__()
        self._session, self._download = session, download
        self.activity, self.in_use = Label(role="muted"), ShortenedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_button = button(theme, "Cancel", "", self.cancel)
        layout = row(self.activity, self._bar, self.cancel_button, STRETCH, self.in_use, spacing=12)
        layout.setContentsMargins(12, 0, 12, 2)
        layout.addStrut(self.cancel_button.sizeHint().height())
        self.addPermanentWidget(frame(layout), 1)
        self.setSizeGripEnabled(False)
        session.progressed.connect(self._refresh)
        session.worker.in_use.connect(self._show_in_use)
        download.progressed.connect(self._refresh)
        self._refresh()

    def cancel(self) -> None:
        """Cancels what the bar is showing."""
        (self._download.task if self._download.task.busy else self._session).cancel()

    def _refresh(self) -> None:
        session, total = self._session, self._session.batch_done + self._session.batch_left
        share: float | None = None
        if self._download.task.busy:
            text, share = "Downloading the larger model", self._download.share
        elif session.batch_left:
            text = f"Captioning {session.batch_done + 1:,} of {total:,}"
            share = (session.batch_done + session.batch_fraction) / total
        elif session.scanner.busy:
            text, share = "Looking for sounds", 0
        else:
            text = {0: "", 1: "1 sound"}.get(len(session.sounds), f"{len(session.sounds):,} sounds")
        self.activity.setText(text)
        self._bar.setVisible(share is not None)
        self.cancel_button.setVisible(share is not None)
        self._bar.setMaximum(1000 if share else 0)  # with no maximum, it only shows that work goes on
        self._bar.setValue(round(1000 * (share or 0)))

    def _show_in_use(self, in_use: InUse | None) -> None:
        text = f"Model: {in_use.model}  ·  {in_use.device}" if in_use else "Loading the model…"
        if in_use and in_use.why_not_gpu:
            text += f" ({in_use.why_not_gpu})"
        self.in_use.setText(text)
        self.in_use.setToolTip(tip(text))
