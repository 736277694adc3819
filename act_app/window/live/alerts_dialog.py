"""What to be alerted to, how readily, and what is snoozed. Changes apply at once."""

import time
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFrame, QGridLayout, QLineEdit, QScrollArea, QWidget

from act_app.window.live.controller import SNOOZE_MINUTES, LiveController
from act_app.window.live.teach_dialog import TeachDialog
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, check_box, column, frame, row
from act_core.errors import CaptionerError
from act_core.live.alerts.kinds import KINDS, NO_SAFETY_DEVICE, SENSITIVITIES, UNTESTED
from act_core.live.alerts.taught import forget, taught_sounds
from act_core.live.alerts.settings import TAUGHT, WORD
from act_core.text import one_line


class AlertsDialog(QDialog):
    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live, self._theme = live, theme
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.word = QLineEdit(placeholderText="A word, or your name")
        self.word.setAccessibleName(self.word.placeholderText())
        self.word.returnPressed.connect(self._add_word)
        self._tools = [
            button(theme, "Add the word", "", self._add_word),
            button(theme, "Teach it a sound…", "", self.teach),
            button(theme, "Close", "", self.accept),
        ]
        for tool in self._tools:
            tool.setAutoDefault(False)
        warning = Label(
            f"{NO_SAFETY_DEVICE} Do not rely on it alone for a fire alarm or a baby.", "problem", wrap=True
        )
        adding = row(self.word, *self._tools[:2], self._tools[2], grow=self.word)
        self.setLayout(column(warning, self._list, adding, grow=self._list, spacing=12, margin=18))
        self.setWindowTitle("Alerts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill()
        self.resize(780, 560)
        self.open()

    def teach(self) -> TeachDialog:
        dialog = TeachDialog(self._live, self._theme, self)
        dialog.accepted.connect(self._fill)
        return dialog

    def _fill(self) -> None:
        settings, (taught, problems) = self._live.settings, taught_sounds()
        needs = "" if settings.speech_model else "Needs spoken words to be on"
        rows = [(key, kind.name, kind.test_result) for key, kind in KINDS.items()]
        rows += [(TAUGHT + sound.name, sound.name, f"{UNTESTED}: you taught it") for sound in taught]
        rows += [
            (key, f"“{key.removeprefix(WORD)}”", needs) for key in settings.alerts if key.startswith(WORD)
        ]
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        for place, heading in enumerate(("Alert me to", "Sensitivity", "In our tests, at normal")):
            grid.addWidget(Label(heading, "heading"), 0, place)
        self.rows = {key: self._row(key, name, note) for key, name, note in rows}
        for at, widgets in enumerate(self.rows.values(), start=1):
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, at, place)
        grid.setColumnStretch(2, 1)
        notes = (Label(problem, "warning", wrap=True) for problem in problems)
        if old := self._list.takeWidget():
            old.deleteLater()  # one of its buttons may be why we are here
        self._list.setWidget(frame(column(grid, *notes, STRETCH)))
        order = [*(widget for widgets in self.rows.values() for widget in widgets), self.word, *self._tools]
        focusable = [widget for widget in order if not isinstance(widget, Label)]
        for earlier, later in pairwise(focusable):
            self.setTabOrder(earlier, later)

    def _row(self, key: str, name: str, note: str) -> list[QWidget]:
        chosen = self._live.settings.alerts.get(key)
        wanted, sensitivity = check_box(name.replace("&", "&&"), bool(chosen)), QComboBox()
        sensitivity.addItems([how.capitalize() for how in SENSITIVITIES])
        sensitivity.setCurrentIndex(SENSITIVITIES.index(chosen or "normal"))
        sensitivity.setAccessibleName(f"Sensitivity to {name}")
        snooze = button(self._theme, f"Snooze {name}", "", lambda: toggle_snooze())
        snooze.setAutoDefault(False)

        def show_snooze() -> None:
            until = self._live.snoozed_until.get(key, 0)
            asleep = until > time.time()
            snooze.setText(
                f"Snoozed until {time.strftime('%H:%M', time.localtime(until))}" if asleep else "Snooze"
            )
            snooze.setAccessibleName(f"{snooze.text()}: {name}")

        def toggle_snooze() -> None:
            self._live.snooze(
                key, 0 if self._live.snoozed_until.get(key, 0) > time.time() else SNOOZE_MINUTES
            )
            show_snooze()

        def choose() -> None:
            self._live.set_alert(
                key, SENSITIVITIES[sensitivity.currentIndex()] if wanted.isChecked() else None
            )

        wanted.toggled.connect(choose)
        sensitivity.currentIndexChanged.connect(choose)
        show_snooze()
        remove = button(self._theme, "Remove", "", partial(self._remove, key))
        remove.setAccessibleName(f"Remove {name}")
        remove.setAutoDefault(False)
        widgets: list[QWidget] = [wanted, sensitivity, Label(note, "muted"), snooze]
        return widgets if key in KINDS else [*widgets, remove]

    def _add_word(self) -> None:
        if any(map(str.isalnum, word := one_line(self.word.text()))):
            self._live.set_alert(WORD + word, "normal")
            self.word.clear()
            self._fill()

    def _remove(self, key: str) -> None:
        self._live.set_alert(key, None)
        if key.startswith(TAUGHT):
            try:
                forget(key.removeprefix(TAUGHT))
            except CaptionerError as error:
                self._live.noticed.emit(str(error))
            self._live.recall()
        self.word.setFocus()
        self._fill()
