"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from act_app import __version__
from act_app.window.settings_dialog import APPEARANCES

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

        file = bar.addMenu("&File")
        _add(file, "&Open Files…", sounds.ask_for_files, Key.Open)
        _add(file, "Open a &Folder…", sounds.ask_for_folder, "Ctrl+Shift+O")
        self._save = _add(file, "&Save the Table as CSV…", sounds.ask_to_save, Key.Save)
        file.addSeparator()
        self.get_model = _add(file, "&Get the Larger Model", window.download.start)
        _add(file, "Se&ttings…", window.ask_for_settings, "Ctrl+,").setMenuRole(
            QAction.MenuRole.PreferencesRole
        )
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        sound = bar.addMenu("&Sound")
        self.for_selection = [
            _add(sound, "&Play or Pause", inspector.player.toggle, "Space"),
            _add(sound, "&Copy the Caption", sounds.copy_captions, Key.Copy),
            _add(sound, "&Edit the Caption", inspector.editor.begin, "F2"),
            _add(sound, "Caption &Again", sounds.caption_again, "Ctrl+R"),
            _add(sound, "&Remove from the Table", sounds.table.remove_selected, Key.Delete),
        ]
        sound.addSeparator()
        _add(sound, "Ca&ncel", window.status.cancel, "Ctrl+.")
        _add(sound, "Start or Stop &Listening", window.toggle_listening, "Ctrl+L")

        view = bar.addMenu("&View")
        _add(view, "&Sounds", partial(window.turn_to, sounds), "Ctrl+1")
        _add(view, "&Live", partial(window.turn_to, window.live), "Ctrl+2")
        _add(view, "&Train", partial(window.turn_to, window.train), "Ctrl+3")
        view.addSeparator()
        self._for_plots = [
            _add(view, "Zoom &In", inspector.plots.zoom_in, "Ctrl++", "Ctrl+="),
            _add(view, "Zoom &Out", inspector.plots.zoom_out, "Ctrl+-"),
            _add(view, "Show the &Whole Sound", inspector.plots.show_all, "Ctrl+0"),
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

    def refresh(self) -> None:
        window = self._window
        self._save.setEnabled(bool(window.session.sounds))
        for action in (*self.for_selection, *self._for_plots):
            action.setEnabled(bool(window.session.sounds) and window.pages.currentWidget() is window.sounds)
        for name, action in self._appearances.items():
            action.setCheckable(True)
            action.setChecked(name == window.settings.appearance)


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: str | QKeySequence.StandardKey) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: run())
    return action
