"""One window for each home folder and display. A second launch sends its files to the first, and exits."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from act_core.paths import home

TIMEOUT_MS = 5_000  # after this, the first window is taken to have hung, and a second one opens
RETRY_S = 0.05
ACKNOWLEDGEMENT = b"\n"


class SingleInstance(QObject):
    """A lock decides which launch is the first, and a local socket carries the others' requests to it.

    The socket cannot decide that alone: with `UserAccessOption`, `listen` replaces a socket that is in use.
    """

    requested = Signal(object, bool)  # paths (as an object, or Qt would recode them), and whether to listen

    def __init__(self) -> None:
        super().__init__()
        display = [os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")]
        identity = ascii([os.path.realpath(home()), display])
        self._name = f"act-captioner-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        self._lock = QLockFile(str(home() / "cache" / f"{self._name}.lock"))
        self._lock.setStaleLockTime(0)  # it is stale only once its process has gone
        self.server = QLocalServer(self)
        self.server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self.server.newConnection.connect(self._accept)

    def forward(self, paths: Sequence[str], *, listen: bool) -> bool:
        """Send a request to the window that is already open, and return whether one accepted it."""
        request = json.dumps({"paths": [str(Path(path).absolute()) for path in paths], "listen": listen})
        deadline = QDeadlineTimer(TIMEOUT_MS)
        socket = QLocalSocket()
        while not self._claim() and not deadline.hasExpired():
            socket.connectToServer(self._name)
            if socket.waitForConnected(deadline.remainingTime()):
                socket.write(f"{request}\n".encode())
                accepted = socket.waitForReadyRead(deadline.remainingTime())
                socket.abort()
                if accepted:
                    return True
            time.sleep(RETRY_S)  # the first launch is still starting, or is closing
        return False

    def serve(self) -> None:
        """Start to accept requests, if this launch is the first."""
        if self._lock.isLocked():
            QLocalServer.removeServer(self._name)  # a crash leaves its socket behind
            self.server.listen(self._name)

    def close(self) -> None:
        self.server.close()
        self._lock.unlock()

    def _claim(self) -> bool:
        """Try to take the lock. False if another launch holds it."""
        with suppress(OSError):  # with a read-only home there is no lock, and each launch opens a window
            (home() / "cache").mkdir(parents=True, exist_ok=True)
        return self._lock.tryLock(0) or self._lock.error() != QLockFile.LockError.LockFailedError

    def _accept(self) -> None:
        while socket := self.server.nextPendingConnection():
            socket.disconnected.connect(socket.deleteLater)
            socket.readyRead.connect(partial(self._read, socket))
            self._read(socket)

    def _read(self, socket: QLocalSocket) -> None:
        if not socket.canReadLine():
            return
        request = json.loads(bytes(socket.readLine().data()))
        socket.write(ACKNOWLEDGEMENT)
        # This fails if the sender has given up and opened its own window, which then has the request.
        if socket.waitForBytesWritten(TIMEOUT_MS):
            self.requested.emit(request["paths"], request["listen"])
