import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from act_app.window.main_window import MainWindow


@pytest.fixture
def open_window(qtbot, sound_card, caplog):
    """Opens windows, and fails the test if one leaves a thread behind or logs an unexpected error."""
    windows = []
    gc.disable()  # as in the app: a widget must not be collected on a worker thread

    def open_():
        windows.append(MainWindow())
        with qtbot.waitActive(windows[-1]):
            windows[-1].show()
        windows[-1].resize(1200, 800)
        return windows[-1]

    yield open_
    for window in windows:
        window.controller.unstored_edits.clear()
        window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith("act")] == []
    assert [record for record in caplog.get_records("call") if record.name.startswith("act_app")] == []


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)
