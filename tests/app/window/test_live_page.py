import os
import stat
from dataclasses import replace

import pytest
import soundfile
from fake_alerts import use_fake_alerts
from fake_tagger import CAT_HZ, CLASSES, SIREN_HZ, SPEECH_HZ, fake_model_folder, tone
from layouts import is_whole_in_sight
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QWidget,
)
from recordings import RATE_HZ

from act_app.settings import Settings
from act_app.window.live import controller, teach_dialog, tray_notifier
from act_app.window.live.controller import ListeningState
from act_core.live import listener
from act_core.live.alerts import learner
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.taught import taught_sounds, teach
from act_core.live.events import Line, ProblemKind

SIREN = AlertKey.builtin("siren")


@pytest.fixture(autouse=True)
def fake_model(monkeypatch):
    """With it, every taught sound is a tone at the cat's pitch."""

    def fit_cat_head(*_):
        return lambda embedding: 10 * embedding[0, list(CLASSES).index(CAT_HZ)] - 5

    Settings(model=str(fake_model_folder())).save()
    use_fake_alerts(monkeypatch)
    monkeypatch.setattr(learner, "fit_taught_head", fit_cat_head)


@pytest.fixture(autouse=True)
def siren_in_the_room(sound_card):
    sound_card.room = tone(SIREN_HZ, 1, RATE_HZ)


@pytest.fixture(autouse=True)
def notified(desktop):
    """The titles of desktop notifications."""
    return desktop.titles


@pytest.fixture(autouse=True)
def announced(monkeypatch):
    """What screen readers are told, and whether it is urgent."""
    urgency = {}
    monkeypatch.setattr(tray_notifier, "announce", lambda _, text, urgent: urgency.update({text: urgent}))
    return urgency


@pytest.fixture
def record_takes(until, monkeypatch):
    """They come at once. test_takes.py tests the wait for a sound."""
    due = []
    monkeypatch.setattr(teach_dialog, "next_take", lambda ring, _: due and (due.pop(), ring.now_s))
    monkeypatch.setattr(teach_dialog, "without_speech", lambda take: take)

    def record(dialog, count):
        wanted = len(dialog.takes) + count
        due.extend([tone(CAT_HZ, 0.3, 16_000)] * count)
        until(dialog.record_button.isEnabled)
        dialog.record_button.click()
        until(lambda: len(dialog.takes) == wanted)
        dialog.record_button.click()

    return record


def answer(dialog, text):
    """Press a button of the question that `dialog` is asking."""
    [box] = [box for box in dialog.findChildren(QMessageBox) if box.isVisible()]
    [wanted] = [button for button in box.buttons() if button.text().replace("&", "") == text]
    wanted.click()


def test_listening_shows_levels_tags_and_captions(window, until, announced):
    page = window.live
    window.show_page(page)
    assert page.meter.bar.value() == page.meter.bar.minimum()
    page.start_button.click()
    until(lambda: "siren" in page.caption.text())
    until(lambda: page.spectrogram.decibels.max() > -30)
    until(lambda: page.meter.bar.value() > -30)
    assert announced[f"[{page.caption.text()}]"] is False
    assert "siren" in page.history.text.toPlainText()
    assert page.tag_bars.tags[0].label == "Siren"
    page.start_button.click()
    until(lambda: window.listening.state is ListeningState.STOPPED)
    assert page.caption.text() == "Not listening"


