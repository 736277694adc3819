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

from act_app.window.theme import Theme
from act_core.text import printable

STRETCH = None
Item = QWidget | QLayout | None


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(printable(text))

    def say(self, text: str, role: str | None = None) -> None:
        """Show this text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))
        if role is not None:
            restyle(self, "role", role)


class ShortenedLabel(Label):
    """One line, which loses its middle where it does not fit."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Grid(QTableWidget):
    """A table of text to read. Its last column is as wide as its content, unless all stretch."""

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
        self.verticalHeader().setDefaultSectionSize((1 + stretch_all) * self.fontMetrics().height() + 14)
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
        for at, cells in enumerate(rows):
            for place, text in enumerate(cells):
                item = QTableWidgetItem(printable(text))
                item.setToolTip(tip(text))
                self.setItem(at, place, item)


def ask_where_to_save(parent: QWidget, title: str, suggestion: str, save: Callable[[str], object]) -> None:
    suffix = suggestion.rpartition(".")[2]
    dialog = QFileDialog(parent, title, "", f"*.{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggestion)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(save)
    dialog.open()


def button(theme: Theme, text: str, icon: str, action: Callable[[], object], role: str = "") -> QPushButton:
    """A flat button shows its icon alone, and its text as a tip."""
    made = QPushButton("" if role == "flat" else f" {text}" if icon else text)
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
    return _box(QBoxLayout.Direction.LeftToRight, items, grow, spacing, margin)


def column(*items: Item, grow: Item = None, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, grow, spacing, margin)


def frame(layout: QLayout, role: str = "") -> QFrame:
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
    """To a screen reader."""
    if text:
        event, manner = QAccessibleAnnouncementEvent(widget, text), QAccessible.AnnouncementPoliteness
        event.setPoliteness(manner.Assertive if urgent else manner.Polite)
        QAccessible.updateAccessibility(event)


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
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box
