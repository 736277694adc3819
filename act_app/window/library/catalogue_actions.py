"""The commands that keep an archive: its fields, fixity, drives, and a library for each accession."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit

from act_app.window.library.dialog import Dialog, Scope
from act_app.window.library.fields_dialog import FieldsDialog
from act_app.window.library.fixity_dialog import FixityDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.tasks import Run
from act_app.window.widgets import Grid, Label, ask_where_to_save
from act_app.wording import merge_summary
from act_core import Library, LibraryError
from act_core.library.edits import login_name
from act_core.library.merging import Merge
from act_core.library.record import Presence
from act_core.output import is_library
from act_core.text import count_of

LIBRARIES = "Libraries (*.db)"
NOT_GONE = "Select a sound that is offline or missing, to say what became of its folder."


class CatalogueActions:
    def __init__(
        self, page: SoundsPage, controller: LibraryController, switch: Callable[[str], object]
    ) -> None:
        """`switch` shows the library at a path in place of this one, or the main library for no path."""
        self._page = page
        self._controller = controller
        self._library = controller.library
        self._switch = switch
        facts = page.inspector.facts
        facts.editing_requested.connect(self.edit_fields)
        facts.locating_requested.connect(self.ask_to_locate)
        facts.forgetting_requested.connect(self.ask_to_forget)

    def edit_fields(self) -> FieldsDialog:
        self._page.inspector.commit()
        return FieldsDialog(self._page, self._controller, self._page.table.selected())

    def ask_for_reviewer(self) -> None:
        dialog = Dialog(self._page, "Reviewer", "OK")
        name = QLineEdit(self._controller.settings.reviewer, placeholderText=login_name())
        dialog.form.addRow("Your &name", name)
        dialog.present(
            note="Each review that you make from now on records this name, and the time.",
            then=lambda: self._controller.remember(reviewer=name.text().strip()),
        )

    def check_fixity(self) -> FixityDialog:
        return FixityDialog(self._page, self._controller, self._page.table.selected())

    def ask_for_manifest(self) -> None:
        dialog = Dialog(self._page, "Save a checksum manifest", "Save…")
        scope = Scope(self._page.table.selected(), self._controller.ids, all_first=True)
        dialog.form.addRow("&Sounds", scope)

        def ask_where() -> None:
            ids = scope.ids
            ask_where_to_save(
                self._page, "Save", "manifest-sha256.txt", lambda file: self._manifest(ids, file)
            )

        dialog.present(note="It lists each file's SHA-256 from when it was first captioned.", then=ask_where)

    def ask_to_locate(self) -> None:
        old = self._gone_folder()
        if old and (new := QFileDialog.getExistingDirectory(self._page, f"Where is {Path(old).name} now?")):
            self.locate(old, new)

    def locate(self, old: str, new: str) -> None:
        folders = self._library.folders

        def work(run: Run) -> str:
            found = folders.locate(old, new, lambda _: run.check())
            left = folders.count(old)
            return f"Found {count_of(found, 'sound')}." + (f" {left:,} could not be matched." if left else "")

        self._controller.noticed.emit(f"Comparing the files in {new} with their checksums…")
        self._controller.scanner.start(work, then=self._rescan)

    def ask_to_forget(self) -> None:
        if not (folder := self._gone_folder()):
            return
        folders = self._library.folders
        sounds = count_of(folders.count(folder), "sound")

        def work(_: Run) -> str:
            folders.forget(folder)
            return f"Forgot {folder}."

        dialog = Dialog(self._page, "Forget a folder", "Forget")
        dialog.present(
            Label(f"Remove {sounds} in {folder} from the library?", wrap=True),
            note="No file is deleted. If you add the folder again, its sounds come back with their edits.",
            then=lambda: self._controller.jobs.start(work, then=self._relist),
        )

    def ask_for_new_library(self) -> None:
        dialog = ask_where_to_save(self._page, "Make a library", "accession.db", self.make_library)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # nothing is ever replaced

    def make_library(self, file: str) -> None:
        if Path(file).exists():
            self._controller.noticed.emit(f"{file} exists already. Open it, or choose another name.")
        else:
            self._open(file)

    def ask_for_library(self) -> None:
        if file := QFileDialog.getOpenFileName(self._page, "Open a library", "", LIBRARIES)[0]:
            self.open_library(file)

    def open_library(self, file: str) -> None:
        if is_library(Path(file)):
            self._open(file)
        else:
            self._controller.noticed.emit(f"{file}: this is not a library.")

    def open_main_library(self) -> None:
        self._switch("")

    def ask_to_merge(self) -> None:
        title = "Choose a library to merge into this one"
        if file := QFileDialog.getOpenFileName(self._page, title, "", LIBRARIES)[0]:
            self.merge(file)

    def merge(self, file: str) -> None:
        self._page.inspector.commit()
        self._controller.jobs.start(lambda run: self._library.merge(file, run.check), then=self._show_merge)

    def _open(self, file: str) -> None:
        """The window stays as it is if that library cannot be used."""
        try:
            Library(file).close()
        except LibraryError as error:
            self._controller.noticed.emit(f"{error}.")
        else:
            self._switch(file)

    def _manifest(self, ids: list[int], file: str) -> None:
        def work(_: Run) -> str:
            count = self._library.fixity.save_manifest(ids, file)
            left = f" {len(ids) - count:,} with no checksum yet were left out." if count < len(ids) else ""
            return f"Listed {count_of(count, 'file')} in {file}.{left}"

        self._controller.jobs.start(work, then=self._controller.noticed.emit)

    def _gone_folder(self) -> str | None:
        record = self._page.inspector.record
        if record and record.presence is not Presence.HERE:
            return self._library.folders.gone_with(record.path)
        self._controller.noticed.emit(NOT_GONE)
        return None

    def _show_merge(self, merge: Merge) -> None:
        self._relist(merge_summary(merge))
        if merge.conflicts:
            grid = Grid("Differences", "What was not merged", stretch_all=True)
            grid.show_rows([(conflict,) for conflict in merge.conflicts])
            Dialog(self._page, "Differences between the libraries").present(grid, grow=grid)

    def _relist(self, notice: str) -> None:
        self._controller.noticed.emit(notice)
        self._controller.show()
        self._controller.changed.emit(None)

    def _rescan(self, notice: str) -> None:
        """Files that are new in a located folder have no jobs yet."""
        self._relist(notice)
        self._controller.rescan()
