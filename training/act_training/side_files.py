"""Files that a run writes only for people to read. Failing to write one must not end the run."""

from contextlib import suppress
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import cause_of
from act_training.progress import Note, Report

MAX_SPARES = 5


class SideFile:
    """A text file that is rewritten whole.

    On Windows, a file that is open in Excel cannot be replaced. Meanwhile the text goes to a spare file
    beside it, such as log.latest.csv, which is removed once the file itself is up to date.
    """

    def __init__(self, path: Path, report: Report) -> None:
        self._path = path
        self._report = report
        self._last_note = ""
        infixes = ["latest", *(f"latest-{number}" for number in range(2, MAX_SPARES + 1))]
        self._spares = [path.with_suffix(f".{infix}{path.suffix}") for infix in infixes]

    def write(self, text: str) -> Path | None:
        """Returns the file that now holds the text, if any does."""
        try:
            _replace(self._path, text)
        except OSError as error:
            spare = self._write_spare(text)
            outcome = f"see {spare.name} instead" if spare else "training continues without it"
            self._note(f"{self._path} could not be updated ({cause_of(error)}): {outcome}.")
            return spare
        self._remove_spares()
        return self._path

    def _write_spare(self, text: str) -> Path | None:
        for spare in self._spares:
            with suppress(OSError):  # the user may have opened this one too
                _replace(spare, text)
                self._remove_spares(keep=spare)
                return spare
        return None

    def _remove_spares(self, keep: Path | None = None) -> None:
        for spare in self._spares:
            if spare != keep:
                with suppress(OSError):
                    spare.unlink()

    def _note(self, text: str) -> None:
        if text != self._last_note:
            self._report(Note(text))
        self._last_note = text


def _replace(path: Path, text: str) -> None:
    with staged(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
