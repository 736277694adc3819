"""Unexpected errors: a line for the user, and a report in the log."""

import logging
import platform
import threading
from collections.abc import Callable
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from act_app import __version__
from act_core.errors import CaptionerError, unexpected
from act_core.paths import home

MAX_LOG_BYTES = 1_000_000

log = logging.getLogger(__name__)


def log_file() -> Path:
    return home() / "errors.log"


def explain(error: BaseException) -> str:
    """The message to show for an error. An unexpected one is also logged."""
    if isinstance(error, CaptionerError):
        return str(error)
    log.error("unexpected error", exc_info=error)
    return unexpected(error)


def watch(on_report: Callable[[str], object] | None = None) -> None:
    """Write a report of every unexpected error, on any thread, to the log file, and pass it to `on_report`.

    This changes the whole process, so only entry points call it.
    """
    handlers: list[logging.Handler] = [_LogFileHandler()]
    if on_report:
        handlers.append(_CallbackHandler(on_report))
    for handler in handlers:
        handler.setLevel(logging.ERROR)
        handler.setFormatter(_ReportFormatter())
    for name in ("act_app", "act_core"):
        logger = logging.getLogger(name)
        logger.handlers = list(handlers)
        logger.propagate = False
    threading.excepthook = lambda caught: log.error("unexpected error", exc_info=caught.exc_value)


class _ReportFormatter(logging.Formatter):
    """A line with the time and the versions, then the message and the traceback."""

    def format(self, record: logging.LogRecord) -> str:
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        versions = f"ACT Captioner {__version__}, Python {platform.python_version()}, {platform.platform()}"
        return f"{time}, {versions}\n{super().format(record)}\n"


class _LogFileHandler(RotatingFileHandler):
    def __init__(self) -> None:
        super().__init__(
            log_file(),
            maxBytes=MAX_LOG_BYTES,
            backupCount=1,
            encoding="utf-8",
            errors="backslashreplace",
            delay=True,
        )

    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """With a read-only home or a full disk, drop the report. By default, logging prints a traceback."""
        with suppress(OSError):
            self.close()


class _CallbackHandler(logging.Handler):
    def __init__(self, on_report: Callable[[str], object]) -> None:
        super().__init__()
        self._on_report = on_report

    def emit(self, record: logging.LogRecord) -> None:
        self._on_report(self.format(record))
