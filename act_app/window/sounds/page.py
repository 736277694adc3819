"""The Sounds page: the library's table beside an inspector or, while it is empty, the welcome screen."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QSplitter, QStackedWidget

from act_app.window.dragging import as_files
from act_app.window.inspector.panel import Inspector
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.search_bar import SearchBar
from act_app.window.sounds.table import MAX_DRAGGED, SoundTable
from act_app.window.sounds.welcome import Welcome
from act_app.window.theme import Theme
from act_app.window.widgets import column, frame
from act_core.audio.files.discovery import AUDIO_EXTENSIONS
from act_core.library.record import State


class SoundsPage(QStackedWidget):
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
        self.welcome = Welcome(
            theme,
            open_paths=controller.open,
            ask_for_files=self.ask_for_files,
            ask_for_folder=self.ask_for_folder,
            listen=listen,
            download_model=download_model,
        )
        self.search = SearchBar(controller, theme)
        self.table = SoundTable(controller, theme)
        self.inspector = Inspector(controller, theme)
        self._split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        self._split.addWidget(frame(column(self.search, self.table, spacing=0, margin=4), "card"))
        self._split.addWidget(self.inspector)
        self._split.setSizes([4500, 6500])
        self.addWidget(self.welcome)
        self.addWidget(self._split)
        self.table.current_changed.connect(self.inspector.inspect)
        self.table.doubleClicked.connect(self.inspector.player.toggle)
        self.table.accepted.connect(self.accept)
        self.inspector.accepted.connect(self.accept)
        self.inspector.editing_finished.connect(self.table.setFocus)
        self.search.finished.connect(self.table.setFocus)
        controller.listed.connect(self._show_table_or_welcome)
        self.setFocusProxy(self.table if controller.total else None)  # type: ignore[arg-type]
        self._show_table_or_welcome()
        self.table.select_row(0)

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
            self._controller.open(paths)

    def ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of sounds", self._folder):
            self._folder = folder
            self._controller.open([folder])

    def accept(self) -> None:
        """Mark the selected sounds as reviewed, and go on to the next."""
        self.inspector.commit()
        sounds = self.table.selected()
        edits = self._controller.library.edits
        self._controller.edit(lambda: edits.edit(sounds, reviewed=True), count=len(sounds))
        if len(sounds) == 1:
            self.table.select_next()
        self.table.setFocus()

    def revert(self) -> None:
        self.inspector.commit()
        sounds = self.table.selected()
        self._controller.edit(lambda: self._controller.library.edits.revert(sounds), count=len(sounds))

    def copy_captions(self) -> None:
        self.inspector.commit()
        records = self._controller.library.records.each(self.table.selected())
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
        if record := self.inspector.record:
            if self._controller.library.finder.can_compare(record.id):
                self._controller.show(from_top=True, like=record.id, query="")
            else:
                self._controller.noticed.emit(
                    f"{record.name} cannot be compared: it is silent, or has not been captioned yet."
                )

    def remove_selected(self) -> None:
        self.inspector.commit()
        self._controller.remove(self.table.selected())

    def _show_table_or_welcome(self) -> None:
        self.setCurrentWidget(self._split if self._controller.total else self.welcome)
