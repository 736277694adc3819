"""The Sounds page: a table of files beside an inspector or, with no files, a welcome."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QSplitter, QStackedWidget

from act_app.window.inspector.panel import Inspector
from act_app.window.parts import ask_where_to_save, column, frame
from act_app.window.session import Session
from act_app.window.table import SoundTable
from act_app.window.theme import Theme
from act_app.window.welcome import Welcome
from act_core.audio.discovery import AUDIO_EXTENSIONS
from act_core.errors import CaptionerError


class SoundsPage(QStackedWidget):
    def __init__(self, session: Session, theme: Theme, get_model: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._folder = session, ""
        self.welcome = Welcome(
            theme,
            open_paths=session.open,
            ask_for_files=self.ask_for_files,
            ask_for_folder=self.ask_for_folder,
            get_model=get_model,
        )
        self.table, self.inspector = SoundTable(session, theme), Inspector(session, theme)
        self._split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        self._split.addWidget(frame(column(self.table, margin=4), "card"))
        self._split.addWidget(self.inspector)
        self._split.setSizes([4000, 7000])
        self.addWidget(self.welcome)
        self.addWidget(self._split)
        self.table.chosen.connect(self.inspector.inspect)
        self.table.doubleClicked.connect(self.inspector.player.toggle)
        session.added.connect(self._turn)
        session.removed.connect(self._turn)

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
            self._session.open(paths)

    def ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of sounds", self._folder):
            self._folder = folder
            self._session.open([folder])

    def ask_to_save(self) -> None:
        self.inspector.editor.commit()
        ask_where_to_save(self, "Save the table", str(Path(self._folder, "captions.csv")), self.save)

    def save(self, path: str) -> None:
        try:
            self._session.save_csv(self.table.in_order(), Path(path))
        except CaptionerError as error:
            self._session.noticed.emit(str(error))
        else:
            self._session.noticed.emit(f"The table was saved as {path}")

    def copy_captions(self) -> None:
        self.inspector.editor.commit()
        if captions := [sound.caption for sound in self.table.selected() if sound.caption]:
            QApplication.clipboard().setText("\n".join(captions))

    def caption_again(self) -> None:
        self._session.caption(self.table.selected())

    def _turn(self) -> None:
        self.setCurrentWidget(self._split if self._session.sounds else self.welcome)
