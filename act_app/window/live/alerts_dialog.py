"""The dialog that turns alerts on and off, sets their sensitivity and snoozes them. Changes apply at once."""

from datetime import datetime
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QFrame,
    QGridLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)

from act_app.window.fitting import resize_within_screen
from act_app.window.live.controller import LiveController
from act_app.window.live.questions import ask
from act_app.window.live.teach_dialog import TeachDialog
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, check_box, column, frame, row
from act_core.errors import CaptionerError
from act_core.live.alerts.answers import count_answers, forget_answers
from act_core.live.alerts.keys import BUILTIN_KEYS, CO_ALARM, SMOKE_ALARM, AlertKey, Trigger
from act_core.live.alerts.spelling import plain_words
from act_core.live.alerts.taught import forget, taught_sounds
from act_core.live.alerts.track_record import result_of
from act_core.ontology import audioset
from act_core.tagging.alert_kinds import NO_SAFETY_DEVICE, SENSITIVITIES, UNTESTED
from act_core.text import count_of, one_line

HEADINGS = ("Alert me to", "Sensitivity", "In our tests, at normal sensitivity")


class AlertRow:
    """The controls of one alert."""

    def __init__(self, key: AlertKey, note: str, live: LiveController, theme: Theme) -> None:
        self._key = key
        self._live = live
        name = key.display_name
        sensitivity = live.alert_settings.sensitivities.get(key)
        self.check_box = check_box(name.replace("&", "&&"), sensitivity is not None)
        self.sensitivity = QComboBox()
        self.sensitivity.addItems([level.capitalize() for level in SENSITIVITIES])
        self.sensitivity.setCurrentIndex(SENSITIVITIES.index(sensitivity or "normal"))
        self.sensitivity.setAccessibleName(f"Sensitivity to {name}")
        self.snooze_button = button(theme, "Snooze", "", self._toggle_snooze)
        self.widgets: list[QWidget] = [
            self.check_box,
            self.sensitivity,
            Label(note, "muted"),
            self.snooze_button,
        ]
        self.check_box.toggled.connect(lambda: self._apply())
        self.sensitivity.currentIndexChanged.connect(lambda: self._apply())
        for control in (self.sensitivity, self.snooze_button):
            control.setEnabled(self.check_box.isChecked())
            self.check_box.toggled.connect(control.setEnabled)
        self._show_snooze()

    def follow(self, leader: "AlertRow") -> None:
        """Keep this alert on while the other is."""

        def match(is_on: bool) -> None:
            self.check_box.setEnabled(not is_on)
            self.check_box.setChecked(is_on or self.check_box.isChecked())

        leader.check_box.toggled.connect(match)
        match(leader.check_box.isChecked())

    def _apply(self) -> None:
        sensitivity = SENSITIVITIES[self.sensitivity.currentIndex()]
        self._live.set_alert(self._key, sensitivity if self.check_box.isChecked() else None)

    def _toggle_snooze(self) -> None:
        if self._live.alert_settings.is_snoozed(self._key):
            self._live.end_snooze(self._key)
        else:
            self._live.snooze(self._key)
        self._show_snooze()

    def _show_snooze(self) -> None:
        settings = self._live.alert_settings
        text = "Snooze"
        if settings.is_snoozed(self._key):
            text = f"Snoozed until {datetime.fromtimestamp(settings.snoozed_until[self._key]):%H:%M}"
        self.snooze_button.setText(text)
        self.snooze_button.setAccessibleName(f"{text}: {self._key.display_name}")


