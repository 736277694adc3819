"""The banner that shows alerts until they are dismissed. It never flashes or moves."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QSizePolicy

from act_app.window.live.controller import SNOOZE_MINUTES, LiveController
from act_app.window.live.questions import ask
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, ShortenedLabel, button, column, row
from act_core.live.alerts.answers import ANSWER_S
from act_core.live.events import Line

EARLIER_ALERTS_SHOWN = 2
ICON_SIZE = 32
SMALL_SIZES = range(10, 25)  # in points
CONSENT = (
    f"To learn from your answers, the app keeps the {ANSWER_S:g} seconds of sound behind each alert that you "
    "answer. They stay on this computer, and you can delete them under Alerts."
)


def small_size(points: int) -> int:
    """For notes and buttons, beside captions of this size."""
    return min(max(points // 2, SMALL_SIZES[0]), SMALL_SIZES[-1])


class Banner(QFrame):
    """The newest alert has the large text. A `stacked` banner wraps that, and has its buttons below."""

    def __init__(self, live: LiveController, theme: Theme, *, stacked: bool = False) -> None:
        super().__init__()
        self._live = live
        self._sign = theme.icon("alert", "#000000", large=True)
        self._icon = Label()
        self._icon.setPixmap(self._sign.pixmap(ICON_SIZE))
        self.label = Label(role="alert", wrap=True) if stacked else ShortenedLabel(role="alert")
        self.dangers = Label(role="alert-note", wrap=True)  # no newer alert may hide these
        self.dangers.setStyleSheet("font-weight: 700")
        self._details = Label(role="alert-note", wrap=stacked)
        self.right_button = button(theme, "Right", "", partial(self.answer, is_right=True))
        self.wrong_button = button(theme, "Wrong", "", partial(self.answer, is_right=False))
        self.right_button.setToolTip("It was this sound. The app learns from your answer.")
        self.wrong_button.setToolTip("It was something else. The app learns from your answer.")
        self.snooze_button = button(theme, f"Snooze {SNOOZE_MINUTES} min", "", live.snooze_latest)
        self.dismiss_button = button(theme, "Dismiss", "", live.dismiss)
        self._buttons = (self.right_button, self.wrong_button, self.snooze_button, self.dismiss_button)
        headline = row(self._icon, self.label, grow=self.label, spacing=12)
        if stacked:
            layout = column(headline, self._details, self.dangers, row(STRETCH, *self._buttons), spacing=4)
        else:
            # In a narrow window the details give way, and not the alert's name.
            self._details.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._details.setIndent(12)
            layout = column(
                row(headline, self._details, *self._buttons, grow=self._details), self.dangers, spacing=2
            )
        layout.setContentsMargins(14, 8, 10, 8)
        self.setLayout(layout)
        self.setProperty("role", "banner")
        self.setAccessibleName("Alert")
        live.alerts_changed.connect(self._refresh)
        self.hide()

    def scale_to(self, points: int) -> None:
        self.label.setStyleSheet(f"font-size: {points}pt")
        self.dangers.setStyleSheet(
            f"font-weight: 700; font-size: {max(small_size(points), points * 2 // 3)}pt"
        )
        for widget in (self._details, *self._buttons):
            widget.setStyleSheet(f"font-size: {small_size(points)}pt")
        self._icon.setPixmap(self._sign.pixmap(points * 3 // 2))

    def answer(self, *, is_right: bool) -> None:
        """To the newest alert. The first answer asks for consent."""
        live = self._live
        if not live.alerts or (sound := live.sound_behind(live.alerts[-1])) is None:
            return
        learn = partial(live.answer, live.alerts[-1], sound, is_right=is_right)

        def consent() -> None:
            live.change_settings(keep_answers=True)
            learn()

        if live.settings.keep_answers:
            learn()
        else:
            ask(self.window(), "Learn from your answers", CONSENT, {"Keep and learn": consent})

    def _refresh(self) -> None:
        if self._live.alerts:
            latest, *earlier = reversed(self._live.alerts)
            dangers = [line for line in earlier if line.alert and line.alert.is_urgent]
            others = [line for line in earlier if line not in dangers][:EARLIER_ALERTS_SHOWN]
            self.label.setText(latest.text)
            self.dangers.say(_as_earlier(dangers))
            self._details.setText(f"At {latest.time:%H:%M}\n{_as_earlier(others)}".strip())
            for answer in (self.right_button, self.wrong_button):
                answer.setVisible(self._live.sound_behind(latest) is not None)
        self.setVisible(bool(self._live.alerts))


def _as_earlier(alerts: Sequence[Line]) -> str:
    listed = "; ".join(f"{alert.text} at {alert.time:%H:%M}" for alert in alerts)
    return listed and f"Earlier: {listed}"
