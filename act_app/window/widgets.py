"""Small widgets that the pages share. Their text is always shown as text, never as markup."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFileDialog,
    QFrame,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from act_app.window.theme import StyleRole, Theme
from act_core.text import printable

STRETCH = None
Item = QWidget | QLayout | None


class Label(QLabel):
    def __init__(self, text: str = "", role: StyleRole = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(printable(text))

    def say(self, text: str, role: StyleRole | None = None) -> None:
        """Show this text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))
        if role is not None:
            restyle(self, "role", role)


class ShortenedLabel(Label):
    """One line, elided in the middle if it does not fit."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Grid(QTableWidget):
    """A read-only table of text. Its last column is as wide as its content, unless all stretch."""

    def __init__(self, name: str, *headings: str, stretch_all: bool = False) -> None:
        super().__init__(0, len(headings))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(headings)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        lines = 2 if stretch_all else 1
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 14)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        if not stretch_all:
            header.setSectionResizeMode(len(headings) - 1, QHeaderView.ResizeMode.ResizeToContents)

    def stretch_last(self) -> None:
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(self.columnCount() - 1, QHeaderView.ResizeMode.Stretch)

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(len(rows))
        for row_index, cells in enumerate(rows):
            for column_index, text in enumerate(cells):
                item = QTableWidgetItem(printable(text))
                item.setToolTip(tip(text))
                self.setItem(row_index, column_index, item)


def ask_where_to_save(
    parent: QWidget, title: str, suggestion: str, save: Callable[[str], object]
) -> QFileDialog:
    """Open a save dialog with a suggested file name, and call `save` with the chosen path."""
    suffix = suggestion.rpartition(".")[2]
    dialog = QFileDialog(parent, title, "", f"*.{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggestion)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(save)
    dialog.open()
    return dialog


def button(
    theme: Theme, text: str, icon: str, action: Callable[[], object], role: StyleRole = ""
) -> QPushButton:
    """A button that calls `action`. A flat one shows only its icon, with `text` as its tool tip."""
    made = QPushButton()
    if role != "flat":
        made.setText(f" {text}" if icon else text)
    made.setProperty("role", role)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    made.setIconSize(QSize(18, 18))
    made.clicked.connect(lambda: action())
    if role == "flat":
        made.setToolTip(text)
    if icon:
        theme.decorate(made, icon)
    return made


def check_box(text: str, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def row(*items: Item, grow: Item = None, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    """A horizontal layout, in which `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, items, grow, spacing, margin)


def column(*items: Item, grow: Item = None, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    """A vertical layout, in which `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.TopToBottom, items, grow, spacing, margin)


def frame(layout: QLayout, role: StyleRole = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def announce(widget: QWidget, text: str, *, urgent: bool = False) -> None:
    """Have a screen reader speak `text`."""
    if text:
        politeness = QAccessible.AnnouncementPoliteness
        event = QAccessibleAnnouncementEvent(widget, text)
        event.setPoliteness(politeness.Assertive if urgent else politeness.Polite)
        QAccessible.updateAccessibility(event)


def holds_focus(widget: QWidget) -> bool:
    """Like `hasFocus`, but still true while a menu or another window is in front."""
    return widget.window().focusWidget() is widget


def geometry_of(widget: QWidget) -> str:
    return bytes(widget.saveGeometry().toBase64().data()).decode()


def tip(text: str) -> str:
    """Qt takes a tool tip for markup if it looks like any, so this is markup that shows `text` as it is."""
    return f"<p style='white-space: pre-wrap'>{html.escape(printable(text))}</p>" if text else ""


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], grow: Item, spacing: int, margin: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        stretch = 1 if item is grow else 0
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
