import logging
import threading

from PySide6.QtWidgets import QApplication

from act_app import error_log
from act_app.window.error_dialog import ErrorDialog
from act_resources import SAMPLES


def test_an_unexpected_error_reaches_the_log_and_a_dialog_that_copies_it(window, until, home, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    for logger in map(logging.getLogger, ("act_app", "act_core")):
        monkeypatch.setattr(logger, "handlers", [])
        monkeypatch.setattr(logger, "propagate", True)
    dialog = ErrorDialog(window)
    error_log.watch(dialog.reported.emit)
    window.controller.jobs.start(lambda _: 1 / 0)
    until(dialog.isVisible)
    dialog.copy_button.click()
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert QApplication.clipboard().text() in (home / "errors.log").read_text()


def test_with_damaged_settings_and_library_the_window_says_so_and_works(open_window, until, home):
    for name in ("settings.json", "library.db"):
        (home / name).write_text("damaged" * 999)
    window = open_window()
    assert "settings.json" in window.notices.messages[0]
    assert "library.db" in window.notices.messages[1]
    window.controller.open([str(SAMPLES / "siren.ogg")])
    until(lambda: "siren" in window.sounds.inspector.editor.toPlainText())
    window.close()
    assert sum(file.read_text() == "damaged" * 999 for file in home.iterdir()) == 2
