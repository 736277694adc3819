"""The main window. It holds the pages and the settings, and handles dropped files and closing."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, Qt, Signal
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
from act_app.window.fitting import resize_within_screen
from act_app.window.library.catalogue_actions import CatalogueActions
from act_app.window.library.export_actions import ExportActions
from act_app.window.library.filing_actions import FilingActions
from act_app.window.library.library_actions import LibraryActions
from act_app.window.live.banner import Banner
from act_app.window.live.controller import LiveController
from act_app.window.live.overlay import Overlay
from act_app.window.live.page import LivePage
from act_app.window.live.tray_notifier import TrayNotifier
from act_app.window.menus import Menus, WindowCommands
from act_app.window.notices import Notices
from act_app.window.settings_dialog import SettingsDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.sounds.search_bar import Filter
from act_app.window.status_bar import StatusBar
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, button, column, frame, geometry_of, row
from act_core.audio.files.discovery import is_recording
from act_core.errors import CaptionerError
from act_core.formats.sheets import WORKBOOK_SUFFIXES
from act_core.live.messages import Message
from act_core.model_store.catalogue import EFFICIENTAT, FUSED, MINILM, is_installed
from act_core.model_store.speakers import SPEAKERS, has_speaker_model

if TYPE_CHECKING:
    from act_app.window.train.page import TrainPage


class MainWindow(QMainWindow):
    painted = Signal()
    settings_changed = Signal(object)  # Settings
    closing = Signal()  # before background work is stopped
    closed = Signal()  # after it has ended

    def __init__(self) -> None:
        super().__init__()
        self._closed = False
        self.must_reopen = False  # once it has closed, to show another library
        self.was_listening = False
        self.settings = Settings.load()
        theme = Theme(self.settings.appearance, self)
        self.theme = theme
        self.controller = LibraryController(self.settings, self)
        self.download = ModelDownload(self)
        self.sounds = SoundsPage(self.controller, theme, self.toggle_listening, self.download.start)
        self.listening = LiveController(self.settings, self.change, self)
        self.live = LivePage(self.listening, theme, self.ask_about_speech)
        self.banner = Banner(self.listening, theme)
        self.overlay = Overlay(self.listening, theme)
        self.status = StatusBar(self.controller, self.download, theme)
        self.train_container = QWidget()  # holds `train`, once that is made
        self.pages = QStackedWidget()
        self.notices = Notices(theme, self)
        self.export_actions = ExportActions(self.sounds, self.controller, theme)
        self.filing_actions = FilingActions(self.sounds, self.controller, theme)
        self.library_actions = LibraryActions(self.sounds, self.controller, theme)
        self.catalogue_actions = CatalogueActions(self.sounds, self.controller, self.switch_library)
        self._lay_out()
        self.menus = self._make_menus()
        self.tray_notifier = TrayNotifier(self.listening, self, self.menus.tray_actions, self.bring_to_front)
        self.sounds.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.sounds.table.addActions(self.menus.selection_actions)

        self.controller.noticed.connect(self.notices.add)
        self.controller.editor.removal_noticed.connect(self.notices.replace_last)
        self.sounds.sound_selected.connect(lambda: self.show_page(self.sounds))
        self.controller.remembered.connect(lambda changes: self.change(**changes))
        self.controller.listed.connect(self._refresh)
        self.status.failures_clicked.connect(self._show_failures)
        self.download.task.failed.connect(self.notices.add)
        self.download.task.busy_changed.connect(self._refresh)
        self.sounds.search.download_requested.connect(self.download.start)
        self.download.installed.connect(self._use_download)
        self.listening.noticed.connect(self.notices.add)
        self.listening.words_requested.connect(self._turn_on_words)

        accession = f"{self.controller.library_path.stem} – " if self.settings.library else ""
        self.setWindowTitle(f"{accession}ACT Captioner")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray.fromBase64(self.settings.geometry.encode(errors="ignore"))):
            resize_within_screen(self, 1320, 860)
        self.sounds.inspector.transport.restore(self.settings)
        self.show_page(self.sounds)
        self.sounds.setFocus()
        for problem in (self.settings.load_error, *self.controller.library_notices):
            if problem:
                self.notices.add(problem)

    def _lay_out(self) -> None:
        theme = self.theme
        self._tabs = {
            page: button(theme, name, icon, partial(self.show_page, page), "page")
            for page, name, icon in (
                (self.sounds, "Sounds", "waveform"),
                (self.live, "Live", "microphone"),
                (self.train_container, "Train", "school-outline"),
            )
        }
        for page, tab in self._tabs.items():
            tab.setCheckable(True)
            self.pages.addWidget(page)
        self._export_button = button(theme, "Export…", "table-arrow-down", self.export_actions.ask_to_export)
        top = row(
            *self._tabs.values(),
            STRETCH,
            button(theme, "Open…", "plus", self.sounds.ask_for_files),
            self._export_button,
            button(theme, "Settings", "cog-outline", self.ask_for_settings, "flat"),
        )
        layout = column(top, self.banner, self.pages, grow=self.pages, spacing=10)
        layout.setContentsMargins(12, 8, 12, 2)
        self.setCentralWidget(frame(layout))
        self.setStatusBar(self.status)

    def _make_menus(self) -> Menus:
        commands = WindowCommands(
            show_sounds=partial(self.show_page, self.sounds),
            show_live=partial(self.show_page, self.live),
            show_train=partial(self.show_page, self.train_container),
            open_settings=self.ask_for_settings,
            open_speech_settings=self.ask_about_speech,
            download_efficientat=self.download.start,
            toggle_listening=self.toggle_listening,
            train_on_corrections=self.train_on_corrections,
            quit=self.close,
            set_appearance=lambda appearance: self.change(appearance=appearance),
            show_notice=self.notices.add,
            show_recent_notices=self.notices.show_history,
        )
        return Menus(
            self.menuBar(),
            commands,
            controller=self.controller,
            sounds=self.sounds,
            catalogue_actions=self.catalogue_actions,
            export_actions=self.export_actions,
            filing_actions=self.filing_actions,
            library_actions=self.library_actions,
            status=self.status,
            listening=self.listening,
            live=self.live,
            overlay=self.overlay,
        )

    @cached_property
    def train(self) -> "TrainPage":
        """Made on first use, since its libraries are too slow to load before the first frame."""
        from act_app.window.train.page import TrainPage

        page = TrainPage(self.settings, self.theme, self.controller)
        page.results.match_activated.connect(lambda path: self.sounds.open_paths([path]))
        page.examples.corrections_clicked.connect(self.train_on_corrections)
        page.models.noticed.connect(self.notices.add)
        page.models.chosen.connect(lambda name: self.change(model=name))
        page.models.changed.connect(self._follow_model)
        self.settings_changed.connect(page.set_settings)
        self.closing.connect(page.process.stop)
        self.train_container.setLayout(column(page))
        return page

    def show_page(self, page: QWidget) -> None:
        """Show `sounds`, `live` or `train_container`."""
        if page is self.train_container:
            self.train.show()
        self.pages.setCurrentWidget(page)
        for other, tab in self._tabs.items():
            tab.setChecked(other is page)
            policy = QSizePolicy.Policy.Preferred if other is page else QSizePolicy.Policy.Ignored
            other.setSizePolicy(policy, policy)  # or the tallest page sets every page's minimum size
        self._refresh()

    def toggle_listening(self) -> None:
        self.show_page(self.live)
        self.listening.toggle()

    def bring_to_front(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def handle_second_launch(self, paths: list[str], listen: bool) -> None:
        """Do what another launch of the app was asked to do."""
        self.bring_to_front()
        self.controller.open(paths)
        if listen and not self.listening.is_on:
            self.toggle_listening()

    def switch_library(self, file: str) -> None:
        """Every part of the window is bound to one library, so it closes, and another window opens."""
        if file != self.settings.library and self._save_edits():
            self.change(library=file)
            self.must_reopen = True
            self.was_listening = self.listening.is_on
            self.close()

    def train_on_corrections(self) -> None:
        self.show_page(self.train_container)
        if self.train.examples.isEnabled():
            self.library_actions.save_corrections(self.train.examples.choose)

    def _show_failures(self) -> None:
        self.show_page(self.sounds)
        self.sounds.search.set_filter(Filter.FAILED)

    def ask_for_settings(self) -> SettingsDialog:
        dialog = SettingsDialog(self.settings, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._accept_settings(dialog.applied_to(self.settings)))
        dialog.open()
        return dialog

    def ask_about_speech(self) -> None:
        self.ask_for_settings().speech_model.setFocus()

    def _turn_on_words(self, speech_model: str) -> None:
        self._accept_settings(replace(self.settings, speech_model=speech_model))

    def change(self, **changes: Any) -> None:
        """Change some fields of the settings, then apply and save them."""
        self._apply_settings(replace(self.settings, **changes))

    def _accept_settings(self, new: Settings) -> None:
        if new.speech_model and not new.options.speech:  # it takes effect once it is downloaded
            self.download.start(new.speech_model)
            new = replace(new, speech_model=self.settings.speech_model)
        else:
            self._fetch_speakers_for(new)
        self._apply_settings(new)

    def _fetch_speakers_for(self, settings: Settings) -> None:
        if settings.speakers and not has_speaker_model():
            self.download.start(SPEAKERS)

    def _apply_settings(self, new: Settings, *, reload: bool = False) -> None:
        """`reload` loads the model again even if its name is the same."""
        old = self.settings
        self.settings = new
        if new.appearance != old.appearance:
            self.theme.choose(new.appearance)
        if reload or new.captioning != old.captioning:
            self.controller.use(new)
            record = self.sounds.inspector.record
            if record and not record.error:
                self.controller.caption([record.id])
        self.listening.use(new, reload=reload)
        self.controller.settings = new
        self.controller.library.edits.reviewer = new.reviewer
        self.settings_changed.emit(new)
        try:
            new.save()
        except CaptionerError as error:
            self.notices.add(str(error))
        self._refresh()

    def _use_download(self, name: str) -> None:
        if name == MINILM:
            self.notices.add("Search now goes by meaning too.")
            self.controller.show()
            return
        if name == EFFICIENTAT:
            self.notices.add("EfficientAT is installed, and now works together with the built-in model.")
            new = replace(self.settings, model=None)
        else:
            self.notices.add(f"{name} is installed and in use.")
            new = self.settings if name == SPEAKERS else replace(self.settings, speech_model=name)
            self._fetch_speakers_for(new)
        self._apply_settings(new, reload=True)

    def _follow_model(self, name: str, new_name: str | None) -> None:
        """Keep the settings valid when a model is installed, renamed or removed."""
        if name == self.settings.model:
            self._apply_settings(replace(self.settings, model=new_name), reload=True)
        elif name == EFFICIENTAT and self.settings.model in (None, FUSED):
            self._apply_settings(replace(self.settings, model=None), reload=True)
        else:
            self._apply_settings(self.settings)

    def _refresh(self) -> None:
        lacks_efficientat = not is_installed(EFFICIENTAT)
        has_sounds = self.controller.total > 0
        self.sounds.welcome.download_card.setVisible(lacks_efficientat)
        self.sounds.welcome.download_button.setEnabled(not self.download.task.busy)
        self.sounds.search.download_button.setEnabled(not self.download.task.busy)
        self.sounds.search.examples.microphone = self.settings.microphone
        self._export_button.setEnabled(has_sounds)
        self.menus.refresh(
            sounds_shown=self.pages.currentWidget() is self.sounds,
            has_sounds=has_sounds,
            live_shown=self.pages.currentWidget() is self.live,
            can_download=lacks_efficientat and not self.download.task.busy,
            appearance=self.settings.appearance,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            accept_as_copy(event)
            self.sounds.welcome.set_highlighted(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.sounds.welcome.set_highlighted(False)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.sounds.welcome.set_highlighted(False)
        paths = dropped_paths(event)
        first = Path(paths[0])
        if self.train_container.isVisible() and self.train.examples.isEnabled() and not is_recording(first):
            self.train.examples.choose(*map(Path, paths))
        elif self.controller.total and first.suffix.lower() in (".csv", ".tsv", *WORKBOOK_SUFFIXES):
            self.library_actions.import_corrections(paths[0])
        else:
            self.sounds.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        self.sounds.inspector.commit()
        if event.spontaneous() and self._keeps_listening_in_tray():
            event.ignore()
            self.hide()
            advice = "To stop, choose Quit from ACT Captioner's tray icon."
            self.tray_notifier.notify(Message("notice", "Still listening", advice))
            return
        if self._save_edits():
            self._shut_down()
        else:
            event.ignore()

    def _save_edits(self) -> bool:
        """False if some could not be saved, and the user wants to keep them."""
        self.sounds.inspector.commit()
        pending = self.controller.editor.pending
        pending.flush()
        if pending.edits and not self._confirm_discarding_edits():
            return False
        pending.discard()
        return True

    def _shut_down(self) -> None:
        self._closed = True
        player = self.sounds.inspector.player
        self.change(
            geometry=geometry_of(self),
            overlay_geometry=self.overlay.plain_geometry(),
            volume_db=round(player.controls.volume_db),
            auto_play=player.auto_play,
        )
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
        self.controller.close()
        self.closed.emit()

    def _keeps_listening_in_tray(self) -> bool:
        """Closing the window must not end someone's alerts, so long as the tray can bring it back."""
        app = QApplication.instance()
        logging_out = isinstance(app, QApplication) and app.isSavingSession()
        return not logging_out and self.listening.is_on and self.tray_notifier.tray.isVisible()

    def _confirm_discarding_edits(self) -> bool:
        typed = [edit.text for edit in self.controller.editor.pending.edits if edit.text]
        QApplication.clipboard().setText("\n".join(typed))
        text = "Some of your edits could not be saved. They have been copied to the clipboard."
        choices = QMessageBox.StandardButton
        answer = QMessageBox.warning(
            self, "Unsaved edits", text, choices.Discard | choices.Cancel, choices.Cancel
        )
        return answer == choices.Discard
