import numpy as np
import pytest
from fake_library import named
from fake_tagger import DOG_HZ, SIREN_HZ, tone
from gestures import at_time, drag, drop, press, type_text
from PySide6.QtCore import Qt
from PySide6.QtGui import QDrag
from PySide6.QtTest import QTest
from recordings import RATE_HZ, read, write

from act_app.settings import Settings
from act_core.metadata.rewrite import read_metadata

Key = Qt.Key
TAKES_ROW = 2

pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture
def inspector(window, until, tmp_path):
    """Showing three takes, at 0.5, 1.5 and 2.5 s, with a dog on the left and a siren on the right."""
    take = np.column_stack([tone(DOG_HZ, 0.5, RATE_HZ), tone(SIREN_HZ, 0.5, RATE_HZ)])
    drop(window, write(tmp_path / "takes.wav", np.tile(np.pad(take, [(RATE_HZ // 2, 0), (0, 0)]), (3, 1))))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.takes)
    return inspector


@pytest.fixture
def heard(window, sound_card, until):
    """Waits for playback to end, and gives what was played since it was last called."""

    def take_blocks():
        until(lambda: not window.sounds.inspector.player.task.busy)
        blocks = [block for output in sound_card.outputs for block in output.blocks]
        for output in sound_card.outputs:
            output.blocks.clear()
        return np.concatenate([np.zeros((0, 2)), *blocks])

    return take_blocks


def test_up_plays_the_sound_that_it_selects_unless_auto_play_is_off(page, heard):
    page.table.select_row(1)
    assert len(heard()) == 0
    press(Key.Key_Up)
    assert len(heard()) == RATE_HZ, "the second of dog.wav"
    type_text("a")
    press(Key.Key_Down)
    assert len(heard()) == 0


def test_a_missing_loudspeaker_is_reported_once_while_stepping(page, window, sound_card, heard):
    sound_card.default.device = [0, -1]
    for key in (Key.Key_Down, Key.Key_Up, Key.Key_Down):
        press(key)
        heard()
    assert len(window.notices.history) == 1


def test_right_and_left_step_through_the_takes_and_play_each(inspector, heard):
    for key in (Key.Key_Right, Key.Key_Right, Key.Key_Right, Key.Key_Left):
        press(key)
        played = heard()
    assert inspector.region.times.text() == "Take 2 of 3"
    assert inspector.plots.region == pytest.approx((1.48, 2.1), abs=0.01)
    np.testing.assert_array_equal(played, read(inspector.record.path, *inspector.plots.region))


def test_the_keys_reverse_solo_and_speed_up_what_is_played(inspector, heard):
    type_text("ssr]")
    backwards = read(inspector.record.path, *inspector.plots.region)[::-1]
    np.testing.assert_array_equal(heard(), backwards[:, [1, 1]])
    assert [solo.isChecked() for solo in inspector.plots.tracks.waveforms.solo_buttons] == [False, True]
    type_text(12 * "=" + " ")
    assert len(heard()) == pytest.approx(len(backwards) / 2, abs=1)


def test_a_loop_plays_until_it_is_switched_off(inspector, sound_card, until, heard):
    type_text("l]")
    until(lambda: sound_card.outputs and sum(map(len, sound_card.outputs[0].blocks)) > RATE_HZ)
    type_text("l")
    assert len(heard()) % len(read(inspector.record.path, *inspector.plots.region)) == 0


def test_a_take_is_dragged_from_its_lane_with_its_time_reference(inspector, monkeypatch, until):
    files = []
    monkeypatch.setattr(QDrag, "exec", lambda drag, _: files.extend(drag.mimeData().urls()))
    drag(inspector.plots.tracks, 2.7, 2, row=TAKES_ROW)
    until(lambda: files)
    assert read_metadata(files[0].toLocalFile()).fields["bext TimeReference"] == str(round(2.48 * RATE_HZ))
    assert inspector.region.handle.text().strip() == "Drag out"


def test_the_click_after_a_take_was_dragged_out_is_not_lost(inspector, monkeypatch, until):
    tracks = inspector.plots.tracks
    monkeypatch.setattr(QDrag, "exec", lambda *_: None)
    with monkeypatch.context() as real_drag:
        real_drag.setattr(QTest, "mouseRelease", lambda *_, **__: None)  # the other program gets it
        drag(tracks, 2.7, 2, row=TAKES_ROW)
    until(lambda: inspector.plots.take_index == 2)
    QTest.mouseClick(tracks.viewport(), Qt.MouseButton.LeftButton, pos=at_time(tracks, 0.7, TAKES_ROW))
    assert inspector.plots.take_index == 0


def test_solo_and_takes_do_not_outlast_their_sound(inspector, window, until, tmp_path):
    inspector.plots.tracks.waveforms.solo_buttons[1].click()
    drop(window, write(tmp_path / "mono.wav", tone(DOG_HZ, 1, RATE_HZ)))
    until(lambda: inspector.record.name == "mono.wav" and inspector.plots.is_drawn)
    assert inspector.player.controls.solo == frozenset()
    assert inspector.plots.tracks.waveforms.solo_buttons == []
    assert inspector.plots.tracks.takes.blocks == []


def test_a_sound_has_its_own_time_axis_before_its_waveform_is_drawn(page, library, until):
    inspector = page.inspector
    inspector.inspect(named(library, "dog.wav").id)
    until(lambda: inspector.plots.is_drawn)
    storm = named(library, "storm.wav")
    inspector.inspect(storm.id)
    assert inspector.plots.view == (0, storm.duration)


def test_the_volume_and_auto_play_are_remembered(page, window, open_window):
    press(Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
    type_text("a")
    window.close()
    assert (Settings.load().volume_db, Settings.load().auto_play) == (-3, False)
    player = open_window().sounds.inspector.player
    assert (player.controls.volume_db, player.auto_play) == (-3, False)


def test_leaving_the_page_frees_the_loudspeaker(page, window, sound_card, heard):
    press(Key.Key_Space)
    heard()
    assert not sound_card.outputs[0].is_closed
    window.show_page(window.live)
    assert sound_card.outputs[0].is_closed
