"""The window's commands to export, to write captions into recordings, and to give them UCS names."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit

from act_app.window.library.dialog import Dialog, Scope
from act_app.window.library.preview import PreviewDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.theme import Theme
from act_app.window.widgets import ask_where_to_save
from act_core.library.permissions import CHECKSUM_WARNING, RENAMING_WARNING
from act_core.options import EXPORTS, TIMED_EXPORTS
from act_core.text import count_of

FORMAT_NAMES = {
    "csv": "CSV (can be corrected and imported again)",
    "json": "JSON Lines",
    "srt": "SRT subtitles",
    "vtt": "WebVTT subtitles",
    "audacity": "Audacity labels",
    "pbcore": "PBCore",
    "dublin-core": "Dublin Core",
    "dcase": "DCASE CSV",
}


class ExportActions:
    def __init__(self, page: SoundsPage, controller: LibraryController, theme: Theme) -> None:
        self._page = page
        self._controller = controller
        self._theme = theme
        self._library = controller.library

    def ask_to_export(self) -> None:
        dialog = Dialog(self._page, "Export", "Export…")
        scope = self._scope(all_first=True)
        kind = QComboBox()
        sidecars = QCheckBox("As a sidecar file beside each recording")
        for name in EXPORTS:
            kind.addItem(FORMAT_NAMES[name], name)
        dialog.form.addRow("&Sounds", scope)
        dialog.form.addRow("&Format", kind)
        dialog.form.addRow("", sidecars)
        dialog.present(then=lambda: self._ask_where(scope.ids, kind.currentData(), sidecars.isChecked()))

    def export(self, ids: list[int], format_name: str, output: str | None) -> None:
        def announce(errors: list[str]) -> None:
            failures = f" {count_of(len(errors), 'file')} could not be written. {errors[0]}" if errors else ""
            self._controller.noticed.emit(f"Exported to {output or 'sidecar files'}.{failures}")

        self._controller.jobs.start(lambda _: self._library.export(ids, format_name, output), then=announce)

    def embed(self) -> None:
        dialog = self._preview("Write captions into the files", "Write")
        scope = self._scope()
        replace = QCheckBox("Also replace text that someone else wrote")
        embedding = self._library.embedding
        dialog.form.addRow("&Sounds", scope)
        dialog.form.addRow("", replace)
        for signal in (scope.currentIndexChanged, replace.toggled):
            signal.connect(dialog.replan)
        dialog.begin(
            lambda: partial(embedding.plan, scope.ids, replace=replace.isChecked()),
            embedding.apply,
            warning=CHECKSUM_WARNING,
        )

    def undo_embedding(self) -> None:
        dialog = self._preview("Undo the last write to the files", "Undo")
        scope = self._scope()
        embedding = self._library.embedding
        dialog.form.addRow("&Sounds", scope)
        scope.currentIndexChanged.connect(dialog.replan)
        dialog.begin(
            lambda: partial(embedding.plan_undo, scope.ids),
            partial(embedding.apply, undoing=True),
            warning=CHECKSUM_WARNING,
        )

    def ask_to_copy(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._page, "Choose a folder for the copies"):
            self.name(folder)

    def name(self, copy_to: str | None = None) -> None:
        verb = "Copy" if copy_to else "Rename"
        dialog = self._preview(f"{verb} to UCS names", verb)
        scope = self._scope()
        naming = self._library.naming
        creator = QLineEdit(placeholderText="Your initials")
        source = QLineEdit(placeholderText="The project or library")
        for label, widget in (("&Sounds", scope), ("&Creator ID", creator), ("S&ource ID", source)):
            dialog.form.addRow(label, widget)
        for signal in (scope.currentIndexChanged, creator.textChanged, source.textChanged):
            signal.connect(dialog.replan)
        dialog.begin(
            lambda: partial(
                naming.plan, scope.ids, copy_to=copy_to, creator=creator.text(), source=source.text()
            ),
            naming.apply,
            warning="" if copy_to else RENAMING_WARNING,
        )

    def undo_naming(self) -> None:
        naming = self._library.naming
        dialog = self._preview("Undo the last renaming or copying", "Undo")
        dialog.begin(lambda: naming.plan_undo, partial(naming.apply, undoing=True))

    def _ask_where(self, ids: list[int], format_name: str, sidecars: bool) -> None:
        export = partial(self.export, ids, format_name)
        if sidecars:
            export(None)
        elif format_name not in TIMED_EXPORTS or len(ids) == 1:
            stem = Path(self._library.records[ids[0]].name).stem if len(ids) == 1 else "captions"
            ask_where_to_save(self._page, "Export", stem + EXPORTS[format_name], export)
        elif folder := QFileDialog.getExistingDirectory(self._page, "Choose a folder for the exported files"):
            export(folder)

    def _scope(self, *, all_first: bool = False) -> Scope:
        self._page.inspector.commit()
        return Scope(self._page.table.selected(), self._controller.ids, all_first=all_first)

    def _preview(self, title: str, verb: str) -> PreviewDialog:
        return PreviewDialog(self._page, self._controller, self._theme, title, verb)
