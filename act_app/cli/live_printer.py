"""Print live events, as text or as JSON lines."""

import json
import shutil
import sys
from threading import Event, RLock
from typing import TYPE_CHECKING

from act_app.cli.terminal import is_terminal
from act_core.live.events import InputLost, InputRestored, Line, LiveEvent, Problem, ProblemKind, Status
from act_core.text import one_line

if TYPE_CHECKING:
    from act_core.audio.devices.ring_buffer import RingBuffer

ERASE_ROW = "\r\x1b[K"
BELL_AND_HIGHLIGHT = "\a\x1b[1;7m"
PLAIN = "\x1b[0m"


class LivePrinter:
    """On a terminal, speech that is not yet final is rewritten on the bottom row."""

    def __init__(self, stop: Event, *, as_json: bool, offers_words: bool) -> None:
        self.ring: RingBuffer | None = None  # of the latest status
        self._stop = stop
        self._as_json = as_json
        self._offers_words = offers_words
        self._is_terminal = is_terminal(sys.stdout) and not as_json
        self._lock = RLock()
        self._bottom_row = ""
        self._problem: Problem | None = None
        self._write_error: OSError | None = None

    def show(self, event: LiveEvent) -> None:
        match event:
            case Status():
                self._show_status(event)
            case InputLost() | InputRestored():
                self._show_line(event.as_line())
            case Line():
                self._show_line(event)

    def warn(self, message: str) -> None:
        self._print_message(f"warning: {message}")

    def raise_if_failed(self) -> None:
        """Raise the error that stopped the output, which may have happened on any thread."""
        if self._write_error:
            raise self._write_error

    def _show_status(self, status: Status) -> None:
        self.ring = status.ring
        problem = status.problem
        if problem and problem != self._problem:
            if problem.kind is ProblemKind.SPEECH_LOADING:
                self._print_message(problem.message)
            else:
                self.warn(problem.message)
        self._problem = problem
        if self._offers_words and status.hears_speech:
            self._offers_words = False
            self._print_message("Someone is speaking. To see the words, add --speech.")

    def _print_message(self, message: str) -> None:
        with self._lock:
            print(ERASE_ROW + message if self._is_terminal else message, file=sys.stderr, flush=True)

    def _show_line(self, line: Line) -> None:
        with self._lock:
            try:
                print(self._render(line), end="", flush=True)
            except OSError as error:
                self._write_error = error
                self._stop.set()

    def _render(self, line: Line) -> str:
        if self._as_json:
            return json.dumps(line.to_dict()) + "\n"
        row = f"{line.time:%H:%M:%S}  {one_line(line.display_text)}"
        if line.kind == "alert" and self._is_terminal:
            row = BELL_AND_HIGHLIGHT + row + PLAIN
        finished_row = f"{row}\n" if line.final else ""
        if not self._is_terminal:
            return finished_row
        if line.kind == "speech":
            self._bottom_row = "" if line.final else _end_that_fits(row, line.language)
        return ERASE_ROW + finished_row + self._bottom_row


def _end_that_fits(row: str, language: str | None) -> str:
    """A row that wraps cannot be erased. Outside English, a character may be two columns wide."""
    columns_per_character = 1 if row.isascii() or language == "en" else 2
    length = shutil.get_terminal_size().columns // columns_per_character - 1
    return row[-length:]
