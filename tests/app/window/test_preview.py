import pytest
from PySide6.QtWidgets import QCheckBox

from act_app.window.library.dialog import Scope
from act_app.window.library.export_actions import IGNORE_MANIFESTS, INCLUDE_UNSURE
from act_app.window.library.preview import PreviewDialog


@pytest.fixture(params=["embed", "name"])
def dialog(request, library, drive, open_window, until):
    """A preview of all three sounds. The cat's caption is unsure, and a manifest lists the storm."""
    (drive / "all.md5").write_text(f"{'0' * 32}  storm.wav\n")
    window = open_window()
    until(lambda: window.sounds.table.model().rowCount() == 3)
    getattr(window.export_actions, request.param)()
    dialog = window.findChild(PreviewDialog)
    dialog.findChild(Scope).setCurrentIndex(1)
    until(lambda: len({change.path for change in dialog.model.changes}) == 3)
    yield dialog
    dialog.reject()


def count_changed(dialog):
    return len({change.path for change in dialog.model.changes if not change.skipped})


def test_the_options_add_the_sounds_that_are_left_out_by_default(dialog, until):
    options = {box.text(): box for box in dialog.findChildren(QCheckBox)}
    assert count_changed(dialog) == 1
    options[INCLUDE_UNSURE].setChecked(True)
    until(lambda: count_changed(dialog) == 2)
    options[IGNORE_MANIFESTS].setChecked(True)
    until(lambda: count_changed(dialog) == 3)
