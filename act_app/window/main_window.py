"""The window: its pages, the bars round them, and drops anywhere on it."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QPaintEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QSizePolicy, QStackedWidget, QWidget

from act_app.settings import Settings
from act_app.window.download import ModelDownload
from act_app.window.dragging import accept_as_copy, dropped_paths
from act_app.window.library.export_actions import ExportActions
from act_app.window.library.library_actions import LibraryActions
from act_app.window.live.banner import Banner
from act_app.window.live.controller import LiveController
from act_app.window.live.overlay import Overlay
from act_app.window.live.page import LivePage
from act_app.window.live.tray_notifier import TrayNotifier
from act_app.window.menus import Menus
from act_app.window.notices import Notices
from act_app.window.settings_dialog import SettingsDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.status_bar import StatusBar
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, button, column, frame, geometry_of, row
from act_core.audio.files.discovery import is_recording
from act_core.errors import CaptionerError
from act_core.model_store.catalogue import EFFICIENTAT, default_model

if TYPE_CHECKING:
    from act_app.window.train.page import TrainPage


class MainWindow(QMainWindow):
    painted = Signal()
    adopted = Signal(object)  # Settings
    closing, closed = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        self.theme = theme = Theme(self.settings.appearance, self)
        self.controller, self.download = LibraryController(self.settings, self), ModelDownload(self)
        self.sounds = SoundsPage(self.controller, theme, self.toggle_listening, self.download.start)
        self._ended = False
        self.listening = LiveController(self.settings, self.change, self)
        self.live = LivePage(self.listening, theme, self.ask_about_speech)
        self.banner, self.overlay = Banner(self.listening, theme), Overlay(self.listening, theme)
        self.notices, self.status = Notices(theme), StatusBar(self.controller, self.download, theme)
        self.training, self.pages = QWidget(), QStackedWidget()  # the first holds `train`, once that is made
        self.export_actions = ExportActions(self.sounds, self.controller, theme)
        self.library_actions = LibraryActions(self.sounds, self.controller, theme)
        self._lay_out()
        self.menus = Menus(self)
        self.tray_notifier = TrayNotifier(self.listening, self, self.menus.for_tray, self.come_forward)
        self.sounds.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.sounds.table.addActions(self.menus.for_selection)

        self.controller.noticed.connect(self.notices.say)
        self.controller.opened.connect(lambda: self.turn_to(self.sounds))
        self.controller.listed.connect(self._refresh)
        self.status.failures_wanted.connect(self._show_failures)
        self.download.task.failed.connect(self.notices.say)
        self.download.task.busy_changed.connect(self._refresh)
        self.download.installed.connect(self._use_download)
        self.listening.noticed.connect(self.notices.say)

        self.setWindowTitle("ACT Captioner")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray.fromBase64(self.settings.geometry.encode(errors="ignore"))):
            self.resize((self.screen().availableSize() - QSize(16, 40)).boundedTo(QSize(1320, 860)))
        self.turn_to(self.sounds)
        self.sounds.setFocus()
        for trouble in filter(None, [self.settings.trouble, self.controller.trouble]):
            self.notices.say(trouble)

    def _lay_out(self) -> None:
        theme = self.theme
        self._tabs = {
            page: button(theme, name, icon, partial(self.turn_to, page), "page")
            for page, name, icon in (
                (self.sounds, "Sounds", "waveform"),
                (self.live, "Live", "microphone"),
                (self.training, "Train", "school-outline"),
            )
        }
        for page, tab in self._tabs.items():
            tab.setCheckable(True)
            self.pages.addWidget(page)
        self._save = button(theme, "Export…", "table-arrow-down", self.export_actions.ask_to_export)
        top = row(
            *self._tabs.values(),
            STRETCH,
            button(theme, "Open…", "plus", self.sounds.ask_for_files),
            self._save,
            button(theme, "Settings", "cog-outline", self.ask_for_settings, "flat"),
        )
        layout = column(top, self.banner, self.notices, self.pages, grow=self.pages, spacing=10)
        layout.setContentsMargins(12, 8, 12, 2)
        self.setCentralWidget(frame(layout))
        self.setStatusBar(self.status)

    @cached_property
    def train(self) -> "TrainPage":
        """Made on first use, since its libraries are too slow to load before the first frame."""
        from act_app.window.train.page import TrainPage

        page = TrainPage(self.settings, self.theme)
        page.examples.corrections_wanted.connect(self.train_on_corrections)
        page.models.noticed.connect(self.notices.say)
        page.models.chosen.connect(lambda name: self.change(model=name))
        page.models.changed.connect(self._follow_model)
        self.adopted.connect(page.use)
        self.closing.connect(page.process.stop)
        self.training.setLayout(column(page))
        return page

    def turn_to(self, page: QWidget) -> None:
        if page is self.training:
            self.train.show()
        self.pages.setCurrentWidget(page)
        for other, tab in self._tabs.items():
            tab.setChecked(other is page)
            policy = QSizePolicy.Policy.Preferred if other is page else QSizePolicy.Policy.Ignored
            other.setSizePolicy(policy, policy)  # or the tallest page sets every page's least size
        self._refresh()

    def toggle_listening(self) -> None:
        self.turn_to(self.live)
        self.listening.toggle()

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def answer(self, paths: list[str], listen: bool) -> None:
        """A second launch."""
        self.come_forward()
        self.controller.open(paths)
        if listen and not self.listening.task.busy:
            self.toggle_listening()

    def train_on_corrections(self) -> None:
        self.turn_to(self.training)
        if self.train.examples.isEnabled():
            self.library_actions.gather_examples(self.train.examples.choose)

    def _show_failures(self) -> None:
        self.turn_to(self.sounds)
        self.sounds.search.show_list("Failed")

    def ask_for_settings(self) -> SettingsDialog:
        dialog = SettingsDialog(self.settings, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._take_settings(dialog.chosen(self.settings)))
        dialog.open()
        return dialog

    def ask_about_speech(self) -> None:
        self.ask_for_settings().speech_model.setFocus()

    def _take_settings(self, new: Settings) -> None:
        if new.speech_model and not new.options.speech:  # it takes effect once it is here
            self.download.start(new.speech_model)
            new = new.but(speech_model=self.settings.speech_model)
        self._adopt(new)

    def change(self, **changes: object) -> None:
        self._adopt(self.settings.but(**changes))

    def _adopt(self, new: Settings, *, reload: bool = False) -> None:
        old, self.settings = self.settings, new
        if new.appearance != old.appearance:
            self.theme.choose(new.appearance)
        if reload or new.captioning != old.captioning:
            self.controller.use(new)
            if (record := self.sounds.inspector.record) and not record.error:
                self.controller.caption([record.id])
        self.listening.use(new, reload=reload)
        self.adopted.emit(new)
        try:
            new.save()
        except CaptionerError as error:
            self.notices.say(str(error))
        self._refresh()

    def _use_download(self, name: str) -> None:
        larger = name == EFFICIENTAT
        self.notices.say(f"{'The larger model' if larger else name} is installed, and is now in use.")
        self._adopt(
            self.settings.but(model=None) if larger else self.settings.but(speech_model=name), reload=True
        )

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
        self._save.setEnabled(bool(self.controller.total))
        self.menus.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            accept_as_copy(event)
            self.sounds.welcome.light_up(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.sounds.welcome.light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.sounds.welcome.light_up(False)
        paths = dropped_paths(event)
        first = Path(paths[0])
        if self.training.isVisible() and self.train.examples.isEnabled() and not is_recording(first):
            self.train.examples.choose(first)
        elif self.controller.total and first.suffix.lower() in (".csv", ".tsv"):
            self.library_actions.correct(paths[0])
        else:
            self.controller.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._ended:
            return
        self.sounds.inspector.commit()
        if event.spontaneous() and self._goes_on_listening():
            event.ignore()
            self.hide()
            self.tray_notifier.notify(
                "Still listening", "To stop, choose Quit from ACT Captioner's tray icon.", urgent=False
            )
            return
        if self.controller.unstored_edits and not self._may_lose_edits():
            event.ignore()
            return
        self._ended = True
        self.change(geometry=geometry_of(self), overlay_geometry=self.overlay.plain_geometry())
        self.listening.changed.disconnect(self.overlay.refresh)
        self.overlay.hide()
        self.overlay.deleteLater()
        self.tray_notifier.tray.hide()
        self.hide()  # at once, though a thread may need a moment to reach its next check
        self.closing.emit()
        self.live.history.finish()
        self.controller.timer.stop()
        tasks = self.findChildren(Task)
        for task in tasks:
            task.close()
        for task in tasks:
            task.join()
        self.controller.library.close()
        self.closed.emit()

    def _goes_on_listening(self) -> bool:
        """Closing the window must not end someone's alerts, so long as the tray can bring it back."""
        app = QApplication.instance()
        logging_out = isinstance(app, QApplication) and app.isSavingSession()
        return not logging_out and self.listening.task.busy and self.tray_notifier.tray.isVisible()

    def _may_lose_edits(self) -> bool:
        QApplication.clipboard().setText("\n".join(text for _, text in self.controller.unstored_edits))
        text = "Some of your edits could not be stored yet. They have been copied to the clipboard."
        choices = QMessageBox.StandardButton
        answer = QMessageBox.warning(
            self, "Unsaved edits", text, choices.Discard | choices.Cancel, choices.Cancel
        )
        return answer == choices.Discard
