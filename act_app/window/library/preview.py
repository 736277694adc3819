"""A dialog that lists proposed changes, and makes them once the user agrees."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path, PurePath
from typing import Any, Protocol

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QWidget

from act_app.window.library.dialog import Dialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.table import Index, Role
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, tip
from act_app.wording import shown, summary_of
from act_core.library.record import Change, Outcome, OutcomeReport
from act_core.text import count_of

HEADINGS = ("File", "Field", "Now", "After")
Plan = Callable[[], Iterable[Change]]


class Apply(Protocol):
    def __call__(self, changes: Sequence[Change], /, *, report: OutcomeReport) -> list[Outcome]: ...


class ChangeModel(QAbstractTableModel):
    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._theme = theme
        self.changes: list[Change] = []

    def show_changes(self, changes: list[Change]) -> None:
        self.beginResetModel()
        self.changes = changes
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.changes)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return HEADINGS[section]
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        change = self.changes[index.row()]
        after = f"Not changed: {change.skipped}" if change.skipped else change.new
        text = shown((change.path, change.field, change.old, after)[index.column()])
        if role == Role.DisplayRole:
            is_naming = change.old == change.path
            is_path = (True, False, is_naming, is_naming and not change.skipped)[index.column()]
            return PurePath(text).name if is_path else text
        if role == Role.ForegroundRole and change.skipped:
            return QColor(self._theme.colours.error if change.is_error else self._theme.colours.muted)
        return tip(text) if role == Role.ToolTipRole else None


class PreviewDialog(Dialog):
    def __init__(
        self, parent: QWidget, controller: LibraryController, theme: Theme, title: str, verb: str
    ) -> None:
        super().__init__(parent, title, verb)
        self._controller = controller
        self.task = Task(self)
        self.model = ChangeModel(theme, self)
        self.summary = Label(wrap=True)
        self.warning = Label(role="warning", wrap=True)
        self.allow = QCheckBox()
        self._locked: list[Path] = []
        self._settled = QTimer(self, singleShot=True, interval=200)
        self._settled.timeout.connect(self._plan)
        self.allow.toggled.connect(self._enable)
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))
        self.task.busy_changed.connect(self._enable)

    def begin(self, plan: Callable[[], Plan], apply: Apply, *, warning: str = "") -> None:
        """`plan` reads the dialog's choices, and gives the function that lists the changes.

        With a `warning`, the user must allow changes to any read-only folder.
        """
        self._make_plan = plan
        self._apply = apply
        self._warning = warning
        view = QTableView(showGrid=False, wordWrap=False)
        view.setTabKeyNavigation(False)
        view.setAccessibleName("Changes")
        view.setModel(self.model)
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.verticalHeader().hide()
        header = view.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(22 * self.fontMetrics().horizontalAdvance("n"))
        header.setSectionResizeMode(len(HEADINGS) - 1, QHeaderView.ResizeMode.Stretch)
        self.present(view, self.summary, self.warning, self.allow, grow=view)
        self._plan()

    def replan(self) -> None:
        self.task.cancel()
        self._settled.start()
        self._enable()

    def accept(self) -> None:
        if self.go.isEnabled():
            for folder in self._locked:
                self._controller.library.permissions.set(folder, True)
            for row in range(self.form.count()):
                if (item := self.form.itemAt(row)) and (widget := item.widget()):
                    widget.setEnabled(False)
            changes = self.model.changes
            self.task.start(lambda run: self._change(run, changes), then=self._conclude)

    def done(self, result: int) -> None:
        self.task.close()
        self.task.join()  # the current file is either finished or unchanged
        self._controller.show()
        self._controller.changed.emit(None)
        super().done(result)

    def _plan(self) -> None:
        plan = self._make_plan()
        permissions = self._controller.library.permissions
        self._show(([], []))
        self.summary.say("Preparing the preview…", "muted")

        def work(run: Run) -> tuple[list[Change], list[Path]]:
            changes = []
            for change in plan():
                run.check()
                changes.append(change)
            if not self._warning:
                return changes, []
            folders = {Path(change.path).parent for change in changes if not change.skipped}
            return changes, sorted(folder for folder in folders if not permissions.of(folder))

        self.task.start(work, then=self._show)

    def _show(self, planned: tuple[list[Change], list[Path]]) -> None:
        changes, self._locked = planned
        self.model.show_changes(changes)
        self.summary.say(summary_of(changes), "")
        self.warning.say(self._warning)
        where = (
            f"“{shown(self._locked[0].name)}”"
            if len(self._locked) == 1
            else count_of(len(self._locked), "folder")
        )
        self.allow.setText(f"Allow changes to the files in {where.replace('&', '&&')} (read-only until now)")
        self.allow.setToolTip(tip("\n".join(map(str, self._locked[:20]))))
        self.allow.setChecked(False)
        self.allow.setVisible(bool(self._locked))
        self._enable()

    def _enable(self) -> None:
        ready = (
            not self.task.busy
            and not self._settled.isActive()
            and (self.allow.isChecked() or not self._locked)
        )
        self.go.setEnabled(ready and any(not change.skipped for change in self.model.changes))

    def _change(self, run: Run, changes: list[Change]) -> list[Outcome]:
        done = count(1)

        def report(_: Outcome) -> None:
            run.tell(self.summary.say, f"Working: {next(done):,} done…", "muted")

        return self._apply(changes, report=report)

    def _conclude(self, outcomes: list[Outcome]) -> None:
        errors = list(filter(None, outcomes))
        summary = f"Changed: {count_of(len(outcomes) - len(errors), 'sound')}."
        if not errors:
            self._controller.noticed.emit(summary)
            super().accept()
            return
        failed = (error.partition(": ") for error in errors)
        self._show(([Change(None, path, "file", skipped=why, is_error=True) for path, _, why in failed], []))
        self.summary.say(f"{summary} The files listed here could not be changed.", "error")
        self.leave.setText("Close")
