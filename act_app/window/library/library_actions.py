"""The commands that maintain the library: edits of many sounds, corrections, folders and backups."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem

from act_app.window.library.dialog import Dialog
from act_app.window.library.edit_many import EditManyDialog
from act_app.window.library.import_dialog import ImportDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.editor import EDITING_IS_OFF
from act_app.window.sounds.page import SoundsPage
from act_app.window.theme import Theme
from act_app.window.widgets import Grid, ask_where_to_save
from act_app.wording import origin_of, shown
from act_core import Library
from act_core.library.fixity import recorded_checksums
from act_core.library.permissions import CHECKSUM_WARNING, RENAMING_WARNING
from act_core.library.record import Record
from act_core.library.rename_planner import suggested_name
from act_core.paths import home

MAX_VERSIONS_SHOWN = 5


class LibraryActions:
    def __init__(self, page: SoundsPage, controller: LibraryController, theme: Theme) -> None:
        self._page = page
        self._controller = controller
        self._theme = theme
        self._library = controller.library

    def edit_many(self) -> None:
        self._page.inspector.commit()
        EditManyDialog(self._page, self._controller, self._page.table.selected())

    def ask_for_corrections(self) -> None:
        kinds = "Tables (*.csv *.CSV *.tsv *.txt *.xlsx *.XLSX);;All files (*)"
        if table := QFileDialog.getOpenFileName(
            self._page, "Choose a catalogue or a corrected table", "", kinds
        )[0]:
            self.import_corrections(table)

    def import_corrections(self, table: str) -> None:
        if not self._controller.editor.is_enabled:
            self._controller.noticed.emit(EDITING_IS_OFF)
            return
        self._page.inspector.commit()
        self._controller.jobs.start(
            lambda _: self._library.corrections.read(table),
            then=partial(ImportDialog, self._page, self._controller, self._theme),
        )

    def save_corrections(self, then: Callable[[Path], object]) -> None:
        """Save the edited sounds as a table of training examples, and call `then` with its path."""
        self._page.inspector.commit()
        table = home() / "corrections.csv"
        library = self._library
        self._controller.jobs.start(
            lambda _: library.corrections.save_examples(library.ids("edited:yes"), table),
            then=lambda _: then(table),
        )

    def show_metadata(self) -> None:
        from act_core.metadata.rewrite import read_metadata  # it loads FFmpeg

        if record := self._page.inspector.record:
            self._controller.jobs.start(
                lambda _: read_metadata(record.path).fields, then=partial(self._show_fields, record)
            )

    def show_folders(self) -> None:
        dialog = Dialog(self._page, "Folders")
        permissions = self._library.permissions
        folders = QListWidget()
        folders.setAccessibleName("Folders whose files may be changed")
        paths = permissions.folders()
        for path, writable in paths.items():
            QListWidgetItem(shown(path), folders).setCheckState(
                Qt.CheckState.Checked if writable else Qt.CheckState.Unchecked
            )

        def set_writable(item: QListWidgetItem) -> None:
            path = list(paths)[folders.row(item)]
            writable = item.checkState() == Qt.CheckState.Checked
            self._controller.jobs.start(lambda _: permissions.set(path, writable))

        folders.itemChanged.connect(set_writable)
        note = f"Tick a folder to allow changes to its files. {CHECKSUM_WARNING} {RENAMING_WARNING}"
        dialog.present(folders, note=note, grow=folders)

    def ask_to_back_up(self) -> None:
        def back_up(file: str) -> None:
            notify = partial(self._controller.noticed.emit, f"The library was backed up to {file}")
            self._controller.jobs.start(lambda _: self._library.back_up(file), then=lambda _: notify())

        self._page.inspector.commit()
        ask_where_to_save(self._page, "Back up the library", "library-backup.db", back_up)

    def ask_to_restore(self) -> None:
        if backup := QFileDialog.getOpenFileName(self._page, "Restore a backup", "", "Libraries (*.db)")[0]:
            self.restore(backup)

    def restore(self, backup: str) -> None:
        def show(kept: Path | None) -> None:
            notice = "The backup was restored."
            if kept:
                notice += f" The previous library is kept as {kept}."
            if self._controller.library_error:
                notice += " Restart the app to use the restored one."
            self._controller.noticed.emit(notice)
            self._controller.show(like=None)

        self._page.inspector.inspect(None)
        self._controller.editor.pending.flush()
        self._controller.pause(True)
        self._controller.worker.withdraw()
        # On the worker's thread, so that no result lands on another sound's id in the restored library.
        self._controller.worker.task.start(
            lambda _: Library.restore(backup, self._controller.library_path), then=show
        )

    def _show_fields(self, record: Record, fields: dict[str, str]) -> None:
        dialog = Dialog(self._page, f"Metadata of {record.name}")
        grid = Grid("Metadata", "Field", "Text")
        rows = [(name, shown(text)) for name, text in fields.items()]
        grid.show_rows(rows or [("This file has no metadata.", "")])
        grid.stretch_last()
        notes = []
        if record.model:
            notes.append(origin_of(record))
        if checksums := recorded_checksums(self._library.database, record.id):
            notes.append(f"Recorded SHA-256: {checksums.sha256}")
            notes += [f"Recorded MD5 of the audio: {checksums.audio_md5}"] if checksums.audio_md5 else []
        if authorship := self._page.inspector.authorship:
            notes.append(authorship)
        if name := suggested_name(record):
            notes.append(f"Suggested UCS name: {name}")
        for version in self._library.former_versions(record.id)[-MAX_VERSIONS_SHOWN:]:
            notes.append(f"Until {version.replaced_at[:10]}, the file's SHA-256 was {version.sha256}.")
        dialog.present(grid, note="\n".join(notes), grow=grid)
