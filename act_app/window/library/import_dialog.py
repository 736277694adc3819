"""The preview of an import, with a choice of what each column is for."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from act_app.window.fitting import resize_within_screen
from act_app.window.library.preview import PreviewDialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.theme import Theme
from act_app.window.widgets import Grid, Label
from act_app.wording import target_label, unread_sheets
from act_core.formats.sheets import Sheet
from act_core.library.record import Change, Outcome, OutcomeReport
from act_core.library.table_mapping import Target, Use, own_field, suggested_map

SHOWN_COLUMNS = 7  # the rest scroll


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, controller: LibraryController, theme: Theme, sheet: Sheet) -> None:
        super().__init__(parent, controller, theme, f"Import {sheet.path.name}", "Apply")
        self._corrections = controller.library.corrections
        self._choices: dict[str, tuple[QComboBox, list[Target]]] = {}
        known = controller.library.records.fields.names()
        grid = Grid("Columns", "Column", "First value", "Import as")
        grid.show_rows([(heading, next(sheet.values(heading), ""), "") for heading in sheet.headings])
        for row, (heading, suggested) in enumerate(suggested_map(sheet).items()):
            targets = list(dict.fromkeys([*Use, *known, own_field(heading), suggested]))
            box = QComboBox()
            box.setAccessibleName(f"Import {heading} as")
            box.addItems(list(map(target_label, targets)))
            box.setCurrentIndex(targets.index(suggested))
            box.currentIndexChanged.connect(self.replan)
            grid.setCellWidget(row, 2, box)
            self._choices[heading] = box, targets
        grid.horizontalHeader().setSectionResizeMode(2, grid.horizontalHeader().ResizeMode.Stretch)
        rows = min(SHOWN_COLUMNS, len(sheet.headings)) + 1
        height = rows * grid.verticalHeader().defaultSectionSize() + 4
        grid.setFixedHeight(min(height, 2 * self.screen().availableGeometry().height() // 5))
        self.form.addRow(grid)
        if sheet.unread:
            self.form.addRow(Label(unread_sheets(sheet), "warning", wrap=True))
        self.begin(lambda: partial(self._corrections.plan, sheet, self.columns), self._import)
        resize_within_screen(self, 920, 640)

    @property
    def columns(self) -> dict[str, Target]:
        return {heading: targets[box.currentIndex()] for heading, (box, targets) in self._choices.items()}

    def choose(self, heading: str, target: Target) -> None:
        box, targets = self._choices[heading]
        box.setCurrentIndex(targets.index(target))

    def _import(self, changes: Sequence[Change], *, report: OutcomeReport) -> list[Outcome]:
        return [None for _ in self._corrections.apply(changes)]  # all are stored, or none is
