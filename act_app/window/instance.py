"""One window for each desktop: a second launch hands its files to the first, and so cannot double its alerts.

Requests are files in a folder, since Qt's local sockets would bring in its network library.
"""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from act_core.atomic import staged
from act_core.paths import home

LOOK_MS = 250
PATIENCE_S = 5  # after which the first is taken to have hung, and the second opens after all


class Instance(QObject):
    asked = Signal(object, bool)  # paths, which Qt must not recode, and whether to listen

    def __init__(self) -> None:
        super().__init__()
        desktop = ascii([os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")])
        self._folder = home() / "cache" / "window" / hashlib.sha256(desktop.encode()).hexdigest()[:8]
        self._lock = QLockFile(str(self._folder / "lock"))
        self._lock.setStaleLockTime(0)  # it is stale only once its process has gone
        self._timer = QTimer(self, interval=LOOK_MS)
        self._timer.timeout.connect(self._take_requests)

    def hand_over(self, paths: Sequence[str], *, listen: bool) -> bool:
        """Whether a window that was open has taken them. With a home that cannot be written, none has."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._is_anothers():
                request = self._folder / f"{secrets.token_hex(4)}.json"
                with staged(request, durable=False) as partial:
                    partial.write_text(json.dumps([[str(Path(path).absolute()) for path in paths], listen]))
                return self._is_taken(request)
        return False

    def serve(self) -> None:
        if self._lock.isLocked():
            self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        self._lock.unlock()

    def _is_anothers(self) -> bool:
        """If it is not, it becomes this one's."""
        return not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError

    def _is_taken(self, request: Path) -> bool:
        deadline = time.monotonic() + PATIENCE_S
        while request.exists() and time.monotonic() < deadline and self._is_anothers():
            time.sleep(0.05)
        try:
            request.unlink()  # whoever deletes it has taken it
        except FileNotFoundError:
            return True
        return False

    def _take_requests(self) -> None:
        for request in self._folder.glob("*.json"):
            with suppress(OSError, ValueError):
                text, age_s = request.read_text(), time.time() - request.stat().st_mtime
                request.unlink()
                if age_s < 2 * PATIENCE_S:  # or else a launch that was killed left it
                    self.asked.emit(*json.loads(text))
