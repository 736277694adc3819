"""Work off the window's thread, with results delivered back on it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from act_app.error_log import explain

Result = TypeVar("Result")


class Cancelled(Exception):
    """Raised in a background thread to end a run that was cancelled."""


class Run:
    """Given to a background function, to check for cancellation and to call back to the window's thread."""

    def __init__(self, deliver: Callable[["Run", Callable[[], object]], None]) -> None:
        self.stop = Event()  # a request to finish soon
        self.cancelled = False  # nothing more from this run is wanted
        self._deliver = deliver

    def check(self) -> None:
        """Raise `Cancelled` if this run was cancelled."""
        if self.cancelled:
            raise Cancelled

    def tell(self, receiver: Callable[..., object], *arguments: object) -> None:
        """Call `receiver` on the window's thread. Raises `Cancelled` if this run was cancelled."""
        self.check()
        self.offer(receiver, *arguments)

    def offer(self, receiver: Callable[..., object], *arguments: object) -> None:
        """Call `receiver` on the window's thread, unless this run is cancelled by then. Never raises."""
        self._deliver(self, partial(receiver, *arguments))


class Task(QObject):
    """A background thread that runs functions one at a time, in the order that they were started."""

    failed = Signal(str)  # a message for the user
    busy_changed = Signal(bool)
    _delivered = Signal(object, object)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="act")
        self._runs: set[Run] = set()
        self._closed = False
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._forget, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._runs)

    def start(self, work: Callable[[Run], Result], then: Callable[[Result], object] | None = None) -> None:
        """Queue `work`. Its result is passed to `then`, on the window's thread."""
        if not self._closed:
            run = Run(self._delivered.emit)
            self._runs.add(run)
            self._thread.submit(self._perform, run, work, then)
            self.busy_changed.emit(True)

    def request_stop(self) -> None:
        """Ask every run to finish soon. Their results are still delivered."""
        for run in self._runs:
            run.stop.set()

    def cancel(self) -> None:
        """Stop every run at its next check, and drop its results."""
        self.request_stop()
        for run in self._runs:
            run.cancelled = True
        self._runs.clear()
        self.busy_changed.emit(False)

    def close(self) -> None:
        """Cancel every run, and accept no more."""
        self._closed = True
        self.cancel()

    def join(self) -> None:
        """Wait for the thread to end."""
        self._closed = True
        self._thread.shutdown()

    def _perform(
        self, run: Run, work: Callable[[Run], Result], then: Callable[[Result], object] | None
    ) -> None:
        try:
            run.check()
            result = work(run)
            if then:
                run.tell(then, result)
        except Cancelled:
            pass
        except Exception as error:
            self._delivered.emit(run, partial(self.failed.emit, explain(error)))
        self._ended.emit(run)

    def _receive(self, run: Run, call: Callable[[], object]) -> None:
        if not run.cancelled:
            call()

    def _forget(self, run: Run) -> None:
        if run in self._runs:
            self._runs.remove(run)
            self.busy_changed.emit(self.busy)
