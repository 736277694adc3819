"""What a user does to the window, as Qt's own events."""

import os
import warnings

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def drop(widget, *paths):
    """Through the native window, so that Qt picks the receiver as it does for a real drop."""
    data = QMimeData()
    data.setUrls([QUrl.fromEncoded(os.fsencode(path.as_uri())) for path in paths])
    place = widget.mapTo(widget.window(), widget.rect().center())
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        with warnings.catch_warnings(action="ignore"):  # new Qt deprecates QPoint here, but 6.8 needs it
            event = kind(place, actions, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(widget.window().windowHandle(), event)
    return event


def at_time(tracks, time_s, row=1):
    return tracks.mapFromScene(tracks.rows[row].vb.mapViewToScene(QPointF(time_s, 0.5)))


def click(tracks, time_s):
    QTest.mouseClick(tracks.viewport(), LEFT, pos=at_time(tracks, time_s))


def drag(tracks, start_s, end_s, row=1):
    QTest.mousePress(tracks.viewport(), LEFT, pos=at_time(tracks, start_s, row))
    for time_s in ((start_s + end_s) / 2, end_s):
        QTest.qWait(30)  # pyqtgraph ignores moves that come faster
        QTest.mouseMove(tracks.viewport(), at_time(tracks, time_s, row))
    QTest.mouseRelease(tracks.viewport(), LEFT, pos=at_time(tracks, end_s, row))


def wheel(tracks, time_s, notches):
    place = at_time(tracks, time_s)
    view = tracks.viewport()
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(
        place,
        view.mapToGlobal(place),
        QPoint(),
        turn,
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view, event)


def press(key, modifiers=PLAIN):
    QTest.keyClick(QApplication.focusWidget(), key, modifiers)


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def cells(page, column):
    """The text of a column of the Sounds page's table."""
    model = page.table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]
