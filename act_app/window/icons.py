"""Material Design's icons, from the font that QtAwesome ships.

Importing that package takes a quarter of a second.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

SIZES = (18, 36, 72, 144)


@cache
def draw_icon(name: str, colour: str, disabled_colour: str, *, large: bool = False) -> QIcon:
    (family, codes), icon = _font(), QIcon()
    for size in SIZES[2:] if large else SIZES[:2]:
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
    package = find_spec("qtawesome")
    assert package
    assert package.origin
    fonts = Path(package.origin).with_name("fonts")
    font, names = (max(fonts.glob(f"materialdesignicons6-webfont-*.{suffix}")) for suffix in ("ttf", "json"))
    [family] = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))
    return family, json.loads(names.read_bytes())
