"""The dialog for the overlay's font, size, colours and opacity. Changes apply at once."""

from typing import NamedTuple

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


class Colours(NamedTuple):
    text: str
    background: str


PRESETS = {
    "White on black": Colours("#ffffff", "#000000"),
    "Yellow on black": Colours("#ffff00", "#000000"),
    "Black on white": Colours("#000000", "#ffffff"),
    "Black on yellow": Colours("#000000", "#ffff00"),
    "Yellow on blue": Colours("#ffff00", "#000080"),
}


class OverlayDialog(QDialog):
    def __init__(self, live: LiveController, overlay: QWidget) -> None:
        super().__init__(overlay)
        self._live = live
        settings = live.settings
        self.presets = QComboBox(placeholderText="Custom")
        self.presets.addItems(list(PRESETS))
        fonts = QFontComboBox()
        fonts.setCurrentFont(QFont(settings.overlay_font or self.font().family()))
        size = QSpinBox(minimum=TEXT_SIZES[0], maximum=TEXT_SIZES[-1], suffix=" pt")
        size.setValue(settings.overlay_size)
        self._opacity = QSpinBox(minimum=OPACITIES[0], maximum=OPACITIES[-1], suffix="%", singleStep=5)
        self._opacity.setValue(settings.overlay_opacity)
        self._text_button = QPushButton(autoDefault=False)
        self._background_button = QPushButton(autoDefault=False)

        form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        form.addRow("&High contrast", self.presets)
        form.addRow("&Font", fonts)
        form.addRow("&Size", size)
        form.addRow("&Text colour", self._text_button)
        form.addRow("&Background", self._background_button)
        form.addRow("Background &opacity", self._opacity)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.setLayout(column(form, buttons, spacing=16, margin=20))

        buttons.rejected.connect(self.reject)
        self.presets.textActivated.connect(self._use_preset)
        fonts.currentFontChanged.connect(lambda font: live.change_settings(overlay_font=font.family()))
        size.valueChanged.connect(lambda points: live.change_settings(overlay_size=points))
        self._opacity.valueChanged.connect(lambda percent: live.change_settings(overlay_opacity=percent))
        self._text_button.clicked.connect(self._ask_for_text_colour)
        self._background_button.clicked.connect(self._ask_for_background)

        self.setWindowTitle("Overlay font and colours")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._show_colours()
        self.show()
        above_overlay = overlay.y() - self.height() - 40
        self.move(self.x(), max(self.screen().availableGeometry().top(), above_overlay))

    @property
    def _colours(self) -> Colours:
        return Colours(self._live.settings.overlay_text, self._live.settings.overlay_background)

    def _use_preset(self, name: str) -> None:
        self._opacity.setValue(OPACITIES[-1])
        self._set_colours(PRESETS[name])

    def _ask_for_text_colour(self) -> None:
        self._set_colours(self._colours._replace(text=self._ask_for_colour(self._colours.text)))

    def _ask_for_background(self) -> None:
        self._set_colours(self._colours._replace(background=self._ask_for_colour(self._colours.background)))

    def _ask_for_colour(self, current: str) -> str:
        chosen = QColorDialog.getColor(QColor(current), self)
        return chosen.name() if chosen.isValid() else current

    def _set_colours(self, colours: Colours) -> None:
        self._live.change_settings(overlay_text=colours.text, overlay_background=colours.background)
        self._show_colours()

    def _show_colours(self) -> None:
        colours = self._colours
        presets = list(PRESETS.values())
        self.presets.setCurrentIndex(presets.index(colours) if colours in presets else -1)
        _show_swatch(self._text_button, colours.text)
        _show_swatch(self._background_button, colours.background)


def _show_swatch(target: QPushButton, colour: str) -> None:
    swatch = QPixmap(16, 16)
    swatch.fill(QColor(colour))
    target.setIcon(QIcon(swatch))
    target.setText(f" {colour}")
