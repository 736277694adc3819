"""The dialog that checks files against their recorded checksums."""

from collections import Counter

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from act_app.window.library.dialog import Dialog, Scope
from act_app.window.sounds.controller import LibraryController
from act_app.window.tasks import Run, Task
from act_app.window.widgets import Grid, Label
from act_app.wording import fixity_summary
from act_core.library.fixity import Finding, Verdict

NOTE = "Each file is read to its end, and compared with the checksums from when it was first captioned."


class FixityDialog(Dialog):
    def __init__(self, parent: QWidget, controller: LibraryController, selected: list[int]) -> None:
        super().__init__(parent, "Check fixity", "Check")
        self._fixity = controller.library.fixity
        self.task = Task(self)
        self.faults: list[Finding] = []
        self.scope = Scope(selected, controller.ids, all_first=True)
        self.grid = Grid("Files that are not intact", "File", "Finding", stretch_all=True)
        self.summary = Label(wrap=True)
        self.accept_button = self.buttons.addButton(
            "&Accept Selected Change", QDialogButtonBox.ButtonRole.ActionRole
        )
        self.accept_button.setToolTip("Take the file as it is now for the right one")
        self.accept_button.clicked.connect(self._accept_change)
        self.cancel_button.setText("Close")
        self.form.addRow("&Sounds", self.scope)
        self.grid.itemSelectionChanged.connect(self._enable)
        self.task.busy_changed.connect(self._enable)
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))
        self._enable()
        self.present(self.grid, self.summary, note=NOTE, grow=self.grid)

    def accept(self) -> None:
        ids = self.scope.ids

        def check(run: Run) -> list[Finding]:
            findings = []
            for finding in self._fixity.check(ids, run.check):
                findings.append(finding)
                run.tell(self.summary.say, f"Checked {len(findings):,} of {len(ids):,}…", "muted")
            return findings

        self.summary.say("Checking…", "muted")
        self.task.start(check, then=self._show)

    def done(self, result: int) -> None:
        self.task.close()
        self.task.join()
        super().done(result)

    def _show(self, findings: list[Finding]) -> None:
        self.faults = [finding for finding in findings if finding.verdict is not Verdict.INTACT]
        self._list_faults()
        verdicts = Counter(finding.verdict for finding in findings)
        self.summary.say(fixity_summary(verdicts), "warning" if self.faults else "")

    def _list_faults(self) -> None:
        self.grid.clearSelection()
        self.grid.show_rows([(finding.path, str(finding)) for finding in self.faults])

    def _selected_change(self) -> Finding | None:
        chosen = (self.faults[index.row()] for index in self.grid.selectionModel().selectedRows())
        return next((finding for finding in chosen if finding.is_change), None)

    def _accept_change(self) -> None:
        if finding := self._selected_change():
            self.task.start(
                lambda run: self._fixity.accept([finding.id], run.check), then=lambda _: self._drop(finding)
            )

    def _drop(self, finding: Finding) -> None:
        self.grid.clearSelection()
        self.faults.remove(finding)
        self._list_faults()
        self.summary.say(f"{finding.path} was accepted as it is now.", "")

    def _enable(self) -> None:
        self.confirm_button.setEnabled(not self.task.busy)
        self.accept_button.setEnabled(not self.task.busy and self._selected_change() is not None)
