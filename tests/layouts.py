"""For tests that look at where widgets are."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject


class LayoutWatcher(QObject):
    saw_change = True

    def eventFilter(self, watched, event):
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.ShowToParent):
            self.saw_change = True
        return False


def finish_layouts():
    """Qt shows a new widget, and lays out each of its parents, in a turn of the event loop each."""
    watcher = LayoutWatcher()
    QCoreApplication.instance().installEventFilter(watcher)
    while watcher.saw_change:
        watcher.saw_change = False
        QCoreApplication.sendPostedEvents()
    QCoreApplication.instance().removeEventFilter(watcher)


def is_whole_in_sight(widget):
    finish_layouts()
    return widget.visibleRegion().boundingRect() == widget.rect()
