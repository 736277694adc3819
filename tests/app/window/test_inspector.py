from dataclasses import replace

import numpy as np
import pytest
from fake_tagger import DOG_HZ, SIREN_HZ, tone
from gestures import click, drag, drop, wheel
from layouts import finish_layouts
from PySide6.QtCore import Qt
from recordings import RATE_HZ, write
from voices import quiet, say

from act_app.window.plots.lane import stack_events
from act_core.timeline import Event

pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture
def inspector(window, until, tmp_path):
    """Showing four seconds of a dog, then four of a siren."""
    wave = np.concatenate([tone(DOG_HZ, 4, RATE_HZ), tone(SIREN_HZ, 4, RATE_HZ)])
    drop(window, write(tmp_path / "both.wav", wave))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.tracks.whole)
    return inspector


def test_a_dragged_region_is_captioned_and_played_alone(inspector, until, qtbot, sound_card):
    drag(inspector.plots.tracks, 7.5, 4.5)
    assert inspector.plots.region == pytest.approx((4.5, 7.5), abs=0.05)
    until(lambda: "siren" in inspector.region.caption.text())
    assert "bark" not in inspector.region.caption.text().lower()
    inspector.transport.play_button.click()
    until(lambda: not inspector.player.task.busy)
    assert sum(map(len, sound_card.outputs[0].blocks)) / 44_100 == pytest.approx(3, abs=0.1)
    qtbot.keyClick(inspector, Qt.Key.Key_Escape)
    assert inspector.plots.region is None


def test_a_click_seeks_and_the_space_bar_plays_from_there(inspector, until, qtbot):
    times = []
    inspector.player.moved.connect(times.append)
    click(inspector.plots.tracks, 6)
    qtbot.keyClick(inspector, Qt.Key.Key_Space)
    until(lambda: not inspector.player.task.busy)
    assert times[0] == pytest.approx(6, abs=0.05)
    assert times[-2] == pytest.approx(8, abs=0.05)
    assert times[-1] == 0
    assert len(times) > 20


def test_the_wheel_zooms_every_row_about_the_pointer_and_detail_follows(inspector, until):
    tracks = inspector.plots.tracks
    wheel(tracks, 2, 10)
    start_s, end_s = inspector.plots.view
    assert end_s - start_s == pytest.approx(8 * 0.8**10, abs=0.05)
    assert 0.75 * start_s + 0.25 * end_s == pytest.approx(2, abs=0.05)
    assert all(plot.viewRange()[0] == pytest.approx([start_s, end_s]) for plot in tracks.rows)
    until(lambda: tracks.close_up.image is not None and tracks.close_up.image is not tracks.whole.decibels)
    inspector.plots.show_all()
    assert inspector.plots.view == (0, 8)


def test_the_frequency_axis_ends_at_the_files_own_bandwidth(inspector):
    assert (1, "22.1 kHz") in inspector.plots.tracks.rows[1].getAxis("left")._tickLevels[0]


def test_pointing_at_a_word_lights_the_half_where_it_was_heard(inspector, qtbot):
    editor = inspector.editor
    shade = inspector.plots.tracks.shade

    def point_at(text):
        cursor = editor.textCursor()
        cursor.setPosition(editor.toPlainText().lower().index(text) + 2)
        qtbot.mouseMove(editor.viewport(), editor.cursorRect(cursor).center())

    for word, half in (("bark", 0), ("siren", 1)):
        point_at(word)
        lit = (shade.image[:, 0, 0] > 0).reshape(2, -1).mean(1)
        assert shade.isVisible()
        assert lit[half] > 0.4
        assert lit[1 - half] < 0.4
    qtbot.mouseMove(editor.viewport(), editor.viewport().rect().bottomRight())
    assert not shade.isVisible()


def test_events_stack_by_strength_and_keep_their_row():
    events = [
        Event(0, 3.2, "Rain", 0.5),
        Event(0, 0.64, "Dog", 0.9),
        Event(0, 0.64, "Faint", 0.3),
        Event(6.4, 8, "Rain", 0.4),
    ]
    assert [(block.text, block.row) for block in stack_events(events, 2)] == [
        ("Dog", 0),
        ("Rain", 1),
        ("Rain", 1),
    ]


def test_a_region_is_marked_and_captioned_from_the_keyboard(inspector, until, qtbot):
    qtbot.keyClicks(inspector.window().sounds.table, 12 * "." + "i" + 6 * "." + "o")
    assert inspector.plots.region == pytest.approx((4.8, 7.2))
    until(lambda: "siren" in inspector.region.caption.text())


@pytest.mark.slow
@pytest.mark.download
def test_speech_has_a_lane_and_a_list_that_seeks(window, until, tmp_path, whisper):
    window.change(model="builtin", speech_model=whisper)
    drop(window, write(tmp_path / "talk.wav", np.concatenate([quiet(2), say("Please open the window.")])))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.is_drawn)
    [block] = inspector.plots.tracks.speech.blocks
    assert "window" in block.text
    inspector.transcript.lines.setCurrentRow(0)
    inspector.transcript.lines.itemActivated.emit(inspector.transcript.lines.item(0))
    assert inspector.player.position_s == pytest.approx(2, abs=0.3)


def test_the_bars_show_the_model_s_tags_whatever_the_user_has_typed(inspector, qtbot):
    heard = inspector.tag_bars.tags
    inspector.review.tags.selectAll()
    qtbot.keyClicks(inspector.review.tags, "Rex")
    inspector.commit()
    assert inspector.record.tags == ("Rex",)
    assert inspector.tag_bars.tags == heard


def test_long_tags_wrap_and_are_not_cut_off(inspector):
    field = inspector.review.tags
    one_line = field.height()
    field.committed.emit([f"Livestock, farm animals, working animals {number}" for number in range(4)])
    inspector.tag_bars.setFixedWidth(160)
    inspector.tag_bars.show_tags(
        [replace(inspector.tag_bars.tags[0], label="Fire engine, fire truck (siren)")]
    )
    finish_layouts()
    assert field.height() > one_line
    assert field.verticalScrollBar().maximum() == 0
    assert inspector.tag_bars.name_boxes()[0].height() > 2 * inspector.fontMetrics().height()
