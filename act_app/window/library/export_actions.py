"""The window's commands to export, to write captions into recordings, and to give them UCS names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit

from act_app.window.library.dialog import Dialog, Scope
from act_app.window.library.preview import FIELD_LAYOUT, NAME_LAYOUT, Layout, PreviewDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.page import SoundsPage
from act_app.window.theme import Theme
from act_app.window.widgets import ask_where_to_save
from act_core.formats.media_types import media_type_of
from act_core.library.export_formats import EXPORT_FORMATS, ExportFormat
from act_core.library.permissions import CHECKSUM_WARNING, RENAMING_WARNING
from act_core.library.record import Record
from act_core.text import count_of

INCLUDE_UNSURE = "Include the unsure guesses that nobody has reviewed"
IGNORE_MANIFESTS = "Also change files that a checksum manifest lists"


class ExportActions:
    def __init__(self, page: SoundsPage, controller: LibraryController, theme: Theme) -> None:
        self._page = page
        self._controller = controller
        self._theme = theme
        self._library = controller.library

    def ask_to_export(self) -> None:
        dialog = Dialog(self._page, "Export", "Export…")
        shown = self._page.inspector.record
        scope = self._scope(all_first=not (shown and _is_video(shown)))
        formats = QComboBox()
        for name, export_format in EXPORT_FORMATS.items():
            formats.addItem(export_format.title, name)
        records = self._library.records.each(scope.ids)
        if scope.ids and all(map(_is_video, records)):
            formats.setCurrentIndex(formats.findData("srt"))
        sidecars = QCheckBox("As a sidecar file beside each recording")
        unsure = QCheckBox(INCLUDE_UNSURE)
        dialog.form.addRow("&Sounds", scope)
        dialog.form.addRow("&Format", formats)
        dialog.form.addRow("", sidecars)
        dialog.form.addRow("", unsure)

        def show_format() -> None:
            unsure.setEnabled(EXPORT_FORMATS[formats.currentData()].omits_unsure)

        def choose_output() -> None:
            format_name = formats.currentData()
            export = partial(self.export, scope.ids, format_name, include_unsure=unsure.isChecked())
            if sidecars.isChecked():
                export(None)
            else:
                self._ask_where(scope.ids, EXPORT_FORMATS[format_name], export)

        show_format()
        formats.currentIndexChanged.connect(show_format)
        dialog.present(then=choose_output)

    def export(
        self, ids: list[int], format_name: str, output: str | None, *, include_unsure: bool = False
    ) -> None:
        def export_and_describe(_: object) -> str:
            if errors := self._library.export(ids, format_name, output, include_unsure=include_unsure):
                notice = f"{count_of(len(errors), 'file')} could not be exported. {errors[0]}."
            else:
                notice = f"Exported to {output or 'sidecar files'}."
            if not include_unsure and (unsure := self._library.exports.count_with_guesses(ids, format_name)):
                notice += f" Unsure guesses about {count_of(unsure, 'sound')} were left out."
            return notice

        self._controller.jobs.start(export_and_describe, then=self._controller.noticed.emit)

    def embed(self) -> None:
        dialog = self._preview("Write captions into the files", "Write")
        scope = self._scope()
        embedding = self._library.embedding
        dialog.form.addRow("&Sounds", scope)
        scope.currentIndexChanged.connect(dialog.replan)
        replace = dialog.add_option("Also replace text that someone else wrote")
        unsure = dialog.add_option(INCLUDE_UNSURE)
        listed = dialog.add_option(IGNORE_MANIFESTS)
        dialog.begin(
            lambda: partial(
                embedding.plan,
                scope.ids,
                replace=replace.isChecked(),
                include_unsure=unsure.isChecked(),
                ignore_manifests=listed.isChecked(),
            ),
            embedding.apply,
            warning=CHECKSUM_WARNING,
        )

    def undo_embedding(self) -> None:
        dialog = self._preview("Undo the last write to the files", "Undo")
        scope = self._scope()
        embedding = self._library.embedding
        dialog.form.addRow("&Sounds", scope)
        scope.currentIndexChanged.connect(dialog.replan)
        listed = dialog.add_option(IGNORE_MANIFESTS)
        dialog.begin(
            lambda: partial(embedding.plan_undo, scope.ids, ignore_manifests=listed.isChecked()),
            partial(embedding.apply, undoing=True),
            warning=CHECKSUM_WARNING,
        )

    def ask_to_copy(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._page, "Choose a folder for the copies"):
            self.name(folder)

    def name(self, copy_to: str | None = None) -> None:
        verb = "Copy" if copy_to else "Rename"
        dialog = self._preview(f"{verb} to UCS names", verb, NAME_LAYOUT)
        scope = self._scope()
        naming = self._library.naming
        creator = QLineEdit(self._controller.settings.ucs_creator, placeholderText="Your initials")
        source = QLineEdit(self._controller.settings.ucs_source, placeholderText="The project or library")
        dialog.finished.connect(
            lambda: self._controller.remember(ucs_creator=creator.text(), ucs_source=source.text())
        )
        for label, widget in (("&Sounds", scope), ("&Creator ID", creator), ("S&ource ID", source)):
            dialog.form.addRow(label, widget)
        for signal in (scope.currentIndexChanged, creator.textChanged, source.textChanged):
            signal.connect(dialog.replan)
        unsure = dialog.add_option(INCLUDE_UNSURE)
        listed = dialog.add_option(IGNORE_MANIFESTS)
        dialog.form.setRowVisible(listed, not copy_to)  # copying changes no original
        dialog.begin(
            lambda: partial(
                naming.plan,
                scope.ids,
                copy_to=copy_to,
                creator=creator.text(),
                source=source.text(),
                include_unsure=unsure.isChecked(),
                ignore_manifests=listed.isChecked(),
            ),
            naming.apply,
            warning="" if copy_to else RENAMING_WARNING,
        )

    def undo_naming(self) -> None:
        naming = self._library.naming
        dialog = self._preview("Undo the last renaming or copying", "Undo", NAME_LAYOUT)
        listed = dialog.add_option(IGNORE_MANIFESTS)
        dialog.begin(
            lambda: partial(naming.plan_undo, ignore_manifests=listed.isChecked()),
            partial(naming.apply, undoing=True),
        )

    def _ask_where(self, ids: list[int], export_format: ExportFormat, export: Callable[[str], None]) -> None:
        if export_format.render_many or len(ids) == 1:
            stem = Path(self._library.records[ids[0]].name).stem if len(ids) == 1 else "captions"
            ask_where_to_save(self._page, "Export", stem + export_format.suffix, export)
        elif folder := QFileDialog.getExistingDirectory(self._page, "Choose a folder for the exported files"):
            export(folder)

    def _scope(self, *, all_first: bool = False) -> Scope:
        self._page.inspector.commit()
        return Scope(self._page.table.selected(), self._controller.ids, all_first=all_first)

    def _preview(self, title: str, verb: str, layout: Layout = FIELD_LAYOUT) -> PreviewDialog:
        return PreviewDialog(self._page, self._controller, self._theme, title, verb, layout)


def _is_video(record: Record) -> bool:
    return media_type_of(record.name).startswith("video/")
