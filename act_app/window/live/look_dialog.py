"""The overlay's font, size, colours and opacity. It shows each change at once."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPixmap
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFontComboBox,
    QFormLayout,
    QPushButton,
    QSpinBox,
    QWidget,
)

from act_app.settings import OPACITIES, TEXT_SIZES
from act_app.window.live.controller import LiveController
from act_app.window.widgets import column

PRESETS = {
    "White on black": ("#ffffff", "#000000"),
    "Yellow on black": ("#ffff00", "#000000"),
    "Black on white": ("#000000", "#ffffff"),
    "Black on yellow": ("#000000", "#ffff00"),
    "Yellow on blue": ("#ffff00", "#000080"),
}


class LookDialog(QDialog):
    def __init__(self, live: LiveController, parent: QWidget) -> None:
        super().__init__(parent)
        self._live, look = live, live.settings
        self.presets, fonts = QComboBox(placeholderText="Your own"), QFontComboBox()
        self.presets.addItems(list(PRESETS))
        fonts.setCurrentFont(QFont(look.overlay_font or self.font().family()))
        size = QSpinBox(minimum=TEXT_SIZES[0], maximum=TEXT_SIZES[-1], value=look.overlay_size, suffix=" pt")
        opacity = QSpinBox(
            minimum=OPACITIES[0], maximum=OPACITIES[-1], value=look.overlay_opacity, suffix="%", singleStep=5
        )
        self._swatches = {part: QPushButton(autoDefault=False) for part in ("text", "background")}
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        form.addRow("&High contrast", self.presets)
        form.addRow("&Font", fonts)
        form.addRow("&Size", size)
        form.addRow("&Text colour", self._swatches["text"])
        form.addRow("&Background", self._swatches["background"])
        form.addRow("Background &opacity", opacity)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, buttons, spacing=16, margin=20))

        self.presets.textActivated.connect(lambda name: self._use_preset(name, opacity))
        fonts.currentFontChanged.connect(lambda font: self._set(font=font.family()))
        size.valueChanged.connect(lambda points: self._set(size=points))
        opacity.valueChanged.connect(lambda share: self._set(opacity=share))
        for part, swatch in self._swatches.items():
            swatch.clicked.connect(partial(self._ask_for_colour, part))
        self.setWindowTitle("The overlay's look")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._show_colours()
        self.show()
        self.move(self.x(), max(self.screen().availableGeometry().top(), parent.y() - self.height() - 40))

    def _use_preset(self, name: str, opacity: QSpinBox) -> None:
        opacity.setValue(OPACITIES[-1])
        self._set(text=PRESETS[name][0], background=PRESETS[name][1])

    def _ask_for_colour(self, part: str, *_: object) -> None:
        if (
            colour := QColorDialog.getColor(QColor(getattr(self._live.settings, f"overlay_{part}")), self)
        ).isValid():
            self._set(**{part: colour.name()})

    def _set(self, **changes: object) -> None:
        self._live.change(**{f"overlay_{key}": value for key, value in changes.items()})
        self._show_colours()

    def _show_colours(self) -> None:
        look, pairs = self._live.settings, list(PRESETS.values())
        self.presets.setCurrentIndex(
            pairs.index(pair) if (pair := (look.overlay_text, look.overlay_background)) in pairs else -1
        )
        for part, swatch in self._swatches.items():
            patch = QPixmap(16, 16)
            patch.fill(QColor(getattr(look, f"overlay_{part}")))
            swatch.setIcon(QIcon(patch))
            swatch.setText(f" {getattr(look, f'overlay_{part}')}")
