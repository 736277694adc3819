from dataclasses import replace

import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit, QWidget

from act_app import notifications
from act_app.settings import Settings
from act_app.window.live import state, teach_dialog, tray_notifier
from act_core.live.events import Line
from act_core.live.alerts.taught import taught_sounds


@pytest.fixture(autouse=True)
def told(monkeypatch):
    """What reaches the desktop and the screen reader."""
    told = []
    monkeypatch.setattr(notifications, "send", lambda title, _, urgent: told.append(("desktop", title)))
    monkeypatch.setattr(tray_notifier, "announce", lambda _, text, urgent=False: told.append((urgent, text)))
    return told


def test_listening_shows_levels_tags_captions_and_alerts(window, until, sound_card, siren, told, qtbot):
    sound_card.room, live = siren, window.live
    window.turn_to(live)
    until(lambda: live.microphones.count() == 3)
    live.microphones.setCurrentIndex(1)
    live.microphones.activated.emit(1)
    live.start_button.click()
    until(lambda: "siren" in live.caption.text() and live.spectrogram.decibels.max() > -30)
    until(lambda: ("desktop", "Siren") in told and live.meter.bar.value() > -30)
    assert (True, "ALERT: Siren") in told
    assert any(urgent is False and "siren" in text for urgent, text in told)
    assert "siren" in live.history.text.toPlainText()
    assert "Siren" in [tag.label for tag in live.tag_bars.tags]
    window.turn_to(window.sounds)
    assert (window.banner.isVisible(), window.banner.label.text()) == (True, "Siren")
    qtbot.keyClick(window, "D", Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert (window.banner.isVisible(), list(window.listening.snoozed_until)) == (False, ["siren"])
    live.start_button.click()
    until(lambda: live.caption.text() == "Not listening")
    assert Settings.load().microphone == "USB <mic>"


def test_a_microphone_plugged_in_later_is_found(window, until, sound_card):
    sound_card.plugged_in = False
    window.turn_to(window.live)
    until(lambda: "No microphone" in window.live.problem.text())
    sound_card.plugged_in = True
    window.live.scan()
    until(lambda: window.live.microphones.count() == 3)
    assert window.live.problem.text() == ""


def test_losing_the_microphone_is_shown_everywhere(window, until, sound_card, siren, told):
    sound_card.room = siren
    window.toggle_listening()
    window.live.overlay_button.click()
    until(lambda: "siren" in window.overlay.caption.text())
    sound_card.plugged_in = False
    until(lambda: ("desktop", "Not listening") in told)
    assert (window.live.caption.text(), window.overlay.caption.text()) == ("Not listening", "[Not listening]")
    assert window.overlay.problem.isVisible()


def test_a_live_thread_that_hangs_is_noticed(window, until, monkeypatch):
    monkeypatch.setattr(state, "SILENT_S", -1)
    window.toggle_listening()
    until(lambda: window.listening.status.ring)
    window.listening._check()
    assert "stalled" in window.live.problem.text()


def test_the_history_settles_is_searched_copied_and_saved(window, until, tmp_path):
    history, partial = window.live.history, Line("speech", "<b>Mind the", final=False)
    for line in (
        partial,
        Line("sound", "A dog barks"),
        replace(partial, text="<b>Mind the step.", final=True),
    ):
        window.listening.lined.emit(line)
    assert [row[12:] for row in history.text.toPlainText().splitlines()] == [
        "<b>Mind the step.",
        "[A dog barks]",
    ]
    assert window.live.words.text() == "<b>Mind the step."
    history.search.setText("DOG")
    history.copy()
    assert (history.text.blockCount(), QApplication.clipboard().text().count("\n")) == (1, 1)
    history.save(str(tmp_path / "heard.txt"))
    until((tmp_path / "heard.txt").exists)
    assert (tmp_path / "heard.txt").read_text().count("\n") == 2


def test_the_history_is_on_the_disk_only_by_choice_and_then_outlives_a_crash(open_window, until, home):
    first = open_window()
    first.listening.lined.emit(Line("sound", "A dog barks"))
    assert not (home / "transcripts").exists()
    first.live.history.keep.setChecked(True)
    first.listening.lined.emit(Line("speech", "Mind the", final=False))
    until(lambda: any("Mind" in file.read_text() for file in home.glob("transcripts/*")))
    second = open_window()  # the first has had no chance to tidy up
    until(lambda: [line.text for line in second.live.history.lines] == ["A dog barks", "Mind the"])


def test_the_overlay_stays_on_top_moves_by_keys_and_remembers_its_look(open_window, qtbot):
    window = open_window()
    overlay = window.overlay
    dialog = overlay.ask_about_look()
    dialog.presets.textActivated.emit("Black on yellow")
    dialog.close()
    assert overlay.isVisible()
    assert overlay.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    assert overlay.grab().toImage().pixelColor(3, 3).name() == "#ffff00"
    before = overlay.geometry()
    qtbot.keyClick(overlay, Qt.Key.Key_Up)
    qtbot.keyClick(overlay, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert overlay.geometry() == before.adjusted(0, -20, -20, -20)
    window.close()
    assert open_window().overlay.width() == before.width() - 20
    assert (Settings.load().overlay_opacity, Settings.load().overlay_shown) == (100, True)


def test_alerts_are_chosen_and_a_sound_is_taught(window, until, sound_card, birds, monkeypatch, qtbot):
    monkeypatch.setattr(teach_dialog, "TAKE_S", 2)
    sound_card.room, dialog = birds, window.live.ask_about_alerts()
    dialog.rows["dog"][0].click()
    dialog.rows["siren"][1].setCurrentText("High")
    qtbot.keyClicks(dialog.word, "Sarah\r")
    teacher = dialog.teach()
    teacher.name.setText("Canary")
    until(teacher.record_button.isEnabled)
    for count in (1, 2, 3):
        assert not teacher.save_button.isEnabled()
        teacher.record_button.click()
        until(lambda count=count: len(teacher.takes) == count)
    teacher.save_button.click()
    until(lambda: "Canary" in [alert.text for alert in window.listening.alerts])
    alerts = Settings.load().alerts
    assert [alerts.get(key) for key in ("dog", "siren", "word:Sarah", "user:Canary")] == [
        None,
        "high",
        "normal",
        "normal",
    ]
    dialog.rows["user:Canary"][-1].click()
    assert taught_sounds() == ([], [])


def test_sound_is_stored_only_after_record(window, until, sound_card, siren, home):
    sound_card.room = siren
    window.toggle_listening()
    until(lambda: "siren" in window.live.caption.text())
    assert list(home.rglob("*.flac")) == []
    window.live.record_button.click()
    until(lambda: any(file.stat().st_size > 20_000 for file in home.rglob("*.flac")))
    window.live.record_button.click()
    until(lambda: window.notices.messages)
    assert abs(soundfile.read(next(home.rglob("*.flac")))[0]).max() > 0.1


def test_every_control_has_a_name_and_can_be_reached_by_keyboard(library, window):
    alerts = window.live.ask_about_alerts()
    for owner in (
        window,
        window.overlay,
        window.ask_for_settings(),
        alerts.teach(),
        window.overlay.ask_about_look(),
    ):
        for control in owner.findChildren(QWidget):
            usable = isinstance(control, QAbstractButton | QComboBox | QLineEdit | QAbstractItemView)
            inner = control.objectName().startswith("qt_") or control.inherits("QHeaderView")
            part = (
                any(
                    control.parent().inherits(kind)
                    for kind in ("QComboBoxPrivateContainer", "QLineEdit", "QComboBox", "QTableView")
                )
                if usable
                else True
            )
            if usable and not inner and not part:
                name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
                assert name.strip(), (control, control.parent())
                assert control.focusPolicy().value & Qt.FocusPolicy.TabFocus.value, name
