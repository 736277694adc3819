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
    pass


class Run:
    """What a piece of work knows of the window."""

    def __init__(self, deliver: Callable[["Run", Callable[[], object]], None]) -> None:
        self.stop = Event()  # a request to finish soon
        self.cancelled = False  # nothing more from this run is wanted
        self._deliver = deliver

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def tell(self, receiver: Callable[..., object], *news: object) -> None:
        """Call `receiver` on the window's thread, unless this run is cancelled by then."""
        self.check()
        self.offer(receiver, *news)

    def offer(self, receiver: Callable[..., object], *news: object) -> None:
        """As `tell`, for threads that must not be interrupted."""
        self._deliver(self, partial(receiver, *news))


class Task(QObject):
    """A thread that does its pieces of work in turn."""

    failed = Signal(str)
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
        if not self._closed:
            run = Run(self._delivered.emit)
            self._runs.add(run)
            self._thread.submit(self._perform, run, work, then)
            self.busy_changed.emit(True)

    def wind_down(self) -> None:
        for run in self._runs:
            run.stop.set()

    def cancel(self) -> None:
        self.wind_down()
        for run in self._runs:
            run.cancelled = True
        self._runs.clear()
        self.busy_changed.emit(False)

    def close(self) -> None:
        self._closed = True
        self.cancel()

    def join(self) -> None:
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
