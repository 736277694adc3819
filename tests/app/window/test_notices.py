from layouts import finish_layouts
from PySide6.QtWidgets import QPlainTextEdit


def test_a_notice_moves_nothing_and_goes_away_into_the_history(window):
    finish_layouts()
    before = window.pages.geometry()
    window.notices.add("Saved <b>it</b>. " * 20)
    finish_layouts()
    assert window.pages.geometry() == before
    assert window.centralWidget().geometry().contains(window.notices.geometry())
    assert window.notices.timer.isActive()
    window.notices.timer.timeout.emit()
    assert not window.notices.isVisible()
    window.notices.show_history()
    assert any("Saved <b>it</b>" in text.toPlainText() for text in window.findChildren(QPlainTextEdit))


def test_a_notice_waits_while_the_window_is_hidden(window):
    window.hide()
    window.notices.add("Saved.")
    window.notices.timer.timeout.emit()
    window.show()
    assert window.notices.isVisible()
