import numpy as np
import pytest
from fake_tagger import DOG_HZ, SIREN_HZ, tone
from gestures import drop, press, type_text
from PySide6.QtCore import Qt
from recordings import RATE_HZ, write

from act_app.window.inspector.index_list import CAPTION, END, NOTE, START

pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture
def inspector(window, until, tmp_path):
    wave = np.concatenate([tone(DOG_HZ, 32, RATE_HZ), tone(SIREN_HZ, 32, RATE_HZ)])
    drop(window, write(tmp_path / "tape.wav", wave))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.is_drawn)
    return inspector


def retype(tree, item, cell, text):
    tree.setFocus()
    tree.setCurrentItem(item, cell)
    press(Qt.Key.Key_Return)
    type_text(text)
    press(Qt.Key.Key_Return)


def times(inspector):
    return [(round(part.start), round(part.end)) for part in inspector.timeline.parts]


def test_the_index_is_edited_from_the_keyboard(window, inspector, until):
    tree = inspector.index.tree
    retype(tree, tree.topLevelItem(1), START, "0:40")
    until(lambda: times(inspector) == [(0, 40), (40, 64)])

    retype(tree, tree.topLevelItem(1), CAPTION, "The Lifeboat")
    until(lambda: "0:40 The Lifeboat" in inspector.description.text())
    assert ["person" in tree.topLevelItem(row).text(NOTE) for row in (0, 1)] == [False, True]

    retype(tree, tree.topLevelItem(0).child(0), CAPTION, "Rex")
    until(lambda: inspector.timeline.segments[0].caption == "Rex")

    for _ in range(3):
        window.controller.editor.undo()
    until(lambda: times(inspector) == [(0, 32), (32, 64)])


def test_a_wrong_time_is_refused_and_a_part_is_added_and_deleted(inspector, qtbot, until):
    index = inspector.index
    with qtbot.waitSignal(index.refused):
        retype(index.tree, index.tree.topLevelItem(0), END, "9:99")
    assert index.tree.topLevelItem(0).text(END) == "0:32"

    inspector.player.seek(10)
    index.add_button.click()
    type_text("Barking")
    press(Qt.Key.Key_Return)
    until(lambda: inspector.timeline.parts[1].caption == "Barking")
    assert times(inspector) == [(0, 10), (10, 32), (32, 64)]

    index.delete_button.click()
    until(lambda: times(inspector) == [(0, 32), (32, 64)])

    sound = inspector.record.id
    press(Qt.Key.Key_Return)
    type_text("Half typed")
    inspector.inspect(None)
    inspector.inspect(sound)
    until(lambda: inspector.timeline.parts[1].caption == "Half typed")
