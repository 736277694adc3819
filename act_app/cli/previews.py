"""What the library's commands share: opening it, finding paths in it, and previewing changes."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from act_app.cli.choices import agrees
from act_app.wording import shown
from act_core import Library, LibraryError
from act_core.library.record import Change, Outcome
from act_core.library.skip_reasons import InManifest, UnsureGuess
from act_core.text import count_of

_HINTS: dict[type[str], str] = {
    UnsureGuess: "Unsure guesses were left out. Review them, or add --include-unsure.",
    InManifest: "Files in a checksum manifest were left alone. To change them, add --ignore-manifests.",
}


def existing_library(arguments: Namespace) -> Library:
    """A mistyped name must not become an empty library."""
    if arguments.library and not arguments.library.expanduser().exists():
        raise LibraryError(f"{arguments.library}: there is no such library")
    return Library(arguments.library)


def ids_at(library: Library, paths: Sequence[str]) -> list[int]:
    found = {path: library.ids_at(path) for path in paths}
    if absent := [path for path, ids in found.items() if not ids]:
        if listed := library.folders.listed_copy(absent[0]):
            raise LibraryError(f"{absent[0]}: the library lists another copy instead, such as {listed}")
        raise LibraryError(f"{absent[0]}: it is not in the library; add it with `act-captioner batch`")
    return list(dict.fromkeys(sound for ids in found.values() for sound in ids))


class Preview:
    """Prints changes as they pass through it, and a summary at the end."""

    def __init__(self) -> None:
        self.failed = False
        self._files = 0  # that are changed, or would be
        self._hints: set[str] = set()

    def show(self, changes: Iterable[Change]) -> Iterator[Change]:
        for path, group in groupby(changes, key=lambda change: change.path):
            of_file = list(group)
            for reason in dict.fromkeys(change.skipped for change in of_file if change.is_error):
                self.fail(f"{path}: {reason}")
            lines = [f"  {_line(change)}" for change in of_file if not change.is_error]
            if lines:
                print("\n".join([path, *lines]))
            if any(not change.skipped for change in of_file):
                self._files += 1
            self._hints.update(filter(None, (_HINTS.get(type(change.skipped)) for change in of_file)))
            yield from of_file

    def count(self, outcome: Outcome) -> None:
        """Take the outcome of changing a file that was shown."""
        if outcome:
            self._files -= 1
            self.fail(outcome)

    def fail(self, message: str) -> None:
        self.failed = True
        print(f"error: {message}", file=sys.stderr)

    def conclude(self) -> int:
        """Say how many sounds were changed. Returns the exit status."""
        return self._end_with(f"Changed: {count_of(self._files, 'sound')}.")

    def conclude_preview(self, changes: Iterable[Change], warning: str = "") -> int:
        """Read the changes from `show` to their end, without making them. Returns the exit status."""
        for _ in changes:
            pass
        if not self._files:
            return self._end_with("There is nothing to change.")
        sounds = count_of(self._files, "sound")
        return self._end_with(f"This is a preview. Add --write to change {sounds}. {warning}".rstrip())

    def _end_with(self, summary: str) -> int:
        for line in (*sorted(self._hints), summary):
            print(line, file=sys.stderr)
        return int(self.failed)


def consents(library: Library, ids: Sequence[int], warning: str) -> bool:
    """At a terminal, the user is asked about a read-only folder. In a script, --write is the answer."""
    folders = {Path(record.path).parent for record in library.records.each(ids)}
    if unasked := sorted(folder for folder in folders if library.permissions.of(folder) is None):
        print(warning, file=sys.stderr)
        where = unasked[0] if len(unasked) == 1 else count_of(len(unasked), "folder")
        return agrees(f"Change files in {where}?") is not False
    return True


def _line(change: Change) -> str:
    if change.skipped:
        return f"{change.field}: not changed, because {change.skipped}"
    new = f'"{shown(change.new)}"' if change.new else "nothing"
    if change.guess:
        new += f" (guessed {change.guess})"
    if change.old in (None, change.path):
        return f"{change.field}: {new}"
    return f'{change.field}: "{shown(change.old)}" -> {new}'
