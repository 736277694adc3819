"""What the library's commands share: opening it, finding paths in it, and previewing changes."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from act_app.cli.choices import agrees
from act_app.wording import shown
from act_core import Library, LibraryError
from act_core.library.record import Change
from act_core.text import count_of


def existing_library(arguments: Namespace) -> Library:
    """A mistyped name must not become an empty library."""
    if arguments.library and not arguments.library.expanduser().exists():
        raise LibraryError(f"{arguments.library}: there is no such library")
    return Library(arguments.library)


def ids_at(library: Library, paths: Sequence[str]) -> list[int]:
    found = {path: library.ids_at(path) for path in paths}
    if absent := [path for path, ids in found.items() if not ids]:
        raise LibraryError(f"{absent[0]}: it is not in the library; add it with `act-captioner batch`")
    return list(dict.fromkeys(sound for ids in found.values() for sound in ids))


class Preview:
    """Prints changes as they pass through it."""

    def __init__(self, arguments: Namespace) -> None:
        self._writing, self.files, self.failed = arguments.write, 0, False

    def show(self, changes: Iterable[Change]) -> Iterator[Change]:
        for path, group in groupby(changes, key=lambda change: change.path):
            own = list(group)
            for reason in dict.fromkeys(change.skipped for change in own if change.is_error):
                self.fail(f"{path}: {reason}")
            if lines := [f"  {_line(change)}" for change in own if not change.is_error]:
                print(path, *lines, sep="\n")
            self.files += any(not change.skipped for change in own)
            yield from own

    def fail(self, message: str) -> None:
        self.failed = True
        print(f"error: {message}", file=sys.stderr)

    def conclude(self, outcomes: Iterable[str | None], warning: str = "") -> int:
        """`outcomes` makes the changes as it is read, or in a preview only shows them."""
        for error in filter(None, outcomes):
            self.files -= 1
            self.fail(error)
        if self._writing:
            print(f"Changed: {count_of(self.files, 'sound')}.", file=sys.stderr)
        elif self.files:
            print(
                f"A preview: --write would change {count_of(self.files, 'sound')}. {warning}", file=sys.stderr
            )
        else:
            print("There is nothing to change.", file=sys.stderr)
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
        return f"{change.field}: left as it is, since {change.skipped}"
    old = "" if change.old in (None, change.path) else f'"{shown(change.old)}" -> '
    return f"{change.field}: {old}" + (f'"{shown(change.new)}"' if change.new else "nothing")
