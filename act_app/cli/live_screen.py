"""Live lines in a terminal, or for a program."""

import json
import shutil
import sys
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING

from act_app import notifications
from act_core.live.events import Line, Status
from act_core.text import one_line

if TYPE_CHECKING:
    from act_core.audio.devices.ring_buffer import RingBuffer

ERASE, BOLD_AND_BELL, PLAIN = "\r\x1b[K", "\a\x1b[1;7m", "\x1b[0m"


class Screen:
    """On a terminal, speech that has yet to settle is rewritten on the bottom row."""

    def __init__(self, stop: Event, *, as_json: bool, notify: bool) -> None:
        self._stop, self._as_json, self._notify = stop, as_json, notify
        self._is_terminal, self._lock = sys.stdout.isatty() and not as_json, RLock()
        self._partial, self._problem = "", ""
        self._failure: OSError | None = None
        self.ring: RingBuffer | None = None

    def show(self, news: Line | Status) -> None:
        if isinstance(news, Status):
            self.ring = news.ring
            if (problem := news.problem or "") != self._problem:
                self._problem = problem
                self.warn(problem)
            return
        if self._notify and news.kind == "alert":
            Thread(target=notifications.send, args=[news.text, f"Heard at {news.time:%H:%M:%S}"]).start()
        if not news.text:
            return
        with self._lock:
            try:
                print(self._rendered(news), end="", flush=True)
            except OSError as error:  # on whichever thread
                self._failure = error
                self._stop.set()

    def warn(self, message: str) -> None:
        if message:
            with self._lock:
                print(f"{ERASE * self._is_terminal}warning: {message}", file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._failure:
            raise self._failure

    def _rendered(self, line: Line) -> str:
        if self._as_json:
            return json.dumps(line.to_dict()) + "\n"
        row = f"{line.time:%H:%M:%S}  {one_line(line.shown)}"
        if not self._is_terminal:
            return f"{row}\n" if line.final else ""
        if line.kind == "speech":
            room = (
                shutil.get_terminal_size().columns // (1 if row.isascii() or line.language == "en" else 2) - 1
            )
            self._partial = "" if line.final else row[-room:]
        row = f"{BOLD_AND_BELL}{row}{PLAIN}" if line.kind == "alert" else row
        return ERASE + (f"{row}\n" if line.final else "") + self._partial
