"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from act_app import __version__
from act_app.desktop import start_at_login, starts_at_login
from act_app.window.settings_dialog import APPEARANCES
from act_core.errors import CaptionerError

if TYPE_CHECKING:
    from act_app.window.main_window import MainWindow

Key = QKeySequence.StandardKey

ABOUT = f"""ACT Captioner {__version__}

Says in an English sentence what a sound is. No audio leaves this computer.

It implements the Audio Captioning Transformer of Mei, Liu, Huang, Plumbley and Wang. The code is under the \
MIT licence. Some of the built-in model's training data is for non-commercial use only."""


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, bar = window, window.menuBar()
        sounds, inspector = window.sounds, window.sounds.inspector
        export_actions, library_actions = window.export_actions, window.library_actions

        file = bar.addMenu("&File")
        _add(file, "&Open Files…", sounds.ask_for_files, Key.Open)
        _add(file, "Open a &Folder…", sounds.ask_for_folder, "Ctrl+Shift+O")
        export = _add(file, "&Export…", export_actions.ask_to_export, Key.Save)
        file.addSeparator()
        self.get_model = _add(file, "&Get the Larger Model", window.download.start)
        _add(file, "Se&ttings…", window.ask_for_settings, "Ctrl+,").setMenuRole(
            QAction.MenuRole.PreferencesRole
        )
        file.addSeparator()
        leave = _add(file, "&Quit", window.close, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

        sound = bar.addMenu("&Sound")
        self.for_selection = [
            _add(sound, "&Play or Pause", inspector.player.toggle, "Space"),
            _add(sound, "&Copy the Caption", sounds.copy_captions, Key.Copy),
            _add(sound, "Copy the &Files", sounds.copy_files, "Ctrl+Shift+C"),
            _add(sound, "Find Sounds &Like It", sounds.find_similar, "Ctrl+Shift+F"),
            _add(sound, "Show Its &Metadata…", library_actions.show_metadata, "Ctrl+I"),
            _add(sound, "Caption &Again", sounds.caption_again, "Ctrl+R"),
            _add(sound, "&Remove from the Library", sounds.remove_selected, Key.Delete),
        ]
        self._for_sounds = [export, *self.for_selection, *self._add_review(), *self._add_library()]
        self.for_tray = [*self._add_live(), leave]

        view, plots, player = bar.addMenu("&View"), inspector.plots, inspector.player
        _add(view, "&Sounds", partial(window.turn_to, sounds), "Ctrl+1")
        _add(view, "&Live", partial(window.turn_to, window.live), "Ctrl+2")
        _add(view, "&Train", partial(window.turn_to, window.training), "Ctrl+3")
        view.addSeparator()
        self._for_sounds += [
            _add(view, "Zoom &In", inspector.plots.zoom_in, "Ctrl++", "Ctrl+="),
            _add(view, "Zoom &Out", inspector.plots.zoom_out, "Ctrl+-"),
            _add(view, "Show the &Whole Sound", inspector.plots.show_all, "Ctrl+0"),
            _add(view, "Step &Back", lambda: plots.step(player.position_s, -1), ","),
            _add(view, "Step O&n", lambda: plots.step(player.position_s, 1), "."),
            _add(view, "Be&gin the Region Here", lambda: plots.mark(start_s=player.position_s), "I"),
            _add(view, "&End the Region Here", lambda: plots.mark(end_s=player.position_s), "O"),
            _add(view, "&Clear the Region", inspector.plots.clear_region, "Esc"),
        ]
        view.addSeparator()
        appearance = view.addMenu("&Appearance")
        self._appearances = {
            name: _add(appearance, text, partial(window.change, appearance=name))
            for name, text in APPEARANCES.items()
        }
        about = partial(QMessageBox.about, window, "About ACT Captioner", ABOUT)
        _add(bar.addMenu("&Help"), "&About ACT Captioner", about).setMenuRole(QAction.MenuRole.AboutRole)

    def _add_review(self) -> list[QAction]:
        window, menu = self._window, self._window.menuBar().addMenu("&Review")
        sounds, inspector = window.sounds, window.sounds.inspector
        actions = [
            _add(menu, "&Least Certain First", partial(sounds.search.show_list, "To review"), "Ctrl+Shift+R"),
            _add(menu, "&Accept and Go On", sounds.accept, "Ctrl+Return"),
            _add(menu, "Edit the &Caption", inspector.editor.begin, "F2"),
            _add(menu, "Edit the &Tags", inspector.review.begin, "F3"),
            _add(menu, "Edit the &Segment…", inspector.edit_segment, "F4"),
            _add(menu, "Edit &Many…", window.library_actions.edit_many, "Ctrl+E"),
            _add(menu, "Go &Back to the Model's Words", sounds.revert),
        ]
        others = menu.addMenu("Use An&other Caption")
        actions += [
            _add(others, f"Number &{n + 1}", partial(inspector.choose_alternative, n), str(n + 1))
            for n in range(4)
        ]
        menu.addSeparator()
        return [
            *actions,
            _add(menu, "&Undo", window.controller.step_back, Key.Undo),
            _add(menu, "&Redo", partial(window.controller.step_back, redo=True), "Ctrl+Shift+Z", "Ctrl+Y"),
            _add(menu, "Bring &In Corrections…", window.library_actions.ask_for_corrections),
            _add(menu, "Train on My Correctio&ns", window.train_on_corrections),
        ]

    def _add_library(self) -> list[QAction]:
        window, menu = self._window, self._window.menuBar().addMenu("&Library")
        export_actions, library_actions = window.export_actions, window.library_actions
        actions = [
            _add(menu, "&Search", window.sounds.search.begin, Key.Find),
            _add(menu, "Look for &New and Changed Files", window.controller.rescan, "F5"),
            _add(menu, "Re&try the Failures", window.sounds.retry_failures),
            _add(menu, "&Pause or Resume", window.status.toggle_pause, "Ctrl+P"),
        ]
        _add(menu, "Cance&l", window.status.cancel, "Ctrl+.")
        menu.addSeparator()
        actions += [
            _add(menu, "&Write Captions into the Files…", export_actions.embed, "Ctrl+Shift+W"),
            _add(menu, "&Undo Writing…", export_actions.undo_embedding),
            _add(menu, "&Copy to UCS Names…", export_actions.ask_to_copy),
            _add(menu, "&Rename to UCS Names…", export_actions.name),
            _add(menu, "Un&do Renaming or Copying…", export_actions.undo_naming),
        ]
        menu.addSeparator()
        _add(menu, "&Folders…", library_actions.show_folders)
        _add(menu, "&Back Up…", library_actions.ask_to_back_up)
        _add(menu, "Rest&ore…", library_actions.ask_to_restore)
        return actions

    def _add_live(self) -> list[QAction]:
        window, menu = self._window, self._window.menuBar().addMenu("L&ive")
        live, page = window.listening, window.live
        listening = _add(menu, "Start or Stop &Listening", window.toggle_listening, "Ctrl+L")
        _add(menu, "Start or Stop &Recording", live.toggle_recording)
        _add(menu, "Spoken &Words…", window.ask_about_speech)
        self._at_login = _add(menu, "Start Listening at Lo&gin", self._toggle_login)
        self._at_login.setCheckable(True)
        menu.aboutToShow.connect(lambda: self._at_login.setChecked(starts_at_login()))
        menu.addSeparator()
        _add(menu, "&Alerts and Taught Sounds…", page.ask_about_alerts, "Ctrl+Shift+A")
        dismiss = _add(menu, "&Dismiss the Alerts", live.dismiss, "Ctrl+D")
        _add(menu, "S&nooze the Last Alert", live.snooze_latest, "Ctrl+Shift+D")
        menu.addSeparator()
        overlay = _add(menu, "Show or Hide the &Overlay", page.toggle_overlay, "Ctrl+Shift+L")
        _add(menu, "&Move the Overlay by Keys", window.overlay.take_keys)
        _add(menu, "The Overlay's &Font and Colours…", window.overlay.ask_about_look)
        menu.addSeparator()
        self._for_live = [
            _add(menu, "S&earch the History", page.history.begin_search, Key.Find),
            _add(menu, "&Save the History…", page.history.ask_to_save, Key.Save),
        ]
        return [listening, overlay, dismiss]

    def _toggle_login(self) -> None:
        try:
            start_at_login(not starts_at_login())
        except CaptionerError as error:
            self._window.notices.say(str(error))

    def refresh(self) -> None:
        window = self._window
        for action in self._for_live:
            action.setEnabled(window.pages.currentWidget() is window.live)
        for action in self._for_sounds:
            action.setEnabled(bool(window.controller.total) and window.pages.currentWidget() is window.sounds)
        for name, action in self._appearances.items():
            action.setCheckable(True)
            action.setChecked(name == window.settings.appearance)


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: str | QKeySequence.StandardKey) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: run())
    return action
