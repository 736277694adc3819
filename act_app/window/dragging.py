"""Files dragged into the window and out of it. Always as copies: after a move, the source is deleted."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDrag, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget


def is_drag(pressed: QPoint, event: QMouseEvent) -> bool:
    """Whether the mouse has moved far enough from `pressed`, with its left button down, to start a drag."""
    distance = (event.position().toPoint() - pressed).manhattanLength()
    held = bool(event.buttons() & Qt.MouseButton.LeftButton)
    return held and distance >= QApplication.startDragDistance()


def as_files(paths: Sequence[str]) -> QMimeData:
    data = QMimeData()
    data.setUrls([QUrl.fromEncoded(Path(path).as_uri().encode()) for path in paths])
    return data


def drag_files(source: QWidget, paths: Sequence[str]) -> None:
    drag = QDrag(source)
    drag.setMimeData(as_files(paths))
    drag.exec(Qt.DropAction.CopyAction)


def accept_as_copy(event: QDropEvent) -> None:
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def dropped_paths(event: QDropEvent) -> list[str]:
    """The local files in a drop. Empty if the drag began in this window."""
    return [] if event.source() else [_path(url) for url in event.mimeData().urls() if url.isLocalFile()]


def _path(url: QUrl) -> str:
    if os.name == "nt":
        return url.toLocalFile()
    # From the bytes, because Qt would replace those that are not UTF-8.
    return os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded)))
