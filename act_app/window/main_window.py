"""The window: its pages, the bars round them, and drops anywhere on it."""

import os
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget, QWidget

from act_app.settings import Settings
from act_app.window.download import ModelDownload
from act_app.window.live_page import LivePage
from act_app.window.menus import Menus
from act_app.window.notices import Notices
from act_app.window.parts import STRETCH, button, column, frame, row
from act_app.window.session import Session
from act_app.window.settings_dialog import SettingsDialog
from act_app.window.sounds_page import SoundsPage
from act_app.window.status_bar import StatusBar
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.train.page import TrainPage
from act_core.audio.discovery import is_recording
from act_core.errors import CaptionerError
from act_core.store.catalogue import EFFICIENTAT, default_model


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        self.theme = theme = Theme(self.settings.appearance, self)
        self.session, self.download = Session(self.settings, self), ModelDownload(self)
        self.sounds, self.live = (
            SoundsPage(self.session, theme, self.download.start),
            LivePage(self.settings, theme),
        )
        self.notices, self.status = Notices(theme), StatusBar(self.session, self.download, theme)
        self.train, self.pages = TrainPage(self.settings, theme), QStackedWidget()
        self._lay_out()
        self.menus = Menus(self)
        self.sounds.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.sounds.table.addActions(self.menus.for_selection)

        self.session.noticed.connect(self.notices.say)
        self.session.opened.connect(lambda: self.turn_to(self.sounds))
        self.session.removed.connect(self._refresh)
        self.download.task.failed.connect(self.notices.say)
        self.download.task.busy_changed.connect(self._refresh)
        self.download.installed.connect(self._use_larger_model)
        self.train.models.noticed.connect(self.notices.say)
        self.train.models.chosen.connect(lambda name: self.change(model=name))
        self.train.models.changed.connect(self._follow_model)
        self.live.noticed.connect(self.notices.say)
        self.live.microphone_chosen.connect(lambda name: self.change(microphone=name))

        self.setWindowTitle("ACT Captioner")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray.fromBase64(self.settings.geometry.encode(errors="ignore"))):
            self.resize(self.screen().availableSize().boundedTo(QSize(1320, 860)))
        self.turn_to(self.sounds)
        self.sounds.setFocus()

    def _lay_out(self) -> None:
        theme = self.theme
        self._tabs = {
            page: button(theme, name, icon, partial(self.turn_to, page), "page")
            for page, name, icon in (
                (self.sounds, "Sounds", "waveform"),
                (self.live, "Live", "microphone"),
                (self.train, "Train", "school-outline"),
            )
        }
        for page, tab in self._tabs.items():
            tab.setCheckable(True)
            self.pages.addWidget(page)
        self._save = button(theme, "Save CSV…", "table-arrow-down", self.sounds.ask_to_save)
        top = row(
            *self._tabs.values(),
            STRETCH,
            button(theme, "Open…", "plus", self.sounds.ask_for_files),
            self._save,
            button(theme, "Settings", "cog-outline", self.ask_for_settings, "flat"),
        )
        layout = column(top, self.notices, self.pages, grow=self.pages, spacing=10)
        layout.setContentsMargins(12, 8, 12, 2)
        self.setCentralWidget(frame(layout))
        self.setStatusBar(self.status)

    def turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        for other, tab in self._tabs.items():
            tab.setChecked(other is page)
        self._refresh()

    def toggle_listening(self) -> None:
        self.turn_to(self.live)
        self.live.toggle()

    def ask_for_settings(self) -> None:
        dialog = SettingsDialog(self.settings, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._adopt(dialog.chosen()))
        dialog.open()

    def change(self, **changes: object) -> None:
        self._adopt(self.settings.but(**changes))

    def _adopt(self, new: Settings, *, reload: bool = False) -> None:
        old, self.settings = self.settings, new
        if new.appearance != old.appearance:
            self.theme.choose(new.appearance)
        if reload or new.captioning != old.captioning:
            self.session.use(new)
            self.live.use(new)
        self.train.use(new)
        try:
            new.save()
        except CaptionerError as error:
            self.notices.say(str(error))
        self._refresh()

    def _use_larger_model(self) -> None:
        self.notices.say("The larger model is installed, and is now in use.")
        self._adopt(self.settings.but(model=None), reload=True)

    def _follow_model(self, name: str, new_name: str | None) -> None:
        if name == self.settings.model or (self.settings.model is None and name == EFFICIENTAT):
            self._adopt(self.settings.but(model=new_name), reload=True)
        else:
            self._adopt(self.settings)

    def _refresh(self) -> None:
        lacks_model = default_model() != EFFICIENTAT
        self.sounds.welcome.offer.setVisible(lacks_model)
        self.sounds.welcome.get_button.setEnabled(not self.download.task.busy)
        self.menus.get_model.setEnabled(lacks_model and not self.download.task.busy)
        self._save.setEnabled(bool(self.session.sounds))
        self.menus.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_paths(event.mimeData()):
            _accept_as_copy(event)
            self.sounds.welcome.light_up(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        _accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.sounds.welcome.light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        _accept_as_copy(event)
        self.sounds.welcome.light_up(False)
        paths = _local_paths(event.mimeData())
        first = Path(paths[0])
        if self.train.isVisible() and self.train.examples.isEnabled() and not is_recording(first):
            self.train.examples.choose(first)
        else:
            self.session.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.sounds.inspector.editor.commit()
        if self.session.unstored_edits and not self._may_lose_edits():
            event.ignore()
            return
        self.change(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.hide()  # at once, though a thread may need a moment to reach its next check
        self.train.process.stop()
        tasks = self.findChildren(Task)
        for task in tasks:
            task.close()
        for task in tasks:
            task.join()

    def _may_lose_edits(self) -> bool:
        text = "Some of your captions could not be stored. Save the table as CSV to keep them."
        choices = QMessageBox.StandardButton
        answer = QMessageBox.warning(
            self, "Unsaved captions", text, choices.Discard | choices.Cancel, choices.Cancel
        )
        return answer == choices.Discard


def _accept_as_copy(event: QDropEvent) -> None:
    """Never as a move, after which a file manager would delete the original."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def _local_paths(data: QMimeData) -> list[str]:
    return [_path(url) for url in data.urls() if url.isLocalFile()]


def _path(url: QUrl) -> str:
    if os.name == "nt":
        return url.toLocalFile()
    # From the bytes, because Qt would replace those that are not UTF-8.
    return os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded)))
