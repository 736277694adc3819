"""The transcript editor's window: the text, playback, speakers, and storing the corrections."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QElapsedTimer, QPoint, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QInputDialog, QMenu, QPushButton, QWidget

from act_app.window.inspector.autosave import Autosave
from act_app.window.inspector.player import Player
from act_app.window.sounds.editor import LibraryEditor
from act_app.window.theme import Theme
from act_app.window.transcript.document import TranscriptDocument, speaker_of
from act_app.window.transcript.find_bar import FindBar
from act_app.window.transcript.view import TranscriptView
from act_app.window.widgets import STRETCH, Label, button, column, frame, row
from act_core.formats.times import clock
from act_core.library.record import Record, UserEdits
from act_core.library.transcript_edits import TranscriptEdits
from act_core.text import one_line
from act_core.timeline import Timeline

BACK_S = 3
TYPING_MS = 4_000  # for this long after the cursor moves, playback does not scroll the text
NUMBERED_SPEAKERS = 9  # that have a shortcut
HINT = (
    "Enter splits a line, and Backspace at its start joins it to the one above. Double-click a word to go to "
    "it in the recording. Click beside a line to say who speaks. Your corrections are saved as you type."
)


class TranscriptEditor(QDialog):
    """It covers the main window, whose single-key shortcuts must not act meanwhile."""

    def __init__(
        self,
        parent: QWidget,
        record: Record,
        from_model: Timeline,
        library: LibraryEditor,
        player: Player,
        theme: Theme,
    ) -> None:
        super().__init__(parent)
        self._record = record
        self._from_model = from_model
        self._library = library
        self._player = player
        self._theme = theme
        self._edits = record.edits.transcript or TranscriptEdits()
        self._stored = list(self._edits.applied_to(from_model.speech, from_model.words))
        self._opened_with = self._stored
        self._autosave = Autosave(self, self.save)
        self._since_typing = QElapsedTimer()
        self.transcript = TranscriptDocument(self._stored, from_model.words)
        self.view = TranscriptView(self.transcript, theme)
        self.find_bar = FindBar(self.view, theme)
        self._time = Label(role="muted")
        self.notice = Label(role="warning", wrap=True)
        self.notice.hide()
        self._lay_out()

        self.transcript.contentsChanged.connect(self._autosave.schedule)
        self.view.cursorPositionChanged.connect(self._since_typing.start)
        self.view.seek_requested.connect(player.seek)
        self.view.speaker_clicked.connect(self.ask_for_speaker)
        player.moved.connect(self._follow)
        self.setWindowTitle(f"Transcript of {record.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setGeometry(parent.window().geometry())
        self.open()
        self.view.setFocus()
        self._follow(player.position_s)

    def _lay_out(self) -> None:
        self._speaker_button = self._command("Speaker…", "account-outline", self.ask_for_speaker, "F2")
        tools = row(
            self._command("Play or pause", "play-pause", self._player.toggle, "F5", "Ctrl+Space"),
            self._command(f"Back {BACK_S} s", "rewind", self.play_back, "F4"),
            self._command("Play from cursor", "cursor-text", self._play_from_cursor, "F6"),
            self._time,
            STRETCH,
            self._command("Next doubt", "help-circle-outline", self._go_to_doubt, "F7"),
            self._speaker_button,
            button(self._theme, "Undo", "undo", self.view.undo, "flat"),
            button(self._theme, "Redo", "redo", self.view.redo, "flat"),
            button(self._theme, "Done", "", self.accept, "primary"),
        )
        self._on_key("Ctrl+F", self.find_bar.begin)
        self._on_key("F3", partial(self.find_bar.step, 1))
        self._on_key("Shift+F3", partial(self.find_bar.step, -1))
        for index in range(NUMBERED_SPEAKERS):
            self._on_key(f"Ctrl+{index + 1}", partial(self._assign_by_index, index))
        text = frame(column(self.view, margin=6), "card")
        hint = Label(HINT, "muted", wrap=True)
        self.setLayout(column(tools, self.find_bar, text, self.notice, hint, grow=text, margin=12))
        for one in self.findChildren(QPushButton):
            one.setAutoDefault(False)  # or Enter in the find box would press one

    def save(self) -> None:
        lines = [line for line in self.transcript.lines() if line.text]
        if lines == self._stored:
            return
        self._stored = lines
        # Always from the edits that it opened with, so that what is undone leaves no trace.
        edits = self._edits.revised(self._from_model.speech, self._from_model.words, lines)

        def revise(record: Record) -> UserEdits:
            return replace(record.edits, transcript=None if edits == TranscriptEdits() else edits)

        opened_with = set(self._opened_with)
        typed = " ".join(line.text for line in lines if line not in opened_with)
        self._library.edit(
            [self._record.id], revise, text=f"{self._record.name}: {typed}", session=self._autosave.session
        )

    def show_notice(self, text: str) -> None:
        """Such as why it cannot play or save. The main window's notices are hidden behind it."""
        self.notice.say(text, "warning")

    def play_back(self) -> None:
        self._play_from(max(0, self._player.position_s - BACK_S))

    def ask_for_speaker(self, place: QPoint | None = None) -> QMenu:
        """Offer to give the selected lines to a speaker, or to rename or merge the current line's."""
        current = speaker_of(self.view.textCursor().block())
        speakers = self.transcript.speakers()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for number, speaker in enumerate(speakers, start=1):
            key = f"\tCtrl+{number}" if number <= NUMBERED_SPEAKERS else ""
            action = menu.addAction(f"Said by {_menu_text(speaker)}{key}", partial(self.assign, speaker))
            action.setCheckable(True)
            action.setChecked(speaker == current)
        menu.addAction("Said by Someone &Else…", partial(self._ask_for_name, "", self.assign))
        if current:
            menu.addSeparator()
            rename = partial(self.transcript.rename, current)
            menu.addAction(f"&Name {_menu_text(current)}…", partial(self._ask_for_name, current, rename))
            others = menu.addMenu(f"&Merge {_menu_text(current)} Into")
            others.setEnabled(len(speakers) > 1)
            for speaker in speakers:
                if speaker != current:
                    others.addAction(_menu_text(speaker), partial(rename, speaker))
        menu.popup(place or self._speaker_button.mapToGlobal(self._speaker_button.rect().bottomLeft()))
        return menu

    def assign(self, speaker: str) -> None:
        self.transcript.assign(self.view.selected_blocks(), speaker)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()
        super().hideEvent(event)

    def _assign_by_index(self, index: int) -> None:
        for speaker in self.transcript.speakers()[index : index + 1]:
            self.assign(speaker)

    def _ask_for_name(self, name: str, then: Callable[[str], object]) -> None:
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Speaker")
        dialog.setLabelText("Name")
        dialog.setTextValue(name)
        dialog.textValueSelected.connect(lambda text: one_line(text) and then(one_line(text)))
        dialog.open()

    def _play_from(self, time_s: float) -> None:
        self._player.seek(time_s)
        if not self._player.task.busy:
            self._player.toggle()

    def _play_from_cursor(self) -> None:
        self.view.seek_to_cursor()
        self._play_from(self._player.position_s)

    def _go_to_doubt(self) -> None:
        self.view.setFocus()
        if self.view.go_to_next_doubt():
            self.view.seek_to_cursor()
        else:
            self.find_bar.count.setText("No more doubtful words")

    def _follow(self, time_s: float) -> None:
        self._time.setText(clock(time_s, decimals=1))
        is_typing = self._since_typing.isValid() and not self._since_typing.hasExpired(TYPING_MS)
        self.view.follow(time_s, scroll=not is_typing)

    def _command(self, text: str, icon: str, action: Callable[[], object], *keys: str) -> QPushButton:
        for key in keys:
            self._on_key(key, action)
        return button(self._theme, f"{text}  {keys[0]}", icon, action)

    def _on_key(self, key: str, action: Callable[[], object]) -> None:
        QShortcut(QKeySequence(key), self).activated.connect(action)


def _menu_text(name: str) -> str:
    return name.replace("&", "&&")
