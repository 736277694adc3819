"""The Sounds page: the library's table beside an inspector or, while it is empty, the welcome screen."""

import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QSplitter, QStackedWidget, QTextEdit

from act_app.window.dragging import as_files
from act_app.window.inspector.panel import Inspector
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.search_bar import SearchBar
from act_app.window.sounds.sidebar import Sidebar
from act_app.window.sounds.table import MAX_DRAGGED, SoundTable
from act_app.window.sounds.welcome import Welcome
from act_app.window.theme import Theme
from act_app.window.widgets import column, frame
from act_core.audio.files.discovery import AUDIO_EXTENSIONS
from act_core.library.edits import without_edits
from act_core.library.record import State

KEYBOARD_IDLE_S = 2  # a file that arrives sooner than this after a key press is not selected
SIDEBAR_WIDTH = 180
NARROW = 1_100  # in a narrower page, the sidebar is hidden until it is asked for


class SoundsPage(QStackedWidget):
    sound_selected = Signal()  # by the app, so the page should be shown

    def __init__(
        self,
        controller: LibraryController,
        theme: Theme,
        listen: Callable[[], None],
        download_model: Callable[[], None],
    ) -> None:
        super().__init__()
        self._controller = controller
        self._folder = ""  # where the last file dialog was
        self._last_key_at = -math.inf
        self.welcome = Welcome(
            theme,
            open_paths=self.open_paths,
            ask_for_files=self.ask_for_files,
            ask_for_folder=self.ask_for_folder,
            listen=listen,
            download_model=download_model,
        )
        self.search = SearchBar(controller, theme)
        self.table = SoundTable(controller, theme)
        self.inspector = Inspector(controller, theme)
        self._split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        self.sidebar = Sidebar(controller, theme)
        self._is_narrow: bool | None = None
        self._split.addWidget(self.sidebar)
        self._split.addWidget(frame(column(self.search, self.table, spacing=0, margin=4), "card"))
        self._split.addWidget(self.inspector)
        for index, stretch in enumerate((0, 1, 1)):
            self._split.setStretchFactor(index, stretch)
        self._split.setSizes([SIDEBAR_WIDTH, 610, 490])
        self.addWidget(self.welcome)
        self.addWidget(self._split)
        self.table.current_changed.connect(
            lambda sound: self.inspector.inspect(sound, audition=self.table.is_stepping)
        )
        self.table.stepped_sideways.connect(self.inspector.step_to_take)
        self.table.current_changed.connect(self._note_current)
        self.table.doubleClicked.connect(self.inspector.player.toggle)
        self.table.accepted.connect(self.accept)
        self.inspector.accepted.connect(self.accept)
        self.inspector.editing_finished.connect(self.table.setFocus)
        self.sidebar.finished.connect(self.table.setFocus)
        self.search.finished.connect(self.table.setFocus)
        for key_pressed in (
            self.table.key_pressed,
            self.search.box.textEdited,
            self.inspector.editing_finished,
        ):
            key_pressed.connect(self._note_key)
        controller.listed.connect(self._show_table_or_welcome)
        controller.listing.ranked.connect(lambda: self.table.select_row(0))
        controller.arrived.connect(self._show_arrival)
        controller.selection_requested.connect(self._select)
        self.setFocusProxy(self.table if controller.total else None)  # type: ignore[arg-type]
        self._show_table_or_welcome()
        self.table.select_row(0)

    def open_paths(self, paths: Sequence[str]) -> None:
        """Open files that the user has just chosen, and select the first unless an edit is being typed."""
        self._last_key_at = -math.inf
        if self._is_in_text_field() and not self.inspector.is_being_typed_in:
            self.table.setFocus()
        self._controller.open(paths)

    def toggle_sidebar(self) -> None:
        self.sidebar.setVisible(self.sidebar.isHidden())
        self._controller.remember(sidebar_shown=not self.sidebar.isHidden())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_narrow != (self.width() < NARROW):
            self._is_narrow = self.width() < NARROW
            self.sidebar.setVisible(self._controller.settings.sidebar_shown and not self._is_narrow)

    def ask_for_files(self) -> None:
        patterns = " ".join(f"*.{extension}" for extension in sorted(AUDIO_EXTENSIONS))
        paths, _ = QFileDialog.getOpenFileNames(
            self,
            "Open sounds",
            self._folder,
            f"Sounds and videos ({patterns} {patterns.upper()});;All files (*)",
            options=QFileDialog.Option.HideNameFilterDetails | QFileDialog.Option.ReadOnly,
        )
        if paths:
            self._folder = os.fspath(Path(paths[0]).parent)
            self.open_paths(paths)

    def ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of sounds", self._folder):
            self._folder = folder
            self.open_paths([folder])

    def accept(self) -> None:
        """Mark the selected sounds as reviewed, and go on to the next."""
        self.inspector.commit()
        sounds = self.table.selected()
        self._controller.editor.edit(sounds, self._controller.library.edits.revision(reviewed=True))
        if len(sounds) == 1:
            self.table.select_next()
        self.table.setFocus()

    def revert(self) -> None:
        self._finish_editing()
        self._controller.editor.edit(self.table.selected(), without_edits)

    def undo(self) -> None:
        self._finish_editing()
        self._controller.editor.undo()

    def redo(self) -> None:
        self._finish_editing()
        self._controller.editor.redo()

    def copy_captions(self) -> None:
        self.inspector.commit()
        records = self._controller.editor.records(self.table.selected())
        if captions := [record.caption for record in records if record.caption]:
            QApplication.clipboard().setText("\n".join(captions))

    def copy_files(self) -> None:
        """Put the selected files on the clipboard, for pasting into another app."""
        records = self._controller.library.records.each(self.table.selected()[:MAX_DRAGGED])
        QApplication.clipboard().setMimeData(as_files([record.path for record in records]))

    def caption_again(self) -> None:
        self._controller.caption(self.table.selected())

    def retry_failures(self) -> None:
        self._controller.caption(self._controller.library.ids("state:failed"), only=[State.FAILED])

    def find_similar(self) -> None:
        self._finish_editing()
        if record := self.inspector.record:
            self.search.examples.by_sound(record, self.inspector.plots.region)

    def remove_selected(self) -> None:
        self._finish_editing()
        self._controller.editor.remove(self.table.selected())

    def _finish_editing(self) -> None:
        self.inspector.commit()
        self.table.setFocus()

    def _note_current(self, sound: int | None) -> None:
        self._controller.listing.current = sound

    def _note_key(self) -> None:
        self._last_key_at = time.monotonic()

    def _show_arrival(self, sound: int) -> None:
        """Select a sound that was opened, unless the user's next keys are meant for another."""
        is_using_keys = time.monotonic() - self._last_key_at < KEYBOARD_IDLE_S
        if is_using_keys or self._is_editing():
            name = self._controller.library.records[sound].name
            self._controller.noticed.emit(f"Added {name} to the library.")
        else:
            self._controller.show(select=sound, query="", like=None)

    def _select(self, sound: int) -> None:
        if not self._is_editing():
            self.sound_selected.emit()
            self.table.select_sound(sound)

    def _is_editing(self) -> bool:
        return self._is_in_text_field() or QApplication.activeModalWidget() is not None

    def _is_in_text_field(self) -> bool:
        """On any page. The search box does not count, since the cursor often rests there."""
        field = self.window().focusWidget()
        if not isinstance(field, QLineEdit | QTextEdit) or field is self.search.box:
            return False
        return field.isVisible() and not field.isReadOnly()

    def _show_table_or_welcome(self) -> None:
        self.setCurrentWidget(self._split if self._controller.total else self.welcome)