class AlertsDialog(QDialog):
    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live = live
        self._theme = theme
        self.rows: dict[AlertKey, AlertRow] = {}
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.word = QLineEdit(placeholderText="A word to alert you to, such as your name")
        self.word.setAccessibleName(self.word.placeholderText())
        self.word.returnPressed.connect(self._add_word)
        self.sound = QLineEdit(placeholderText="Another sound to alert you to, such as Cat or Thunder")
        self.sound.setAccessibleName(self.sound.placeholderText())
        self.sound.setCompleter(_class_completer(self))
        self.sound.returnPressed.connect(self._add_class)
        self.forget_answers_button = button(theme, "Forget my answers…", "", self._ask_to_forget_answers)
        self.forget_answers_button.setEnabled(count_answers() > 0)
        adding: list[QWidget] = [
            self.sound,
            button(theme, "Add sound", "", self._add_class),
            self.word,
            button(theme, "Add word", "", self._add_word),
        ]
        teach_button = button(theme, "Teach a sound…", "", self.teach)
        close_button = button(theme, "Close", "", self.accept)
        self._bottom_widgets = [*adding, teach_button, self.forget_answers_button, close_button]
        self.unknown_sound = Label(role="warning", wrap=True)
        self.unknown_sound.hide()
        warning = Label(
            f"{NO_SAFETY_DEVICE} Do not rely on it alone for a fire alarm or a baby.", "problem", wrap=True
        )
        bottom = column(
            self.unknown_sound,
            row(*adding),
            row(teach_button, self.forget_answers_button, STRETCH, close_button),
        )
        self.setLayout(column(warning, self._list, bottom, grow=self._list, spacing=12, margin=18))
        self.setWindowTitle("Alerts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._rebuild_list()
        resize_within_screen(self, 900, 680)
        self.open()

    def teach(self) -> TeachDialog:
        dialog = TeachDialog(self._live, self._theme, self)
        dialog.accepted.connect(self._rebuild_list)
        return dialog

    def _keys_of(self, trigger: Trigger) -> list[AlertKey]:
        return [key for key in self._live.alert_settings.sensitivities if key.trigger is trigger]

    def _rebuild_list(self) -> None:
        taught, problems = taught_sounds()
        word_note = "" if self._live.settings.speech_model else "Turn on spoken words to use this"
        notes = {key: result_of(key.name) for key in BUILTIN_KEYS}
        notes |= {sound.key: f"{UNTESTED}: taught by you" for sound in taught}
        notes |= dict.fromkeys(self._keys_of(Trigger.CLASS), f"{UNTESTED}: added by you")
        notes |= dict.fromkeys(self._keys_of(Trigger.WORD), word_note)
        self.rows = {key: self._make_row(key, note) for key, note in notes.items()}
        self.rows[CO_ALARM].follow(self.rows[SMOKE_ALARM])

        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(2, 1)
        headings: list[QWidget] = [Label(heading, "heading") for heading in HEADINGS]
        table = [headings, *(alert_row.widgets for alert_row in self.rows.values())]
        for row_index, widgets in enumerate(table):
            for column_index, widget in enumerate(widgets):
                grid.addWidget(widget, row_index, column_index)
        warnings = [Label(problem, "warning", wrap=True) for problem in problems]
        if old_list := self._list.takeWidget():
            old_list.deleteLater()  # not at once, since one of its buttons may have called this
        self._list.setWidget(frame(column(grid, *warnings, STRETCH)))

        in_order = [widget for widgets in (*table, self._bottom_widgets) for widget in widgets]
        for earlier, later in pairwise(widget for widget in in_order if not isinstance(widget, Label)):
            self.setTabOrder(earlier, later)
        for push_button in self.findChildren(QPushButton):
            push_button.setAutoDefault(False)  # Enter adds the word, and must press nothing else

    def _make_row(self, key: AlertKey, note: str) -> AlertRow:
        alert_row = AlertRow(key, note, self._live, self._theme)
        if key.trigger is not Trigger.BUILTIN_SOUND:
            action = self._ask_to_forget if key.trigger is Trigger.TAUGHT_SOUND else self._remove
            remove_button = button(self._theme, "Remove", "", partial(action, key))
            remove_button.setAccessibleName(f"Remove {key.display_name}")
            alert_row.widgets.append(remove_button)
        return alert_row

    def _add_word(self) -> None:
        word = one_line(self.word.text())
        if not plain_words(word):
            return
        if all(plain_words(key.name) != plain_words(word) for key in self._keys_of(Trigger.WORD)):
            self._live.set_alert(AlertKey.word(word), "normal")
        self.word.clear()
        self._show_added()

    def _add_class(self) -> None:
        name = one_line(self.sound.text())
        found = audioset().find(name)
        self.unknown_sound.setText(
            f"The model has no sound called “{name}”. Choose from the list, or teach it."
        )
        self.unknown_sound.setVisible(bool(name) and not found)
        if not found:
            return
        if (key := AlertKey.of_class(found.mid)) not in self._keys_of(Trigger.CLASS):
            self._live.set_alert(key, "normal")
            self._live.reload_taught_sounds()  # which warns if no installed tagger knows it
        QTimer.singleShot(0, self.sound, self.sound.clear)  # after the completer has filled it in
        self._show_added()

    def _show_added(self) -> None:
        self._rebuild_list()
        QTimer.singleShot(0, self, self._scroll_to_end)  # once the new list has been laid out

    def _scroll_to_end(self) -> None:
        scroll_bar = self._list.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.maximum())

    def _ask_to_forget_answers(self) -> None:
        question = f"Delete the {count_of(count_answers(), 'recording')} that you answered right or wrong?"
        ask(self, "Forget my answers", question, {"Delete": self._forget_answers})

    def _forget_answers(self) -> None:
        try:
            forget_answers()
        except CaptionerError as error:
            self._live.noticed.emit(str(error))
        self._live.reload_taught_sounds()
        self.forget_answers_button.setEnabled(count_answers() > 0)

    def _ask_to_forget(self, key: AlertKey) -> None:
        question = f"Delete “{key.name}” and your recordings of it?"
        ask(self, "Remove a taught sound", question, {"Delete": partial(self._forget, key)})

    def _forget(self, key: AlertKey) -> None:
        try:
            forget(key.name)
        except CaptionerError as error:
            self._live.noticed.emit(str(error))
        self._live.reload_taught_sounds()
        self._remove(key)

    def _remove(self, key: AlertKey) -> None:
        self._live.set_alert(key, None)
        self.word.setFocus()
        self._rebuild_list()


def _class_completer(parent: QWidget) -> QCompleter:
    completer = QCompleter(sorted(sound.label for sound in audioset()), parent)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    if popup := completer.popup():
        popup.setAccessibleName("Matching sounds")
    return completer
