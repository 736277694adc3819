"""The sound's UCS category beside the next best, and the evidence for it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from act_app.window.sounds.columns import category_tip
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, ShortenedLabel, button, column, restyle, row, tip
from act_core.library.categories.suggestion import COUNT
from act_core.library.record import Record


class CategoryRow(QWidget):
    suggestion_chosen = Signal(int)  # its index
    picker_requested = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.buttons = [
            button(theme, f"Category {index + 1}", "", partial(self.suggestion_chosen.emit, index))
            for index in range(COUNT)
        ]
        self.other_button = button(theme, "Other…", "", self.picker_requested.emit)
        self.other_button.setToolTip("Choose any UCS category (C)")
        for one in (*self.buttons, self.other_button):
            one.setProperty("chip", "other")
        self.reason = ShortenedLabel(role="muted")
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.reason.setIndent(2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(
            column(row(*self.buttons, self.other_button, STRETCH, spacing=6), self.reason, spacing=3)
        )

    def show_record(self, record: Record, *, can_edit: bool) -> None:
        self.setEnabled(can_edit)
        categories = record.suggestion.categories
        for index, one in enumerate(self.buttons):
            one.setVisible(index < len(categories))
        for index, (one, category) in enumerate(zip(self.buttons, categories, strict=False)):
            one.setText(category.cat_id)
            one.setAccessibleName(f"File under {category.cat_id}")
            one.setToolTip(tip(f"File under {category.category}, {category.sub_category} (Alt+{index + 1})"))
        look = "filed" if record.suggestion.is_filed else "guess" if record.suggestion.is_guess else "sure"
        restyle(self.buttons[0], "chip", look)
        self.reason.setText(category_tip(record) or "No UCS category is suggested.")
        self.reason.setToolTip(tip(self.reason.text()))
