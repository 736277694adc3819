"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from act_app import __version__
from act_app.desktop import set_start_at_login, starts_at_login
from act_app.settings import Appearance
from act_app.window.library.catalogue_actions import CatalogueActions
from act_app.window.library.export_actions import ExportActions
from act_app.window.library.filing_actions import FilingActions
from act_app.window.library.library_actions import LibraryActions
from act_app.window.live.controller import LiveController
from act_app.window.live.overlay import Overlay
from act_app.window.live.page import LivePage
from act_app.window.settings_dialog import APPEARANCES
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.sounds.search_bar import Filter
from act_app.window.status_bar import StatusBar
from act_core.errors import CaptionerError

Key = QKeySequence.StandardKey
Command = Callable[[], object]

NUMBERED_ALTERNATIVES = 4  # that have a digit as their shortcut
ABOUT = f"""ACT Captioner {__version__}

Describes a sound in an English sentence. No audio leaves this computer.

It implements the Audio Captioning Transformer of Mei, Liu, Huang, Plumbley and Wang. The code is under the \
MIT licence. Some of the built-in model's training data is for non-commercial use only.

The libraries that it uses have their own licences, including the GNU GPL and LGPL. An installer lists them \
in BUNDLED.txt, in the app's folder, and the model's terms in TERMS.txt."""


@dataclass(frozen=True)
class WindowCommands:
    """The commands that belong to the whole window, and not to one of its parts."""

    show_sounds: Command
    show_live: Command
    show_train: Command
    open_settings: Command
    open_speech_settings: Command
    download_efficientat: Command
    toggle_listening: Command
    train_on_corrections: Command
    quit: Command
    set_appearance: Callable[[Appearance], object]
    show_notice: Callable[[str], object]
    show_recent_notices: Command


