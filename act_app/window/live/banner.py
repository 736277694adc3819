"""The banner that shows alerts until they are dismissed. It never flashes or moves."""

from PySide6.QtWidgets import QFrame

from act_app.window.live.controller import SNOOZE_MINUTES, LiveController
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, row

EARLIER_ALERTS_SHOWN = 2


class Banner(QFrame):
    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__()
        self._live = live
        icon = Label()
        icon.setPixmap(theme.icon("alert", "#000000", large=True).pixmap(32, 32))
        self.label = ShortenedLabel(role="alert")
        self._details = Label(role="alert-note")
        self.snooze_button = button(theme, f"Snooze {SNOOZE_MINUTES} min", "", live.snooze_latest)
        self.dismiss_button = button(theme, "Dismiss", "", live.dismiss)
        layout = row(
            icon,
            self.label,
            self._details,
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
        self.setVisible(bool(self._live.alerts))
        if not self._live.alerts:
            return
        latest, *earlier = reversed(self._live.alerts)
        details = [f"At {latest.time:%H:%M}"]
        details += [f"{alert.text}, at {alert.time:%H:%M}" for alert in earlier[:EARLIER_ALERTS_SHOWN]]
        self.label.setText(latest.text)
        self._details.setText("\n".join(details))
