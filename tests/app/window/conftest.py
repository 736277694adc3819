import gc
import threading

import pytest
from fake_tagger import fake_model_folder
from PySide6.QtCore import QCoreApplication, QEvent

from act_app.settings import Settings
from act_app.window.main_window import MainWindow


@pytest.fixture
def fake_model(home):
    """Windows use the tagger that knows sounds by their pitch."""
    Settings(model=str(fake_model_folder()), device="cpu").save()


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
        window.controller.editor.pending.flush()
        window.controller.editor.pending.discard()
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
def page(library, window):
    """The Sounds page, listing dog.wav, Café_Take01.wav and storm.wav."""
    return window.sounds


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)