class Menus:
    """Fills a menu bar. `selection_actions` and `tray_actions` are for the table's and the tray's menus."""

    def __init__(
        self,
        bar: QMenuBar,
        commands: WindowCommands,
        *,
        controller: LibraryController,
        sounds: SoundsPage,
        catalogue_actions: CatalogueActions,
        export_actions: ExportActions,
        filing_actions: FilingActions,
        library_actions: LibraryActions,
        status: StatusBar,
        listening: LiveController,
        live: LivePage,
        overlay: Overlay,
    ) -> None:
        self._bar = bar
        self._commands = commands
        self._controller = controller
        self._sounds = sounds
        self._catalogue_actions = catalogue_actions
        self._export_actions = export_actions
        self._library_actions = library_actions
        self.selection_actions: list[QAction] = []
        self.tray_actions: list[QAction] = []
        self._sounds_page_actions: list[QAction] = []
        self._editing_actions: list[QAction] = []  # they store the user's work in the library
        self._undo_actions: list[QAction] = []
        self._live_page_actions: list[QAction] = []
        self._appearance_actions: dict[Appearance, QAction] = {}
        self._add_file_menu()
        self._add_sound_menu()
        self._add_play_menu()
        self._add_review_menu()
        self._add_organise_menu(filing_actions)
        self._add_catalogue_menu()
        self._add_library_menu(status)
        self._add_live_menu(listening, live, overlay)
        self._add_view_menu()
        self._add_help_menu()

    def refresh(
        self,
        *,
        sounds_shown: bool,
        has_sounds: bool,
        live_shown: bool,
        can_download: bool,
        appearance: Appearance,
    ) -> None:
        """Enable the actions that apply to what is shown, and tick the appearance in use."""
        for action in self._sounds_page_actions:
            action.setEnabled(sounds_shown and has_sounds)
        for action in self._undo_actions:
            action.setEnabled(sounds_shown)  # the last sound may just have been removed
        if not self._controller.editor.is_enabled:
            for action in self._editing_actions:
                action.setEnabled(False)
        for action in self._live_page_actions:
            action.setEnabled(live_shown)
        self._download.setEnabled(can_download)
        for name, action in self._appearance_actions.items():
            action.setChecked(name == appearance)

    def _add_file_menu(self) -> None:
        menu = self._bar.addMenu("&File")
        _add(menu, "&Open Files…", self._sounds.ask_for_files, Key.Open)
        _add(menu, "Open &Folder…", self._sounds.ask_for_folder, "Ctrl+Shift+O")
        export = _add(menu, "&Export…", self._export_actions.ask_to_export, Key.Save)
        self._sounds_page_actions.append(export)
        menu.addSeparator()
        catalogue = self._catalogue_actions
        _add(menu, "&New Library…", catalogue.ask_for_new_library)
        _add(menu, "Open &Library…", catalogue.ask_for_library)
        main = _add(menu, "Open &Main Library", catalogue.open_main_library)
        main.setEnabled(bool(self._controller.settings.library))
        self._editing_actions.append(_add(menu, "Mer&ge Another Library…", catalogue.ask_to_merge))
        menu.addSeparator()
        self._download = _add(menu, "&Download EfficientAT", self._commands.download_efficientat)
        settings = _add(menu, "Se&ttings…", self._commands.open_settings, "Ctrl+,")
        settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        menu.addSeparator()
        self._quit = _add(menu, "&Quit", self._commands.quit, "Ctrl+Q")
        self._quit.setMenuRole(QAction.MenuRole.QuitRole)

    def _add_sound_menu(self) -> None:
        menu = self._bar.addMenu("&Sound")
        sounds = self._sounds
        self.selection_actions += [
            _add(menu, "&Play or Pause", sounds.inspector.player.toggle, "Space"),
            _add(menu, "&Copy Caption", sounds.copy_captions, Key.Copy),
            _add(menu, "Copy &Files", sounds.copy_files, "Ctrl+Shift+C"),
            _add(menu, "Find &Similar Sounds", sounds.find_similar, "Ctrl+Shift+F"),
            _add(menu, "Show &Metadata…", self._library_actions.show_metadata, "Ctrl+I"),
            _add(menu, "Caption &Again", sounds.caption_again, "Ctrl+R"),
            _add(menu, "&Remove from Library", sounds.remove_selected, Key.Delete),
        ]
        self._sounds_page_actions += self.selection_actions

    def _add_play_menu(self) -> None:
        menu = self._bar.addMenu("&Play")
        inspector = self._sounds.inspector
        player, transport = inspector.player, inspector.transport
        for text, switch, key in (
            ("&Auto-Play", transport.auto_play_button, "A"),
            ("&Loop", transport.loop_button, "L"),
            ("&Reverse", transport.reverse_button, "R"),
        ):
            action = _add(menu, text, switch.click, key)
            action.setCheckable(True)
            action.setChecked(switch.isChecked())
            switch.toggled.connect(action.setChecked)
        _add(menu, "&Solo Next Channel", player.solo_next, "S")
        menu.addSeparator()
        _add(menu, "&Next Take", partial(inspector.step_to_take, 1), "]")
        _add(menu, "&Previous Take", partial(inspector.step_to_take, -1), "[")
        menu.addSeparator()
        _add(menu, "&Faster", partial(transport.speed.nudge, 1), "=", "+")
        _add(menu, "Slo&wer", partial(transport.speed.nudge, -1), "-")
        _add(menu, "R&ecorded Speed", partial(transport.speed.setValue, 0), "0")
        _add(menu, "Lou&der", partial(transport.volume.nudge, 3), "Ctrl+Up")
        _add(menu, "&Quieter", partial(transport.volume.nudge, -3), "Ctrl+Down")
        self._sounds_page_actions += menu.actions()

    def _add_review_menu(self) -> None:
        menu = self._bar.addMenu("&Review")
        sounds = self._sounds
        inspector = sounds.inspector
        show_unreviewed = partial(sounds.search.set_filter, Filter.TO_REVIEW)
        self._sounds_page_actions.append(_add(menu, "&Least Certain First", show_unreviewed, "Ctrl+Shift+R"))
        edits = [
            _add(menu, "&Accept and Go to Next", sounds.accept, "Ctrl+Return"),
            _add(menu, "Edit &Caption", inspector.editor.start_editing, "F2"),
            _add(menu, "Edit &Tags", inspector.review.tags.start_editing, "F3"),
            _add(menu, "Edit &Segment…", inspector.edit_segment, "F4"),
            _add(menu, "Edit Transcri&pt…", inspector.edit_transcript, "Ctrl+T"),
            _add(menu, "Edit &Multiple Sounds…", self._library_actions.edit_many, "Ctrl+E"),
            _add(menu, "Re&vert Edits", sounds.revert),
        ]
        alternatives = menu.addMenu("Use An&other Caption")
        for number in range(1, NUMBERED_ALTERNATIVES + 1):
            choose = partial(inspector.choose_alternative, number - 1)
            edits.append(_add(alternatives, f"Caption &{number}", choose, str(number)))
        menu.addSeparator()
        self._undo_actions += [
            _add(menu, "&Undo", sounds.undo, Key.Undo),
            _add(menu, "&Redo", sounds.redo, "Ctrl+Shift+Z", "Ctrl+Y"),
        ]
        edits += [
            _add(menu, "&Import Corrections…", self._library_actions.ask_for_corrections),
            _add(menu, "Train on My Correctio&ns", self._commands.train_on_corrections),
        ]
        self._sounds_page_actions += edits
        self._editing_actions += [*edits, *self._undo_actions]

    def _add_organise_menu(self, filing: FilingActions) -> None:
        menu = self._bar.addMenu("&Organise")
        common = [_add(menu, "Choose &Category…", filing.ask_for_category, "C")]
        for number in (1, 2, 3):
            _add(menu, f"Use Category &{number}", partial(filing.use_suggestion, number - 1), f"Alt+{number}")
        _add(menu, "C&lear Chosen Category", filing.clear_category)
        menu.addSeparator()
        common += [
            _add(menu, "Mark or Unmark &Favourite", filing.toggle_favourite, "F"),
            _add(menu, "Add to C&ollection…", filing.ask_for_collection, "B"),
            _add(menu, "Remo&ve from Collection", filing.remove_from_collection, "Shift+B"),
        ]
        menu.addSeparator()
        _add(menu, "&New Collection…", filing.ask_for_new_collection)
        _add(menu, "&Save This Search…", filing.ask_to_save_search, "Ctrl+Shift+S")
        self.selection_actions += common
        self._sounds_page_actions += menu.actions()
        self._editing_actions += menu.actions()

    def _add_catalogue_menu(self) -> None:
        menu = self._bar.addMenu("&Catalogue")
        catalogue = self._catalogue_actions
        self.selection_actions.append(_add(menu, "&Edit Catalogue Fields…", catalogue.edit_fields, "Ctrl+K"))
        _add(menu, "&Import a Catalogue…", self._library_actions.ask_for_corrections)
        _add(menu, "&Reviewer's Name…", catalogue.ask_for_reviewer)
        menu.addSeparator()
        _add(menu, "&Check Fixity…", catalogue.check_fixity)
        _add(menu, "Save Checksum &Manifest…", catalogue.ask_for_manifest)
        menu.addSeparator()
        _add(menu, "&Locate Folder…", catalogue.ask_to_locate)
        _add(menu, "&Forget Folder…", catalogue.ask_to_forget)
        self._sounds_page_actions += menu.actions()
        self._editing_actions += menu.actions()

    def _add_library_menu(self, status: StatusBar) -> None:
        menu = self._bar.addMenu("&Library")
        exports = self._export_actions
        transcript = self._sounds.inspector.transcript
        self._sounds_page_actions += [
            _add(menu, "&Search", self._sounds.search.focus_box, Key.Find),
            _add(menu, "Scan for &New and Changed Files", self._controller.rescan, "F5"),
            _add(menu, "Re&try Failed Files", self._sounds.retry_failures),
            _add(menu, "&Pause or Resume", status.toggle_pause, "Ctrl+P"),
        ]
        self._sounds_page_actions += [
            _add(menu, "Ne&xt Spoken Match", partial(transcript.step_to_match, 1), "Ctrl+G"),
            _add(menu, "Pre&vious Spoken Match", partial(transcript.step_to_match, -1), "Ctrl+Shift+G"),
        ]
        _add(menu, "Cance&l", status.cancel, "Ctrl+.")
        menu.addSeparator()
        file_changes = [
            _add(menu, "&Write Captions into Files…", exports.embed, "Ctrl+Shift+W"),
            _add(menu, "&Undo Writing…", exports.undo_embedding),
            _add(menu, "&Copy to UCS Names…", exports.ask_to_copy),
            _add(menu, "&Rename to UCS Names…", exports.name),
            _add(menu, "Un&do Renaming or Copying…", exports.undo_naming),
        ]
        self._sounds_page_actions += file_changes
        menu.addSeparator()
        self._editing_actions += [
            *file_changes,  # their undo history is in the library
            _add(menu, "&Folders…", self._library_actions.show_folders),
            _add(menu, "&Back Up…", self._library_actions.ask_to_back_up),
        ]
        _add(menu, "Rest&ore…", self._library_actions.ask_to_restore)

    def _add_live_menu(self, listening: LiveController, page: LivePage, overlay: Overlay) -> None:
        menu = self._bar.addMenu("L&ive")
        toggle_listening = _add(menu, "Start or Stop &Listening", self._commands.toggle_listening, "Ctrl+L")
        _add(menu, "Start or Stop &Recording", listening.toggle_recording)
        _add(menu, "Spoken &Words…", self._commands.open_speech_settings)
        at_login = _add(menu, "Start Listening at Lo&gin", self._toggle_start_at_login)
        at_login.setCheckable(True)
        menu.aboutToShow.connect(lambda: at_login.setChecked(starts_at_login()))
        menu.addSeparator()
        _add(menu, "&Alerts and Taught Sounds…", page.ask_about_alerts, "Ctrl+Shift+A")
        _add(menu, "Send Alerts to a &Phone or Smart Home…", page.ask_about_messages)
        dismiss = _add(menu, "&Dismiss Alerts", listening.dismiss, "Ctrl+D")
        _add(menu, "S&nooze Last Alert", listening.snooze_latest, "Ctrl+Shift+D")
        menu.addSeparator()
        toggle_overlay = _add(menu, "Show or Hide &Overlay", page.toggle_overlay, "Ctrl+Shift+L")
        _add(menu, "&Move Overlay with Keyboard", overlay.take_keyboard)
        _add(menu, "Overlay &Font and Colours…", overlay.ask_about_appearance)
        menu.addSeparator()
        self._live_page_actions += [
            _add(menu, "S&earch History", page.history.begin_search, Key.Find),
            _add(menu, "&Save History…", page.history.ask_to_save, Key.Save),
        ]
        self.tray_actions += [toggle_listening, toggle_overlay, dismiss, self._quit]

    def _add_view_menu(self) -> None:
        menu = self._bar.addMenu("&View")
        plots = self._sounds.inspector.plots
        player = self._sounds.inspector.player
        _add(menu, "&Sounds", self._commands.show_sounds, "Ctrl+1")
        _add(menu, "&Live", self._commands.show_live, "Ctrl+2")
        _add(menu, "&Train", self._commands.show_train, "Ctrl+3")
        menu.addSeparator()
        self._sounds_page_actions += [
            _add(menu, "Zoom &In", plots.zoom_in, "Ctrl++", "Ctrl+="),
            _add(menu, "Zoom &Out", plots.zoom_out, "Ctrl+-"),
            _add(menu, "&Zoom to Fit", plots.show_all, "Ctrl+0"),
            _add(menu, "Step &Back", lambda: plots.step(player.position_s, -1), ","),
            _add(menu, "Step &Forward", lambda: plots.step(player.position_s, 1), "."),
            _add(menu, "Set &Region Start", lambda: plots.mark(start_s=player.position_s), "I"),
            _add(menu, "Set Region &End", lambda: plots.mark(end_s=player.position_s), "O"),
            _add(menu, "&Clear Region", plots.clear_region, "Esc"),
        ]
        menu.addSeparator()
        self._sounds_page_actions.append(
            _add(menu, "Show or &Hide Sidebar", self._sounds.toggle_sidebar, "Ctrl+B")
        )
        menu.addMenu(self._sounds.table.header.menu)
        _add(menu, "Recent &Notices…", self._commands.show_recent_notices)
        appearances = menu.addMenu("&Appearance")
        for name, text in APPEARANCES.items():
            action = _add(appearances, text, partial(self._commands.set_appearance, name))
            action.setCheckable(True)
            self._appearance_actions[name] = action

    def _add_help_menu(self) -> None:
        show_about = partial(QMessageBox.about, self._bar.window(), "About ACT Captioner", ABOUT)
        about = _add(self._bar.addMenu("&Help"), "&About ACT Captioner", show_about)
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _toggle_start_at_login(self) -> None:
        try:
            set_start_at_login(not starts_at_login())
        except CaptionerError as error:
            self._commands.show_notice(str(error))


def _add(menu: QMenu, text: str, command: Command, *keys: str | QKeySequence.StandardKey) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: command())
    return action
