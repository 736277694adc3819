"""Start Qt and show the window. The model loads behind it."""

import gc
import signal
import sys
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from act_app import error_log
from act_app.window.error_dialog import ErrorDialog
from act_app.window.instance import Instance
from act_app.window.main_window import MainWindow
from act_core.errors import CaptionerError
from act_resources import ICON

COLLECT_MS = 500
IMPORTED = 20_000  # so many new objects at once are a library being loaded
UNSEEN_MS = 1_500  # a window that starts minimised is never painted


def launch(paths: Sequence[str], *, listen: bool = False) -> int:
    instance = Instance()
    if instance.hand_over(paths, listen=listen):
        return 0
    app, window = open_window()
    instance.asked.connect(window.answer)
    window.closing.connect(instance.close)
    start = QTimer(window, singleShot=True)
    start.timeout.connect(lambda: begin(window, paths, listen=listen))
    start.timeout.connect(instance.serve)
    start.start(UNSEEN_MS)
    # The first frame comes before the model's libraries compete with it.
    window.painted.connect(
        lambda: start.isActive() and start.start(0), Qt.ConnectionType.SingleShotConnection
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    return app.exec()


def open_window() -> tuple[QApplication, MainWindow]:
    gc.disable()  # Qt crashes if Python collects a widget on a worker thread
    app = QApplication(["act-captioner"])
    app.setApplicationName("ACT Captioner")
    app.setDesktopFileName("act-captioner")
    app.setWindowIcon(QIcon(str(ICON)))
    app.setStyle("Fusion")
    app.setQuitOnLastWindowClosed(False)  # it may be listening from the tray
    window = MainWindow()
    window.closed.connect(lambda: app.exit())
    error_log.watch(ErrorDialog(window).reported.emit)
    sys.excepthook = lambda _, error, __: (
        window.notices.say(str(error)) if isinstance(error, CaptionerError) else error_log.explain(error)
    )
    collector = QTimer(window, interval=COLLECT_MS)  # it also lets signals be handled
    collector.timeout.connect(_collect)
    collector.start()
    window.show()
    return app, window


def begin(window: MainWindow, paths: Sequence[str], *, listen: bool = False) -> None:
    QTimer.singleShot(0, lambda: window.sounds.inspector.plots.tracks)  # before a drop has to wait for it
    window.controller.use(window.settings)
    window.controller.open(paths)
    if listen:
        window.toggle_listening()


def _collect() -> None:
    """As Python would, but on this thread. What the imports left is set aside: looking through it stalls."""
    young, middle, old = gc.get_count()
    if young > IMPORTED:
        gc.freeze()
    elif young > 700:
        gc.collect(0 if middle < 10 else 1 if old < 10 else 2)
