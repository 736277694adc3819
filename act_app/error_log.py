"""Unexpected errors: a line for the user, and a report in the log."""

import logging
import platform
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from act_app import __version__
from act_core.errors import CaptionerError, unexpected
from act_core.paths import home

LARGEST_LOG_BYTES = 1_000_000

log = logging.getLogger(__name__)


def log_file() -> Path:
    return home() / "errors.log"


def explain(error: BaseException) -> str:
    if isinstance(error, CaptionerError):
        return str(error)
    log.error("unexpected error", exc_info=error)
    return unexpected(error)


def watch(tell: Callable[[str], object] = lambda _: None) -> None:
    """From now on, log every unexpected error on any thread, and give `tell` its report."""
    for name in ("act_app", "act_core"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [_Reporter(tell)], False
    threading.excepthook = lambda caught: log.error("unexpected error", exc_info=caught.exc_value)


class _Reporter(logging.Handler):
    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__(logging.ERROR)
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        about = f"ACT Captioner {__version__}, Python {platform.python_version()}, {platform.platform()}"
        trace = (
            "".join(traceback.format_exception(*record.exc_info)) if record.exc_info else record.getMessage()
        )
        report = f"{datetime.now():%Y-%m-%d %H:%M:%S}, {about}\n{trace}"
        with suppress(OSError):  # with a read-only home or a full disk, the report can still be copied
            home().mkdir(parents=True, exist_ok=True)
            if log_file().exists() and log_file().stat().st_size > LARGEST_LOG_BYTES:
                log_file().replace(log_file().with_suffix(".old.log"))
            with log_file().open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{report}\n")
        self._tell(report)
