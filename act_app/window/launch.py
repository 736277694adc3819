"""Start Qt and show the window. The model loads behind it."""

import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from act_app.window.main_window import MainWindow
from act_app.window.tasks import explain
from act_core.storage import home
from act_resources import ICON


def launch(paths: Sequence[str]) -> int:
    from pyqtgraph.util.garbage_collector import GarbageCollector

    app = QApplication(["act-captioner"])
    app.setApplicationName("ACT Captioner")
    app.setDesktopFileName("act-captioner")
    app.setWindowIcon(QIcon(str(ICON)))
    app.setStyle("Fusion")
    _log_to_file()
    # Qt crashes if Python collects a widget on a worker thread. The timer also lets signals be handled.
    _collector = GarbageCollector(interval=0.5)

    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.notices.say(explain(error))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    window.show()
    app.processEvents()  # the first frame, before the model's libraries compete with it
    window.session.use(window.settings)
    window.session.open(paths)
    return app.exec()


def _log_to_file() -> None:
    log = logging.getLogger("act_app")
    log.propagate = False
    log.setLevel(logging.INFO)
    log.addHandler(logging.NullHandler())
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        file = home() / "errors.log"
        log.addHandler(RotatingFileHandler(file, "a", 1_000_000, 1, "utf-8", True, "backslashreplace"))
