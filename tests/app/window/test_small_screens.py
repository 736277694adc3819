"""Every page must fit 1024 x 600, and 1920 x 1080 at 200%, which is 960 x 540 in Qt's units."""

import numpy as np
import pytest
from fake_tagger import DOG_HZ, tone
from gestures import drop
from layouts import finish_layouts
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QLabel, QScrollArea, QSlider
from recordings import RATE_HZ, write

pytestmark = pytest.mark.usefixtures("fake_model")

DESKTOP = QSize(0, 70)  # a title bar and a task bar
SCREENS = [QSize(1024, 600), QSize(1920, 1080) / 2]


def fits(size, room):
    return size.boundedTo(room) == size


def misfits(window):
    """What is wrong on either screen: the window's size, or controls that are out of reach or squeezed."""
    found = []
    for screen in SCREENS:
        window.resize(screen - DESKTOP)
        finish_layouts()
        if not fits(window.minimumSizeHint(), screen - DESKTOP):
            found.append(f"it needs {window.minimumSizeHint().toTuple()}")
        for kind in (QAbstractButton, QComboBox, QSlider):
            controls = [control for control in window.findChildren(kind) if control.isVisible()]
            found += [control.accessibleName() for control in controls if not is_whole(control)]
        wrapped = [label for label in window.findChildren(QLabel) if label.isVisible() and label.wordWrap()]
        found += [label.text() for label in wrapped if label.height() < label.heightForWidth(label.width())]
    return found


def is_whole(control):
    """Inside each of its ancestors, unless it can be scrolled to."""
    if control.minimumSize().isNull() and not fits(control.minimumSizeHint(), control.size()):
        return False
    outer = control
    while outer := outer.parentWidget():
        place = QRect(control.mapTo(outer, QPoint()), control.size())
        if isinstance(outer.parentWidget(), QScrollArea):
            return 0 <= place.left() <= place.right() < outer.width()
        if not outer.rect().contains(place):
            return False
    return True


def test_the_welcome_screen_fits(window):
    assert misfits(window) == []


def test_the_sounds_page_fits_with_six_channels_a_take_and_a_paused_job(window, until, tmp_path):
    takes = np.tile(np.pad(tone(DOG_HZ, 0.5, RATE_HZ), RATE_HZ // 4), 3)
    drop(window, write(tmp_path / f"{20 * 'long name '}.wav", np.outer(takes, [1] * 6)))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.takes)
    inspector.editor.committed.emit(10 * "a very long caption ")
    inspector.step_to_take(1)
    window.status.toggle_pause()
    assert misfits(window) == []


def test_the_live_page_fits_while_it_records_and_alerts(window, until):
    window.toggle_listening()
    until(lambda: window.listening.status.ring)
    window.listening.toggle_recording()
    window.banner.label.setText("Smoke alarm")
    for part in (window.banner, window.live.words):
        part.show()
    assert misfits(window) == []


def test_the_train_page_fits(window):
    window.show_page(window.train_container)
    assert misfits(window) == []


def test_the_dialogs_can_be_made_to_fit(library, window, until):
    def shown():
        return [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]

    for open_dialog in (
        window.ask_for_settings,
        window.live.ask_about_alerts,
        window.export_actions.ask_to_export,
        window.export_actions.embed,
        window.library_actions.show_metadata,
    ):
        open_dialog()
        until(shown)
        [dialog] = shown()
        smallest = dialog.minimumSizeHint().expandedTo(dialog.minimumSize())
        assert all(fits(smallest, screen - DESKTOP) for screen in SCREENS), dialog.windowTitle()
        dialog.reject()
