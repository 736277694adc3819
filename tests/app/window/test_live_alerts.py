"""How an alert reaches the user: the banner, the overlay, the desktop and other devices."""

import json
from dataclasses import replace

import numpy as np
import pytest
from layouts import is_whole_in_sight
from PySide6.QtWidgets import QDialog, QMessageBox

from act_app import notifications
from act_app.settings import Settings
from act_app.window.tasks import Run
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.answers import answers_to
from act_core.live.alerts.keys import SMOKE_ALARM, AlertKey
from act_core.live.events import InputLost, InputRestored, Line, Problem, ProblemKind, Status

DOORBELL = AlertKey.builtin("doorbell")
LOST = InputLost(Problem(ProblemKind.INPUT_FAILED, "No microphone was found."))


@pytest.fixture
def alert(window):
    """Raises an alert, as the listener would."""
    ring = RingBuffer(16_000, 1)
    ring.write(np.random.default_rng(0).normal(0, 0.1, (48_000, 1)))
    window.listening._receive(Status(ring))
    return lambda key: window.listening._receive(Line("alert", key.display_name, 3, 3, alert=key))


def press(window, text):
    [box] = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    next(button for button in box.buttons() if button.text().replace("&", "") == text).click()


def test_the_newest_alert_has_the_large_text_and_a_danger_stays_in_view(window, alert):
    for key in (SMOKE_ALARM, *map(AlertKey.builtin, ("dog", "knock", "baby")), DOORBELL):
        alert(key)
    assert window.banner.label.text() == "Doorbell"
    assert SMOKE_ALARM.display_name in window.banner.dangers.text()


def test_earlier_alerts_are_marked_as_earlier(window, alert):
    alert(SMOKE_ALARM)
    alert(DOORBELL)
    assert window.banner.dangers.text().startswith(f"Earlier: {SMOKE_ALARM.display_name} at ")


def test_the_status_of_a_stopped_listener_is_ignored(window):
    run = Run(lambda *_: None)
    run.stop.set()
    window.listening._receive_from(run, Status(RingBuffer(16_000, 1), caption=Line("sound", "Silence")))
    assert window.listening.headline == "Not listening"


def test_only_a_danger_is_a_critical_notification(desktop, alert, until):
    alert(SMOKE_ALARM)
    alert(DOORBELL)
    until(lambda: len(desktop.shown) == 2)
    assert [urgency for _, urgency in desktop.shown.values()] == [
        notifications.CRITICAL,
        notifications.NORMAL,
    ]


def test_a_repeated_alert_has_one_notification_which_dismiss_closes(desktop, window, alert, until):
    alert(DOORBELL)
    alert(DOORBELL)
    until(lambda: list(desktop.shown) == [2])
    window.banner.dismiss_button.click()
    until(lambda: not desktop.shown)


def test_listening_again_closes_the_notification_of_the_loss(desktop, window, until):
    window.listening._receive(LOST)
    window.listening._receive(InputRestored())
    until(lambda: [title for title, _ in desktop.shown.values()] == ["Listening again"])


def test_an_answer_keeps_no_sound_without_consent(window, alert, home):
    alert(DOORBELL)
    window.banner.wrong_button.click()
    press(window, "Cancel")
    window.close()
    assert list(home.rglob("*.flac")) == []


def test_consent_is_asked_once_and_each_answer_is_kept(window, alert, until):
    alert(DOORBELL)
    window.banner.wrong_button.click()
    press(window, "Keep and learn")
    alert(DOORBELL)
    window.banner.right_button.click()
    until(lambda: list(map(len, answers_to(DOORBELL))) == [1, 1])
    assert not window.banner.isVisible()


def test_an_alert_that_cannot_learn_takes_no_answer(window, alert):
    alert(AlertKey.word("Maria"))
    assert not window.banner.right_button.isVisible()


def test_no_message_is_sent_by_default():
    assert (Settings().ntfy, Settings().webhook) == (None, None)


def test_an_address_is_tested_saved_and_then_gets_alerts_and_losses(window, alert, until, message_server):
    dialog = window.live.ask_about_messages()
    dialog.webhook.address.setText(f" {message_server.url}/hook ")
    dialog.webhook.test_button.click()
    until(lambda: "accepted" in dialog.webhook.outcome.text())
    dialog.accept()
    alert(DOORBELL)
    window.listening._receive(LOST)
    until(lambda: len(message_server.posts) == 3)
    assert [json.loads(post.body)["event"] for post in message_server.posts] == [
        "test",
        "alert",
        "not-listening",
    ]
    assert Settings.load().webhook == f"{message_server.url}/hook"


def test_a_bad_address_keeps_the_dialog_open(window):
    dialog = window.live.ask_about_messages()
    dialog.ntfy.address.setText("my topic")
    dialog.accept()
    assert dialog.isVisible()
    assert "whole web address" in dialog.ntfy.outcome.text()


def test_a_message_that_fails_is_shown_and_written_to_the_history(
    window, alert, until, message_server, desktop
):
    message_server.statuses = [403]
    window.change(ntfy=f"{message_server.url}/topic")
    alert(DOORBELL)
    until(lambda: "A message was not sent" in desktop.titles)
    assert "403" in window.notices.messages[0]
    assert "did not reach the ntfy topic" in window.live.history.text.toPlainText()


def test_on_a_low_screen_a_banner_leaves_the_historys_last_line_in_view(window, alert, until):
    window.show_page(window.live)
    window.resize(940, 500)
    alert(DOORBELL)
    lines = window.live.history.text.viewport()
    until(lambda: window.height() == 500 and is_whole_in_sight(lines))


def test_the_history_follows_after_a_banner_unless_the_reader_has_scrolled_back(window, alert, qapp):
    window.show_page(window.live)
    scroll_bar = window.live.history.text.verticalScrollBar()

    def add_lines():
        for number in range(50):
            window.listening.line_received.emit(Line("sound", f"Sound {number}"))
        qapp.processEvents()

    add_lines()
    alert(DOORBELL)
    qapp.processEvents()
    add_lines()
    assert scroll_bar.value() == scroll_bar.maximum() > 0
    scroll_bar.setValue(3)
    add_lines()
    assert scroll_bar.value() == 3


@pytest.mark.parametrize("points", [12, 48])
def test_the_overlay_grows_to_fit_its_text_and_its_banner_scales(window, alert, qapp, until, points):
    window.listening.use(replace(window.settings, overlay_shown=True, speech_model="any"))
    overlay = window.overlay
    caption = Line("sound", "A dog barks while a car passes by")
    window.listening._receive(replace(window.listening.status, caption=caption))
    alert(SMOKE_ALARM)
    qapp.processEvents()
    window.listening.use(replace(window.listening.settings, overlay_size=points))
    labels = (overlay.banner.label, overlay.caption)
    until(lambda: all(label.height() >= label.heightForWidth(label.width()) for label in labels))
    assert overlay.banner.label.font().pointSize() == points
    assert overlay.speech_offer.label.font().pointSize() == overlay.problem.font().pointSize()
    assert overlay.words.height() >= 2 * overlay.words.fontMetrics().lineSpacing()


def test_the_overlay_leaves_the_apps_dialogs_uncovered(window, until):
    window.live.toggle_overlay()
    overlay = window.overlay
    dialog = QDialog(window)
    dialog.setGeometry(overlay.x() + 100, overlay.y() - 50, 200, 100)
    dialog.show()
    until(lambda: not overlay.mask().isEmpty())
    assert not overlay.mask().contains(overlay.mapFromGlobal(dialog.geometry().bottomRight()))
    dialog.close()
    until(lambda: overlay.mask().isEmpty())
