"""The dialog that teaches a sound, from a name and a few recordings."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.live.questions import ask
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, announce, button, column, row
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import CaptionerError
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.taught import (
    MAX_NAME_LENGTH,
    MIN_TAKES,
    TaughtSound,
    find_taught,
    teach,
    trim_take,
)
from act_core.text import count_of

TAKE_S = 5
MAX_TAKES = 5
INSTRUCTIONS = (
    f"Put the microphone where it will stay. Press Record, and make the sound within {TAKE_S} seconds. "
    f"Do that {MIN_TAKES} to {MAX_TAKES} times. The recordings are saved on this computer."
)


class _TakeStart(NamedTuple):
    ring: RingBuffer
    time_s: float


class TeachDialog(QDialog):
    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live = live
        self.takes: list[Samples] = []
        self._take_start: _TakeStart | None = None  # while one is being recorded
        self._existing: TaughtSound | None = None  # the sound that already has this name
        self._message = "No recordings yet."

        self.name = QLineEdit(
            placeholderText="The sound's name, such as Front door", maxLength=MAX_NAME_LENGTH
        )
        self.name.setAccessibleName("The sound's name")
        self._message_label = Label(role="title", wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Recording")
        self.record_button = button(theme, "Record", "", self._start_take)
        self._discard_button = button(theme, "Discard the last", "", self._discard_take)
        self.save_button = button(theme, "Save", "", self._ask_to_save, "primary")
        cancel_button = button(theme, "Cancel", "", self.reject)
        buttons = row(self.record_button, self._discard_button, STRETCH, cancel_button, self.save_button)
        instructions = Label(INSTRUCTIONS, wrap=True)
        self.setLayout(
            column(instructions, self.name, self._message_label, self._bar, buttons, spacing=14, margin=20)
        )
        self.setWindowTitle("Teach a sound")
        self.setMinimumWidth(520)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.name.textChanged.connect(self._look_up_name)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow_take)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        live.start()
        self._refresh()
        self.open()

    def _look_up_name(self, name: str) -> None:
        self._existing = find_taught(name)

    def _start_take(self) -> None:
        if ring := self._live.status.ring:
            self._take_start = _TakeStart(ring, ring.now_s)
            self._show_message("Recording. Make the sound now.")

    def _discard_take(self) -> None:
        del self.takes[-1:]
        self._show_count()

    def _follow_take(self) -> None:
        if self._take_start is None:
            return
        ring, start_s = self._take_start
        if ring is not self._live.status.ring:
            self._take_start = None
            self._show_message("That recording was lost, because the microphone stopped.")
        elif ring.now_s >= start_s + TAKE_S:
            self._take_start = None
            self._add_take(ring.wave(start_s, start_s + TAKE_S, RATE_HZ))

    def _add_take(self, wave: Samples) -> None:
        try:
            self.takes.append(trim_take(wave))
        except CaptionerError as error:
            self._show_message(f"That recording was not kept: {error}.")
        else:
            self._show_count()

    def _refresh(self) -> None:
        status = self._live.status
        start = self._take_start
        self._bar.setValue(round(100 * (start.ring.now_s - start.time_s) / TAKE_S) if start else 0)
        if status.ring:
            self._message_label.setText(self._message)
        else:
            self._message_label.setText(status.problem.message if status.problem else self._live.headline)
        needed = 1 if self._existing else MIN_TAKES
        self.record_button.setEnabled(status.ring is not None and len(self.takes) < MAX_TAKES)
        self._discard_button.setEnabled(bool(self.takes))
        self.save_button.setEnabled(len(self.takes) >= needed and bool(self.name.text().strip()))

    def _ask_to_save(self) -> None:
        """With too few recordings to replace a sound's own, they can only be added."""
        if self._existing and len(self.takes) >= MIN_TAKES:
            earlier = count_of(len(self._existing.takes()), "recording")
            question = f"“{self._existing.name}” already has {earlier}. Add the new ones, or replace the old?"
            answers = {"Add": partial(self._save), "Replace": partial(self._save, replace=True)}
            ask(self, self.windowTitle(), question, answers)
        else:
            self._save()

    def _save(self, *, replace: bool = False) -> None:
        try:
            sound = teach(self.name.text(), self.takes, replace=replace)
        except CaptionerError as error:
            self._show_message(str(error))
            return
        if sound.key in self._live.alert_settings.sensitivities:
            self._live.reload_taught_sounds()
        else:
            self._live.set_alert(sound.key, "normal")
        self.accept()

    def _show_count(self) -> None:
        message = f"{count_of(len(self.takes), 'recording')}."
        if MIN_TAKES <= len(self.takes) < MAX_TAKES:
            message += " Save now, or record more."
        self._show_message(message)

    def _show_message(self, message: str) -> None:
        self._message = message
        announce(self, message)
