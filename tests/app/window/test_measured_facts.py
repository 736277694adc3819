import pytest
from fake_tagger import SIREN_HZ, tone
from gestures import drop
from PySide6.QtCore import Qt
from recordings import RATE_HZ, write

pytestmark = pytest.mark.usefixtures("fake_model")


def test_the_inspector_shows_attributes_and_a_note_that_leads_to_its_fault(window, until, qtbot, tmp_path):
    wave = tone(SIREN_HZ, 4, RATE_HZ)
    wave[2 * RATE_HZ :][: RATE_HZ // 50] = 0
    drop(window, write(tmp_path / "tape.wav", wave))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.is_drawn)
    assert inspector.attributes.text().endswith("-6.0\N{NO-BREAK SPACE}dBTP")
    lines = inspector.technical_notes.lines
    qtbot.mouseClick(
        lines.viewport(), Qt.MouseButton.LeftButton, pos=lines.visualItemRect(lines.item(0)).center()
    )
    assert inspector.player.position_s == pytest.approx(2, abs=0.01)
