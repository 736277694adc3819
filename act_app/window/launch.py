"""Start Qt and show the window. The model loads behind it."""

import gc
import signal
import sys
from collections.abc import Sequence

from PySide6.QtCore import QProcess, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from act_app import error_log
from act_app.desktop import launch_command
from act_app.window.error_dialog import ErrorDialog
from act_app.window.instance import SingleInstance
from act_app.window.main_window import MainWindow
from act_core.errors import CaptionerError
from act_resources import ICON

COLLECT_MS = 500
IMPORT_OBJECTS = 20_000  # this many new objects at once mean that a library was imported
YOUNG_OBJECTS = 700  # Python's own thresholds for a collection
COLLECTIONS_PER_GENERATION = 10
PAINT_TIMEOUT_MS = 1_500  # a window that starts minimised is never painted


def launch(paths: Sequence[str], *, listen: bool = False) -> int:
    """Open `paths` in the window that is already open, or else in a new one. Returns the exit status."""
    instance = SingleInstance()
    if instance.forward(paths, listen=listen):
        return 0
    app, window = open_window()
    instance.requested.connect(window.handle_second_launch)
    window.closing.connect(instance.close)
    start = QTimer(window, singleShot=True)
    start.timeout.connect(lambda: begin(window, paths, listen=listen))
    start.timeout.connect(instance.serve)
    start.start(PAINT_TIMEOUT_MS)

    def start_early() -> None:
        if start.isActive():
            start.start(0)

    # The first frame comes before the model's libraries compete with it.
    window.painted.connect(start_early, Qt.ConnectionType.SingleShotConnection)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    status = app.exec()
    if window.must_reopen:
        program, *arguments = launch_command("--listen") if window.was_listening else launch_command()
        QProcess.startDetached(program, arguments)
    return status


def open_window() -> tuple[QApplication, MainWindow]:
    """Make the application and show its window, which then owns garbage collection and error reports."""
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
    sys.excepthook = lambda _type, error, _traceback: _report_uncaught(window, error)
    collector = QTimer(window, interval=COLLECT_MS)  # it also lets signals be handled
    collector.timeout.connect(_collect_garbage)
    collector.start()
    window.show()
    return app, window


def begin(window: MainWindow, paths: Sequence[str], *, listen: bool = False) -> None:
    """Load the model and open `paths`. This is the work that waits for the first frame."""
    QTimer.singleShot(0, lambda: window.sounds.inspector.plots.tracks)  # before a drop has to wait for it
    window.controller.use(window.settings)
    window.controller.open(paths)
    if listen:
        window.toggle_listening()


def _report_uncaught(window: MainWindow, error: BaseException) -> None:
    if isinstance(error, CaptionerError):
        window.notices.add(str(error))
    else:
        error_log.explain(error)  # the log passes it on to the error dialog


def _collect_garbage() -> None:
    """Collect on Python's usual schedule, but on the window's thread."""
    young, middle, old = gc.get_count()
    if young > IMPORT_OBJECTS:
        gc.freeze()  # a library's objects never become garbage, and scanning them stalls the window
    elif young > YOUNG_OBJECTS:
        if middle < COLLECTIONS_PER_GENERATION:
            gc.collect(0)
        elif old < COLLECTIONS_PER_GENERATION:
            gc.collect(1)
        else:
            gc.collect(2)
