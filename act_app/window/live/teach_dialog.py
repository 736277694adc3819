"""The dialog that teaches a sound, from a name and a few recordings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QFrame, QLineEdit, QScrollArea, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.live.questions import ask
from act_app.window.live.take_card import TakeCard
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, announce, button, column, frame, row
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import CaptionerError
from act_core.live.alerts.takes import next_take, read_take, without_speech
from act_core.live.alerts.taught import MAX_NAME_LENGTH, MIN_TAKES, TaughtSound, find_taught, teach
from act_core.text import count_of

MAX_TAKES = 12  # with room for the footsteps and doors on the way to the sound
INSTRUCTIONS = (
    f"Put the microphone where it will stay, and press Record. There is no hurry: make the sound {MIN_TAKES} "
    "to 5 times, a few seconds apart. Then remove any picture that is unlike the others, such as of your "
    "footsteps. The recordings are saved on this computer."
)
WAITING = "Waiting for the sound."


class _Position(NamedTuple):
    ring: RingBuffer
    time_s: float


class TeachDialog(QDialog):
    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live = live
        self._theme = theme
        self.takes: list[Samples] = []
        self.cards: list[TakeCard] = []
        self._waiting_since: _Position | None = None  # while it waits for a sound
        self._existing: TaughtSound | None = None  # the sound that already has this name
        self._message = "No recordings yet."
        self._checks = Task(self)

        self.name = QLineEdit(
            placeholderText="The sound's name, such as Front door", maxLength=MAX_NAME_LENGTH
        )
        self.name.setAccessibleName("The sound's name")
        self.message = Label(role="title", wrap=True)
        self.refusals = Label(role="warning", wrap=True)
        self._strip = QScrollArea(widgetResizable=True)
        self._strip.setMinimumHeight(180)
        self._strip.setFrameShape(QFrame.Shape.NoFrame)
        self._strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.record_button = button(theme, "Record", "", self._toggle_recording)
        self._files_button = button(theme, "Add files…", "", self._ask_for_files)
        self.save_button = button(theme, "Save", "", self._ask_to_save, "primary")
        cancel_button = button(theme, "Cancel", "", self.reject)
        buttons = row(self.record_button, self._files_button, STRETCH, cancel_button, self.save_button)
        parts = (Label(INSTRUCTIONS, wrap=True), self.name, self.message, self.refusals, self._strip, buttons)
        self.setLayout(column(*parts, grow=self._strip, spacing=10, margin=20))
        self.setWindowTitle("Teach a sound")
        self.setMinimumWidth(700)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.name.textChanged.connect(self._look_up_name)
        self._checks.failed.connect(self._show_refusal)
        self.finished.connect(self._checks.close)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._look_for_take)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        live.start()
        self._refresh()
        self.open()

    def add_files(self, paths: list[str]) -> None:
        self.refusals.clear()
        for path in paths[: MAX_TAKES - len(self.takes)]:
            self._add_when_checked(partial(read_take, path))

    def _ask_for_files(self) -> None:
        dialog = QFileDialog(self, "Recordings of the sound, one in each file")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(self.add_files)
        dialog.open()

    def _look_up_name(self, name: str) -> None:
        self._existing = find_taught(name)

    def _toggle_recording(self) -> None:
        ring = self._live.status.ring
        self._waiting_since = _Position(ring, ring.now_s) if ring and not self._waiting_since else None
        self.refusals.clear()
        self._show_count()

    def _look_for_take(self) -> None:
        if self._waiting_since is None:
            return
        ring, since_s = self._waiting_since
        if ring is not self._live.status.ring:
            self._waiting_since = None
            self._show_message("Recording stopped, because the microphone did.")
        elif found := next_take(ring, since_s):
            take, end_s = found
            self._waiting_since = _Position(ring, end_s)
            self._add_when_checked(partial(without_speech, take))

    def _add_when_checked(self, checked_take: Callable[[], Samples]) -> None:
        self._checks.start(lambda _: checked_take(), then=self._add_take)

    def _add_take(self, take: Samples) -> None:
        self.takes.append(take)
        if len(self.takes) >= MAX_TAKES:
            self._waiting_since = None
        self._show_takes()

    def _remove_take(self, index: int) -> None:
        del self.takes[index]
        self.name.setFocus()
        self._show_takes()

    def _show_takes(self) -> None:
        self.cards = [
            TakeCard(take, f"recording {index + 1}", self._theme, partial(self._remove_take, index))
            for index, take in enumerate(self.takes)
        ]
        if old_strip := self._strip.takeWidget():
            old_strip.deleteLater()  # not at once, since one of its buttons may have called this
        self._strip.setWidget(frame(column(row(*self.cards, STRETCH), STRETCH)))
        self._show_count()

    def _show_refusal(self, cause: str) -> None:
        """The latest few stay, since the user may be away at the door."""
        message = f"Not kept: {cause}"
        earlier = [line for line in self.refusals.text().splitlines() if line != message]
        self.refusals.setText("\n".join([*earlier[-2:], message]))
        announce(self, message)

    def _refresh(self) -> None:
        status = self._live.status
        if status.ring or self.takes:
            self.message.setText(self._message)
        else:
            self.message.setText(status.problem.message if status.problem else self._live.headline)
        needed = 1 if self._existing else MIN_TAKES
        has_room = len(self.takes) < MAX_TAKES
        self.refusals.setVisible(bool(self.refusals.text()))
        self.record_button.setText("Stop" if self._waiting_since else "Record")
        self.record_button.setEnabled(status.ring is not None and has_room)
        self._files_button.setEnabled(has_room)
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
        self._show_message(f"{message} {WAITING}" if self._waiting_since else message)
        self._refresh()

    def _show_message(self, message: str) -> None:
        self._message = message
        announce(self, message)
