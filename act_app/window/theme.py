"""Light and dark colours, and the icons that are drawn in them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from act_app.settings import Appearance
from act_app.window.icons import draw_icon

# The values of a widget's "role" property, by which style.qss chooses its look.
StyleRole = Literal[
    "", "card", "drop-zone", "strip", "footer", "notice", "banner",  # frames
    "display", "title", "heading", "muted", "changed",  # labels
    "warning", "error", "problem", "alert", "alert-note",  # labels that need attention
    "caption", "tags", "words",  # other text
    "primary", "flat", "page", "handle", "solo",  # buttons
]  # fmt: skip


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str  # the accent, faint enough to carry text
    warning: str
    error: str


LIGHT = Colours(
    window="#f3f4f7",
    panel="#ffffff",
    raised="#e9ebf0",
    line="#d5d9e2",
    text="#1a1e27",
    muted="#5a6272",
    accent="#3555d8",
    on_accent="#ffffff",
    tint="#dde4fc",
    warning="#8a5300",
    error="#b82a24",
)
DARK = Colours(
    window="#14161c",
    panel="#1c1f27",
    raised="#2a2e39",
    line="#343946",
    text="#e9ebf1",
    muted="#9ba3b4",
    accent="#8ea6ff",
    on_accent="#10131a",
    tint="#2b3459",
    warning="#f2bb5b",
    error="#ff8d85",
)

_Role = QPalette.ColorRole
_PALETTE_ROLES = {
    "window": (_Role.Window,),
    "panel": (_Role.Base, _Role.Button, _Role.ToolTipBase),
    "raised": (_Role.AlternateBase,),
    "line": (_Role.Mid,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Accent, _Role.Link),
    "on_accent": (_Role.HighlightedText,),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self, appearance: Appearance, parent: QObject) -> None:
        super().__init__(parent)
        self.colours = LIGHT
        self._icons: dict[QAbstractButton, str] = {}
        self.choose(appearance)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, appearance: Appearance) -> None:
        self._appearance = appearance
        schemes = {
            "system": Qt.ColorScheme.Unknown,
            "light": Qt.ColorScheme.Light,
            "dark": Qt.ColorScheme.Dark,
        }
        QApplication.styleHints().setColorScheme(schemes[appearance])  # for the title bar, where Qt can
        self._apply()

    def icon(self, name: str, colour: str, *, large: bool = False) -> QIcon:
        return draw_icon(name, colour, self.colours.line, large=large)

    def decorate(self, button: QAbstractButton, name: str) -> None:
        """Give a button an icon that follows the theme."""
        if button not in self._icons:  # a dialog's buttons do not last
            button.destroyed.connect(lambda: self._icons.pop(button, None))
        self._icons[button] = name
        on_accent = button.property("role") == "primary"
        button.setIcon(self.icon(name, self.colours.on_accent if on_accent else self.colours.text))

    def _apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = system_is_dark if self._appearance == "system" else self._appearance == "dark"
        self.colours = DARK if is_dark else LIGHT
        palette = QPalette(QColor(self.colours.panel), QColor(self.colours.window))
        for name, roles in _PALETTE_ROLES.items():
            for role in roles:
                palette.setColor(role, QColor(getattr(self.colours, name)))
        for role in _PALETTE_ROLES["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(self.colours.muted))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.setPalette(palette)
        sheet = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
        app.setStyleSheet(sheet.substitute(asdict(self.colours)))
        for button, name in self._icons.items():
            self.decorate(button, name)
        self.changed.emit()