def test_an_alert_is_shown_on_every_page_until_it_is_snoozed(window, until, notified, announced, qtbot):
    window.toggle_listening()
    until(lambda: "Siren" in notified)
    assert announced["ALERT: Siren"] is True
    window.show_page(window.sounds)
    assert window.banner.isVisible()
    assert window.banner.label.text() == "Siren"
    qtbot.keyClick(window, "D", Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert not window.banner.isVisible()
    assert window.listening.alert_settings.is_snoozed(SIREN)


def test_a_microphone_plugged_in_later_is_found_and_can_be_chosen(window, until, sound_card):
    page = window.live
    sound_card.plugged_in = False
    window.show_page(page)
    until(lambda: "No microphone" in page.problem.text())
    sound_card.plugged_in = True
    page.scan()
    until(lambda: page.microphones.count() == 3)
    assert page.problem.text() == ""
    page.microphones.setCurrentIndex(1)
    page.microphones.activated.emit(1)
    assert Settings.load().microphone == "USB <mic>"


@pytest.mark.slow
def test_losing_the_microphone_and_getting_it_back_are_shown_everywhere(window, until, sound_card, notified):
    window.toggle_listening()
    window.live.overlay_button.click()
    until(lambda: "siren" in window.overlay.caption.text())
    sound_card.plugged_in = False
    until(lambda: "Not listening" in notified)
    assert window.listening.state is ListeningState.INTERRUPTED
    assert window.live.caption.text() == "Not listening"
    assert window.overlay.caption.text() == "[Not listening]"
    assert window.overlay.problem.isVisible()
    assert "(Not listening. " in window.live.history.text.toPlainText()
    sound_card.plugged_in = True
    until(lambda: "Listening again" in notified)


def test_a_muted_microphone_is_not_captioned_as_silence(window, until, sound_card, monkeypatch):
    monkeypatch.setattr(listener, "MUTED_AFTER_S", 0)
    sound_card.room = 0 * sound_card.room
    window.toggle_listening()
    until(lambda: "muted" in window.live.problem.text())
    assert window.live.caption.text() == "No signal"
    assert window.live.history.text.toPlainText().count("(Hearing nothing. ") == 1
    monkeypatch.setattr(listener, "MUTED_AFTER_S", 600)
    until(lambda: "(Hearing again)" in window.live.history.text.toPlainText())


@pytest.mark.parametrize(("presses", "state"), [(3, ListeningState.LISTENING), (4, ListeningState.STOPPED)])
def test_every_quick_press_of_the_listening_key_counts(window, until, presses, state):
    for _ in range(presses):
        window.toggle_listening()
    until(lambda: window.listening.state is state)


def test_speech_brings_an_offer_of_words_which_one_click_accepts(window, until, sound_card, monkeypatch):
    downloads = []
    monkeypatch.setattr(window.download, "start", downloads.append)
    sound_card.room = tone(SPEECH_HZ, 1, RATE_HZ)
    window.toggle_listening()
    until(window.live.speech_offer.isVisible)
    assert "290 MB" in window.live.speech_offer.label.text()
    window.live.speech_offer.accept_button.click()
    assert downloads == ["whisper-base"]
    assert not window.live.speech_offer.isVisible()


def test_a_change_of_speaker_starts_a_named_line(window):
    for speaker, text in (("Speaker 1", "Hello."), ("Speaker 1", "Tea?"), ("Speaker 2", "Please.")):
        window.listening.line_received.emit(Line("speech", text, speaker=speaker))
    assert window.overlay.words.text() == "Speaker 1: Hello.\nTea?\nSpeaker 2: Please."


def test_a_listener_that_hangs_is_noticed(window, until, monkeypatch):
    monkeypatch.setattr(controller, "HUNG_AFTER_S", -1)
    window.toggle_listening()
    until(lambda: window.listening.state is ListeningState.LISTENING)
    window.listening._check_for_hang()
    assert window.listening.status.problem.kind is ProblemKind.LISTENER_HUNG
    assert "stalled" in window.live.problem.text()
    assert "stalled" in window.live.history.text.toPlainText()


def test_the_history_is_revised_searched_copied_and_saved(window, until, tmp_path):
    history = window.live.history
    partial = Line("speech", "<b>Mind the", final=False)
    final = replace(partial, text="<b>Mind the step.", final=True)
    for line in (partial, Line("sound", "A dog barks"), final):
        window.listening.line_received.emit(line)
    rows = history.text.toPlainText().splitlines()
    assert [row.split(maxsplit=1)[1] for row in rows] == ["<b>Mind the step.", "[A dog barks]"]
    assert window.live.words.text() == "<b>Mind the step."

    history.search.setText("DOG")
    assert history.text.blockCount() == 1
    history.copy()
    assert QApplication.clipboard().text().count("\n") == 1
    history.save(str(tmp_path / "heard.txt"))
    until((tmp_path / "heard.txt").exists)
    assert (tmp_path / "heard.txt").read_text().count("\n") == 2


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions")
def test_a_saved_history_is_private(window, until, tmp_path):
    window.live.history.save(str(tmp_path / "heard.txt"))
    until((tmp_path / "heard.txt").exists)
    assert stat.S_IMODE((tmp_path / "heard.txt").stat().st_mode) == 0o600


def test_the_history_is_on_the_disk_only_by_choice_and_then_outlives_a_crash(open_window, until, home):
    first = open_window()
    first.listening.line_received.emit(Line("sound", "A dog barks"))
    assert not (home / "transcripts").exists()
    first.live.history.keep.setChecked(True)
    first.listening.line_received.emit(Line("speech", "Mind the", final=False))
    until(lambda: any("Mind" in file.read_text() for file in home.glob("transcripts/*")))
    second = open_window()  # while the first is still open, as if it had crashed
    until(lambda: [line.text for line in second.live.history.lines] == ["A dog barks", "Mind the"])


def test_the_history_is_cleared_only_after_a_question(window):
    history = window.live.history
    window.listening.line_received.emit(Line("sound", "A dog barks"))
    history.ask_to_clear()
    answer(history, "Cancel")
    assert len(history.lines) == 1
    history.ask_to_clear()
    answer(history, "Delete")
    assert history.lines == []


def test_the_overlay_stays_on_top_moves_by_keys_and_remembers_its_appearance(open_window, qtbot):
    window = open_window()
    overlay = window.overlay
    dialog = overlay.ask_about_appearance()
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
    assert Settings.load().overlay_opacity == 100
    assert Settings.load().overlay_shown


def test_alerts_are_chosen_and_stored(window, qtbot):
    dialog = window.live.ask_about_alerts()
    dialog.rows[AlertKey.builtin("dog")].check_box.click()
    dialog.rows[SIREN].sensitivity.setCurrentText("High")
    qtbot.keyClicks(dialog.word, "Sarah\r")
    qtbot.keyClicks(dialog.word, "SARAH\r")
    alerts = Settings.load().alerts
    assert "dog" not in alerts
    assert alerts["siren"] == "high"
    assert [key for key in alerts if key.startswith("word:")] == ["word:Sarah"]


def test_an_added_word_is_scrolled_into_sight(window, qtbot, until):
    dialog = window.live.ask_about_alerts()
    dialog.resize(dialog.minimumSizeHint())
    qtbot.keyClicks(dialog.word, "Sarah\r")
    check_box = dialog.rows[AlertKey.word("Sarah")].check_box
    until(lambda: is_whole_in_sight(check_box))
    assert not is_whole_in_sight(dialog.rows[SIREN].check_box)


def test_a_taught_sound_alerts_even_with_the_name_of_a_built_in_one(window, until, sound_card, record_takes):
    sound_card.room = tone(CAT_HZ, 1, RATE_HZ)
    dialog = window.live.ask_about_alerts().teach()
    dialog.name.setText("doorbell")
    record_takes(dialog, 2)
    assert not dialog.save_button.isEnabled()
    record_takes(dialog, 1)
    dialog.save_button.click()
    until(lambda: window.listening.alerts)
    assert [line.alert for line in window.listening.alerts] == [AlertKey.taught("doorbell")]
    assert Settings.load().alerts["user:doorbell"] == "normal"


def test_a_sound_taught_elsewhere_while_listening_alerts_once_it_is_ticked(window, until, sound_card):
    sound_card.room = tone(CAT_HZ, 1, RATE_HZ)
    window.toggle_listening()
    until(lambda: window.listening.state is ListeningState.LISTENING)
    sound = teach("Door", [tone(CAT_HZ, 0.1, 16_000)] * 3)
    window.live.ask_about_alerts().rows[sound.key].check_box.click()
    until(lambda: window.listening.alerts)
    assert window.banner.label.text() == "Door"


@pytest.mark.parametrize(("choice", "take_count"), [("Add", 7), ("Replace", 3), ("Cancel", 4)])
def test_teaching_a_name_again_asks_before_replacing(window, record_takes, choice, take_count):
    sound = teach("Door", [tone(CAT_HZ, 0.1, 16_000)] * 4)
    dialog = window.live.ask_about_alerts().teach()
    dialog.name.setText("door")
    record_takes(dialog, 3)
    dialog.save_button.click()
    answer(dialog, choice)
    assert len(sound.takes()) == take_count


def test_a_taught_sound_is_deleted_only_after_a_question(window):
    sound = teach("Door", [tone(CAT_HZ, 0.1, 16_000)] * 3)
    dialog = window.live.ask_about_alerts()
    dialog.rows[sound.key].widgets[-1].click()
    assert taught_sounds()[0] == [sound]
    answer(dialog, "Delete")
    assert taught_sounds()[0] == []


def test_sound_is_saved_only_after_record(window, until, home):
    window.toggle_listening()
    until(lambda: "siren" in window.live.caption.text())
    assert list(home.rglob("*.flac")) == []
    window.live.record_button.click()
    until(lambda: any(file.stat().st_size > 5_000 for file in home.rglob("*.flac")))
    window.live.record_button.click()
    until(lambda: window.notices.messages)
    recorded, _ = soundfile.read(next(home.rglob("*.flac")))
    assert abs(recorded).max() > 0.1


def is_a_control(widget):
    """Something that the user operates, and not one of the parts that Qt builds a control from."""
    if not isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QAbstractItemView):
        return False
    if widget.objectName().startswith("qt_") or widget.inherits("QHeaderView"):
        return False
    composite_controls = ("QComboBoxPrivateContainer", "QLineEdit", "QComboBox", "QTableView")
    return not any(widget.parent().inherits(name) for name in composite_controls)


def test_every_control_has_a_name_and_can_be_reached_by_keyboard(library, window):
    window.ask_for_settings()
    window.live.ask_about_alerts().teach()
    window.live.ask_about_messages()
    window.overlay.ask_about_appearance()
    widgets = [*window.findChildren(QWidget), *window.overlay.findChildren(QWidget)]
    for control in filter(is_a_control, widgets):
        name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        assert name.strip(), f"{control} in {control.parent()}"
        assert control.focusPolicy().value & Qt.FocusPolicy.TabFocus.value, name
