import logging
import threading

import pytest
from fake_library import record_tone
from fake_tagger import SIREN_HZ
from PySide6.QtWidgets import QApplication

from act_app import error_log
from act_app.window.error_dialog import ErrorDialog

DAMAGED = "damaged" * 999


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


def test_damaged_settings_are_reported_and_kept(open_window, home):
    (home / "settings.json").write_text("damaged")
    window = open_window()
    assert "settings.json" in window.notices.messages[0]
    window.close()
    [kept] = home.glob("settings-damaged-*.json")
    assert kept.read_text() == "damaged"


@pytest.fixture
def without_library(fake_model, home, open_window, until, tmp_path):
    """A window whose library is damaged, showing a sound that it has captioned."""
    (home / "library.db").write_text(DAMAGED)
    window = open_window()
    window.controller.open([str(record_tone(tmp_path / "siren.wav", SIREN_HZ, 2))])
    until(window.sounds.inspector.editor.toPlainText)
    return window


def test_with_a_damaged_library_the_window_says_so_and_still_captions(without_library, home):
    assert "library.db" in without_library.notices.messages[0]
    assert "Editing is off" in without_library.notices.messages[1]
    assert "siren" in without_library.sounds.inspector.editor.toPlainText()
    assert (home / "library.db").read_text() == DAMAGED


def test_with_a_damaged_library_no_edit_is_taken(without_library, qtbot):
    page = without_library.sounds
    caption = page.inspector.editor.toPlainText()
    qtbot.keyClicks(page.inspector.editor, "Mine")
    page.inspector.choose_alternative(0)
    page.accept()
    assert page.inspector.editor.toPlainText() == caption
    assert page.inspector.review.tags.isReadOnly()
    assert "".join(without_library.notices.messages).count("Editing is off") == 1
    assert without_library.controller.library.ids("reviewed:yes") == []


def test_with_a_damaged_library_nothing_is_left_in_the_temporary_folder(without_library):
    without_library.close()
    assert not without_library.controller.library.path.parent.exists()
