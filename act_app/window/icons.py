"""Material Design's icons, from the font that QtAwesome ships.

The package itself is not imported, which would take a quarter of a second.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

SIZES = (18, 36)  # pixels, for normal and high-density screens
LARGE_SIZES = (72, 144)


@cache
def draw_icon(name: str, colour: str, disabled_colour: str, *, large: bool = False) -> QIcon:
    family, codes = _font()
    icon = QIcon()
    for size in LARGE_SIZES if large else SIZES:
        font = QFont(family)
        font.setPixelSize(size)
        for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled_colour)):
            picture = QPixmap(size, size)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                painter.setFont(font)
                painter.setPen(QColor(ink))
                painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
            icon.addPixmap(picture, mode)
    return icon


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Load the font. Returns its family, and each icon's code point in hexadecimal."""
    package = find_spec("qtawesome")
    assert package
    assert package.origin
    fonts = Path(package.origin).with_name("fonts")
    font = max(fonts.glob("materialdesignicons6-webfont-*.ttf"))
    names = max(fonts.glob("materialdesignicons6-webfont-*.json"))
    [family] = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))
    return family, json.loads(names.read_bytes())
