"""Shows what a job would change, and makes the changes only when told to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QWidget

from act_app.window.library.dialog import Dialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.table import Index, Role
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, tip
from act_app.wording import shown
from act_core.library.record import Change
from act_core.text import count_of

HEADINGS = ("File", "Field", "Now", "After")
Plan = Callable[[], Iterable[Change]]
Apply = Callable[[Sequence[Change]], Iterable[str | None]]


class ChangeModel(QAbstractTableModel):
    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._theme, self.changes = theme, list[Change]()

    def show_changes(self, changes: list[Change]) -> None:
        self.beginResetModel()
        self.changes = changes
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.changes)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return (
            HEADINGS[section]
            if (orientation, role) == (Qt.Orientation.Horizontal, Role.DisplayRole)
            else None
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        change, column = self.changes[index.row()], index.column()
        after = f"Left alone: {change.skipped}" if change.skipped else change.new
        text = shown((change.path, change.field, change.old, after)[column])
        if role == Role.DisplayRole:
            is_path = column == 0 or (
                column > 1 and change.old == change.path and not (column == 3 and change.skipped)
            )
            return PurePath(text).name if is_path else text
        if role == Role.ForegroundRole and change.skipped:
            return QColor(self._theme.colours.error if change.is_error else self._theme.colours.muted)
        return tip(text) if role == Role.ToolTipRole else None


class PreviewDialog(Dialog):
    def __init__(
        self, parent: QWidget, controller: LibraryController, theme: Theme, title: str, verb: str
    ) -> None:
        super().__init__(parent, title, verb)
        self._controller, self.task, self.model = controller, Task(self), ChangeModel(theme, self)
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
        """`plan` reads the dialog's choices, and gives the work. A `warning` asks for leave."""
        self._make_plan, self._apply, self._warning = plan, apply, warning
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
            self.task.start(lambda run: list(self._change(run, changes)), then=self._conclude)

    def done(self, result: int) -> None:
        self.task.close()
        self.task.join()  # the file in hand is finished, or left as it was
        self._controller.show()
        self._controller.changed.emit(None)
        super().done(result)

    def _plan(self) -> None:
        plan, needs_leave = self._make_plan(), bool(self._warning)
        self._show(([], []))
        self.summary.say("Looking…", "muted")

        def work(run: Run) -> tuple[list[Change], list[Path]]:
            changes = [change for change in plan() if run.check() is None]  # type: ignore[func-returns-value]
            folders = {Path(change.path).parent for change in changes if needs_leave and not change.skipped}
            return changes, sorted(
                folder for folder in folders if not self._controller.library.permissions.of(folder)
            )

        self.task.start(work, then=self._show)

    def _show(self, planned: tuple[list[Change], list[Path]]) -> None:
        changes, self._locked = planned
        self.model.show_changes(changes)
        files, left = len({c.path for c in changes if not c.skipped}), [c.path for c in changes if c.skipped]
        summary = f"This will change {count_of(files, 'sound')}." if files else "There is nothing to change."
        if left:
            summary += f" Left alone: {count_of(len(left), 'field')} of {count_of(len(set(left)), 'sound')}."
        self.summary.say(summary, "")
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

    def _change(self, run: Run, changes: list[Change]) -> Iterator[str | None]:
        for done, outcome in enumerate(self._apply(changes), start=1):
            yield outcome
            run.tell(self.summary.say, f"Working: {done:,} done…", "muted")

    def _conclude(self, outcomes: list[str | None]) -> None:
        errors = list(filter(None, outcomes))
        summary = f"Changed: {count_of(len(outcomes) - len(errors), 'sound')}."
        if not errors:
            self._controller.noticed.emit(summary)
            super().accept()
            return
        failed = (error.partition(": ") for error in errors)
        self._show(([Change(None, path, "file", skipped=why, is_error=True) for path, _, why in failed], []))
        self.summary.say(f"{summary} These were not.", "error")
        self.leave.setText("Close")
