"""Draw icon.ico and icon.icns from the app's icon: .venv/bin/python -m installers.make_icons."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from act_resources import ICON

if __name__ == "__main__":
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    icon = Image.fromqimage(reader.read())
    for name in ("icon.ico", "icon.icns"):
        icon.save(Path(__file__).with_name(name))
