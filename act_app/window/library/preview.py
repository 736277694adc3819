"""A dialog that lists proposed changes, and makes them once the user agrees."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Protocol

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QTableView, QWidget

from act_app.window.fitting import resize_within_screen
from act_app.window.library.dialog import Dialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.table import Index, Role
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, tip
from act_app.wording import shown, summary_of
from act_core.library.record import Change, Outcome, OutcomeReport
from act_core.library.rename_planner import Action
from act_core.text import count_of

_MAX_FOLDERS_IN_TOOLTIP = 20
_MEASURED_TEXTS = 50
_CELL_PADDING = 28
Plan = Callable[[], Iterable[Change]]


class Apply(Protocol):
    def __call__(self, changes: Sequence[Change], /, *, report: OutcomeReport) -> list[Outcome]: ...


class _Preview(NamedTuple):
    changes: list[Change]
    read_only_folders: list[Path]  # those that the changes are in


class _Cell(NamedTuple):
    text: str | None
    is_path: bool = False  # then only its name is shown, and its tooltip has the rest
    with_folder: bool = False  # since every tape has a side-A.wav

    @property
    def short(self) -> str:
        if not self.is_path:
            return shown(self.text)
        path = PurePath(shown(self.text))
        return f"{path.name} in {path.parent.name}" if self.with_folder and path.parent.name else path.name


class Layout(NamedTuple):
    headings: tuple[str, ...]
    cells_of: Callable[[Change], tuple[_Cell, ...]]
    fitted: bool = False  # whether the columns are as wide as their text


def _field_cells(change: Change) -> tuple[_Cell, ...]:
    after = f"Not changed: {change.skipped}" if change.skipped else change.new
    # A table's row that fits no sound may give an identifier, such as MV/9.
    is_path = change.id is not None or PurePath(change.path).is_absolute()
    return _Cell(change.path, is_path, with_folder=True), _Cell(change.field), _Cell(change.old), _Cell(after)


def _name_cells(change: Change) -> tuple[_Cell, ...]:
    note = change.skipped
    if change.guess:
        note = f"the {change.guess} {'are guesses' if ' and ' in change.guess else 'is a guess'}"
    elif not note and change.field not in (Action.RENAME, Action.COPY):
        note = change.field
    note = f"Not changed: {note}" if change.skipped else note[:1].upper() + note[1:]
    return (
        _Cell(change.old or change.path, is_path=True),
        _Cell(change.new, is_path=True),
        _Cell(note),
    )


FIELD_LAYOUT = Layout(("File", "Field", "Now", "After"), _field_cells)
NAME_LAYOUT = Layout(("Now", "After", "Note"), _name_cells, fitted=True)


class ChangeModel(QAbstractTableModel):
    def __init__(self, theme: Theme, layout: Layout, parent: QWidget) -> None:
        super().__init__(parent)
        self.layout = layout
        self._theme = theme
        self.changes: list[Change] = []

    def show_changes(self, changes: list[Change]) -> None:
        self.beginResetModel()
        self.changes = changes
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.changes)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.layout.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.layout.headings[section]
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        change = self.changes[index.row()]
        cell = self.layout.cells_of(change)[index.column()]
        if role == Role.DisplayRole:
            return cell.short
        if role == Role.ForegroundRole and change.skipped:
            return QColor(self._theme.colours.error if change.is_error else self._theme.colours.muted)
        if role == Role.ForegroundRole and change.guess:
            return QColor(self._theme.colours.warning)
        return tip(shown(cell.text)) if role == Role.ToolTipRole else None


class PreviewDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: LibraryController,
        theme: Theme,
        title: str,
        verb: str,
        layout: Layout = FIELD_LAYOUT,
    ) -> None:
        super().__init__(parent, title, verb)
        self._controller = controller
        self.task = Task(self)
        self.model = ChangeModel(theme, layout, self)
        self.summary = Label(wrap=True)
        self.warning = Label(role="warning", wrap=True)
        self.allow = QCheckBox()
        self._read_only_folders: list[Path] = []
        self._replan_timer = QTimer(self, singleShot=True, interval=200)
        self._replan_timer.timeout.connect(self._plan)
        self.allow.toggled.connect(self._enable)
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))
        self.task.busy_changed.connect(self._enable)

    def add_option(self, text: str) -> QCheckBox:
        """A check box that makes the preview again when it is toggled."""
        box = QCheckBox(text)
        box.toggled.connect(self.replan)
        self.form.addRow("", box)
        return box

    def begin(self, plan: Callable[[], Plan], apply: Apply, *, warning: str = "") -> None:
        """`plan` reads the dialog's choices, and returns the function that lists the changes.

        With a `warning`, the user must allow changes to any read-only folder.
        """
        self._make_plan = plan
        self._apply = apply
        self._warning = warning
        self.view = view = QTableView(showGrid=False, wordWrap=False)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.setTabKeyNavigation(False)
        view.setAccessibleName("Changes")
        view.setModel(self.model)
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.verticalHeader().hide()
        header = view.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(22 * self.fontMetrics().horizontalAdvance("n"))
        header.setStretchLastSection(True)
        self.present(view, self.summary, self.warning, self.allow, grow=view)
        if self.model.layout.fitted:
            resize_within_screen(self, 1_040, 620)
        self._plan()

    def replan(self) -> None:
        self.task.cancel()
        self._replan_timer.start()
        self._enable()

    def accept(self) -> None:
        if self.confirm_button.isEnabled():
            for row in range(self.form.count()):
                if (item := self.form.itemAt(row)) and (widget := item.widget()):
                    widget.setEnabled(False)
            preview = _Preview(self.model.changes, self._read_only_folders)
            self.task.start(lambda run: self._change(run, preview), then=self._conclude)

    def done(self, result: int) -> None:
        self.task.close()
        self.task.join()  # the current file is either finished or unchanged
        self._controller.show()
        self._controller.changed.emit(None)
        super().done(result)

    def _plan(self) -> None:
        plan = self._make_plan()
        permissions = self._controller.library.permissions
        self._show(_Preview([], []))
        self.summary.say("Preparing the preview…", "muted")

        def work(run: Run) -> _Preview:
            changes = []
            for change in plan():
                run.check()
                changes.append(change)
            if not self._warning:
                return _Preview(changes, [])
            folders = {Path(change.path).parent for change in changes if not change.skipped}
            return _Preview(changes, sorted(folder for folder in folders if not permissions.of(folder)))

        self.task.start(work, then=self._show)

    def _show(self, planned: _Preview) -> None:
        changes, self._read_only_folders = planned
        self.model.show_changes(changes)
        if self.model.layout.fitted:
            self._fit_columns()
        self.summary.say(summary_of(changes), "")
        self.warning.say(self._warning)
        where = count_of(len(self._read_only_folders), "folder")
        if len(self._read_only_folders) == 1:
            where = f"“{shown(self._read_only_folders[0].name)}”".replace(
                "&", "&&"
            )  # a single & marks a shortcut
        self.allow.setText(f"Allow changes to the files in {where} (read-only until now)")
        self.allow.setToolTip(tip("\n".join(map(str, self._read_only_folders[:_MAX_FOLDERS_IN_TOOLTIP]))))
        self.allow.setChecked(False)
        self.allow.setVisible(bool(self._read_only_folders))
        self._enable()

    def _fit_columns(self) -> None:
        """Qt's own fitting measures only the rows near those in view."""
        metrics = self.view.fontMetrics()
        rows = map(self.model.layout.cells_of, self.model.changes)
        for index, cells in enumerate(zip(*rows, strict=True)):
            longest = heapq.nlargest(_MEASURED_TEXTS, (cell.short for cell in cells), key=len)
            width = max(map(metrics.horizontalAdvance, [*longest, self.model.layout.headings[index]]))
            self.view.setColumnWidth(index, width + _CELL_PADDING)

    def _enable(self) -> None:
        is_current = not self.task.busy and not self._replan_timer.isActive()
        is_allowed = self.allow.isChecked() or not self._read_only_folders
        has_changes = any(not change.skipped for change in self.model.changes)
        self.confirm_button.setEnabled(is_current and is_allowed and has_changes)

    def _change(self, run: Run, preview: _Preview) -> list[Outcome]:
        for folder in preview.read_only_folders:  # not on the window's thread, since it may wait for a lock
            self._controller.library.permissions.set(folder, True)
        done = count(1)

        def report(_: Outcome) -> None:
            run.tell(self.summary.say, f"Working: {next(done):,} done…", "muted")

        return self._apply(preview.changes, report=report)

    def _conclude(self, outcomes: list[Outcome]) -> None:
        errors = list(filter(None, outcomes))
        summary = f"Changed: {count_of(len(outcomes) - len(errors), 'sound')}."
        if not errors:
            self._controller.noticed.emit(summary)
            super().accept()
            return
        failures = []
        for error in errors:
            path, _, reason = error.partition(": ")
            failures.append(Change(None, path, "file", skipped=reason, is_error=True))
        self._show(_Preview(failures, []))
        self.summary.say(f"{summary} The files listed here could not be changed.", "error")
        self.cancel_button.setText("Close")
