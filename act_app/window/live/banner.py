"""Alerts, each of which stays until it is dismissed. Nothing here flashes or moves."""

from PySide6.QtWidgets import QFrame

from act_app.window.live.controller import SNOOZE_MINUTES, LiveController
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, row

EARLIER_SHOWN = 2


class Banner(QFrame):
    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__()
        self._live = live
        self.label, self._earlier, sign = ShortenedLabel(role="alert"), Label(role="alert-note"), Label()
        sign.setPixmap(theme.icon("alert", "#000000", large=True).pixmap(32, 32))
        self.snooze_button = button(theme, f"Snooze {SNOOZE_MINUTES} min", "", live.snooze_latest)
        self.dismiss_button = button(theme, "Dismiss", "", live.dismiss)
        layout = row(
            sign,
            self.label,
            self._earlier,
            self.snooze_button,
            self.dismiss_button,
            grow=self.label,
            spacing=12,
        )
        layout.setContentsMargins(14, 8, 10, 8)
        self.setLayout(layout)
        self.setProperty("role", "banner")
        self.setAccessibleName("Alert")
        live.alerts_changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        alerts = self._live.alerts
        self.setVisible(bool(alerts))
        if alerts:
            self.label.setText(alerts[-1].text)
            earlier = (
                f"{one.text}, at {one.time:%H:%M}" for one in reversed(alerts[-1 - EARLIER_SHOWN : -1])
            )
            self._earlier.setText("\n".join([f"At {alerts[-1].time:%H:%M}", *earlier]))
