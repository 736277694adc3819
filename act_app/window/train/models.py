"""The installed models: use, rename, export, import and remove."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QInputDialog, QMessageBox

from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Grid, Label, ask_where_to_save, button, column, row
from act_core.errors import CaptionerError
from act_core.model_store.catalogue import (
    BUILTIN,
    EFFICIENTAT,
    FUSED,
    free_name,
    installed_models,
    remove_model,
    rename_model,
)

SUFFIX = "actmodel"


class ModelsCard(QFrame):
    chosen = Signal(str)
    changed = Signal(str, object)  # a model's name, and its new one or None if it has gone
    noticed = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.task = Task(self)
        self._names: list[str] = []  # of the table's rows
        self._in_use = ""
        self.table = Grid("Models", "Model", "Size", "State")
        self._use = button(theme, "Use", "", lambda: self.chosen.emit(self._current()))
        self._rename = button(theme, "Rename…", "", self._ask_for_name)
        self._remove = button(theme, "Remove…", "", self._ask_to_remove)
        self._export = button(theme, "Export…", "", self._ask_to_export)
        top = row(Label("Models", "title"), STRETCH, button(theme, "Import…", "import", self._ask_to_import))
        actions = row(self._use, self._rename, self._export, self._remove, STRETCH)
        self.setLayout(column(top, self.table, actions, grow=self.table, margin=14))
        self.setProperty("role", "card")
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(self._use.click)
        self.task.failed.connect(self.noticed)
        self.task.busy_changed.connect(self._enable)

    def refresh(self, in_use: str | None = None) -> None:
        """List the installed models again, and select the one in use."""
        self._in_use = in_use or self._in_use
        models = installed_models()
        self._names = [model.name for model in models]
        names_in_use = (BUILTIN, EFFICIENTAT) if self._in_use == FUSED else (self._in_use,)
        self.table.show_rows(
            [
                (model.name, f"{model.megabytes:.0f} MB", "In use" if model.name in names_in_use else "")
                for model in models
            ]
        )
        self.table.selectRow(self._names.index(self._in_use) if self._in_use in self._names else 0)
        self._enable()

    def rename(self, name: str, new_name: str) -> None:
        try:
            rename_model(name, new_name)
        except CaptionerError as error:
            self.noticed.emit(str(error))
        else:
            self.changed.emit(name, new_name)

    def remove(self, name: str) -> None:
        try:
            remove_model(name)
        except CaptionerError as error:
            self.noticed.emit(str(error))
        else:
            self.changed.emit(name, None)

    def install(
        self, source: Path, name: str, *, use: bool = False, then: Callable[[], object] = lambda: None
    ) -> None:
        """Import a model's file or folder under `name`, with a number added if that is taken."""

        def work(run: Run) -> None:
            from act_core.model_store.archive import import_model

            unique_name = free_name(name)
            import_model(source, unique_name)
            run.tell(self.changed.emit, unique_name, unique_name)
            state = "installed and in use" if use else "installed"
            run.tell(self.noticed.emit, f"The model {unique_name} is {state}.")
            if use:
                run.tell(self.chosen.emit, unique_name)
            run.tell(then)

        self.task.start(work)

    def export(self, name: str, path: Path) -> None:
        def work(run: Run) -> None:
            from act_core.model_store.archive import export_model

            export_model(name, path)
            run.tell(self.noticed.emit, f"The model {name} was exported to {path}")

        self.task.start(work)

    def _current(self) -> str:
        selected = self.table.currentRow()
        return self._names[selected] if 0 <= selected < len(self._names) else BUILTIN

    def _enable(self) -> None:
        self._use.setEnabled(self._current() != self._in_use)
        self._export.setEnabled(not self.task.busy)
        for action in (self._rename, self._remove):
            action.setEnabled(self._current() != BUILTIN and not self.task.busy)

    def _ask_for_name(self) -> None:
        name = self._current()
        new_name, accepted = QInputDialog.getText(self, "Rename model", "New name:", text=name)
        if accepted and new_name.strip() != name:
            self.rename(name, new_name.strip())

    def _ask_to_remove(self) -> None:
        name = self._current()
        choices = QMessageBox.StandardButton
        text = f"Remove the model {name}? This cannot be undone."
        box = QMessageBox(QMessageBox.Icon.Warning, "Remove model", text, choices.Yes | choices.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(choices.Cancel)
        if box.exec() == choices.Yes:
            self.remove(name)
        box.deleteLater()

    def _ask_to_export(self) -> None:
        name = self._current()
        ask_where_to_save(
            self, "Export model", f"{name}.{SUFFIX}", lambda path: self.export(name, Path(path))
        )

    def _ask_to_import(self) -> None:
        kinds = f"Models (*.{SUFFIX} *.zip);;All files (*)"
        path, _ = QFileDialog.getOpenFileName(self, "Import model", "", kinds)
        if path:
            self.install(Path(path), Path(path).stem)
