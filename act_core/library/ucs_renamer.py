"""Copy or rename recordings to names in the Universal Category System, and undo it."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import cause_of
from act_core.formats.ucs import file_stem, fx_name
from act_core.library.files import StrPath, canonical
from act_core.library.permissions import READ_ONLY, Permissions
from act_core.library.record import Change, Outcome, OutcomeReport, Presence, Record, collect
from act_core.library.records import Records
from act_core.library.scanning import move

COPY = "copy"
RENAME = "name"
DELETE = "delete the copy"


def suggested_name(record: Record, creator: str = "", source: str = "", take: int = 1) -> str | None:
    if not record.category or not record.caption:
        return None
    name = fx_name(record.caption) + (f" {take:02}" if take > 1 else "")
    return file_stem(record.category, name, creator, source) + Path(record.path).suffix


class UcsRenamer:
    def __init__(self, records: Records, permissions: Permissions) -> None:
        self._records = records
        self._database = records.database
        self._permissions = permissions

    def plan(
        self, ids: Iterable[int], *, copy_to: StrPath | None = None, creator: str = "", source: str = ""
    ) -> Iterator[Change]:
        """A new name for each sound. Names that would collide, even by case alone, are numbered."""
        taken: dict[Path, set[str]] = {}
        last_take: dict[tuple[Path, str], int] = {}
        for record in self._records.each(ids):
            field = COPY if copy_to else RENAME
            first = suggested_name(record, creator, source)
            if not first or record.presence is not Presence.HERE:
                reason = f"it is {record.presence}" if first else "its tags suggest no category"
                yield Change(record.id, record.path, field, record.path, skipped=reason)
                continue
            if not copy_to and first in (record.name, re.sub(r" \d{2,}_", "_", record.name, count=1)):
                continue  # it has its name already
            folder = Path(canonical(copy_to)) if copy_to else Path(record.path).parent
            if folder not in taken:
                taken[folder] = {path.name.casefold() for path in folder.glob("*")}
            for take in count(last_take.get((folder, first), 1)):
                target = folder / str(suggested_name(record, creator, source, take))
                if target.name.casefold() not in taken[folder]:
                    break
            taken[folder].add(target.name.casefold())
            last_take[folder, first] = take
            yield Change(record.id, record.path, field, record.path, str(target))

    def plan_undo(self) -> Iterator[Change]:
        """Changes that undo the last copying or renaming."""
        for sound, copied, old, new in self._database.rows(
            "SELECT sound, copied, old, new FROM namings WHERE NOT undone "
            "AND job = (SELECT max(job) FROM namings WHERE NOT undone) ORDER BY rowid DESC"
        ):
            old, new = os.fsdecode(old), os.fsdecode(new)
            yield Change(sound, new, DELETE if copied else RENAME, new, None if copied else old)

    def apply(
        self,
        changes: Iterable[Change],
        *,
        undoing: bool = False,
        this_once: bool = False,
        report: OutcomeReport = lambda _: None,
    ) -> list[Outcome]:
        """Make the changes. Gives, for each file, None or why it was not changed.

        `report` gets each outcome as it comes. Raising from it stops before the next file.
        """
        return collect(self._apply_each(changes, undoing, this_once), report)

    def _apply_each(self, changes: Iterable[Change], undoing: bool, this_once: bool) -> Iterator[Outcome]:
        job = 1 + (self._database.value("SELECT max(job) FROM namings") or 0)
        for change in (change for change in changes if not change.skipped):
            try:
                if change.field == RENAME and not self._permissions.allows(
                    Path(change.path).parent, this_once=this_once or undoing
                ):
                    raise ValueError(READ_ONLY)
                if undoing:
                    self._undo(change)
                else:
                    self._make(change, job)
            except (OSError, ValueError) as error:
                yield f"{change.path}: {cause_of(error)}"
            else:
                yield None

    def _make(self, change: Change, job: int) -> None:
        assert change.id is not None
        assert change.new is not None
        source = Path(change.path)
        target = Path(change.new)
        with self._database.transaction():  # first, so that a crash leaves no change that cannot be undone
            entry = self._database.value(
                "INSERT INTO namings (job, sound, copied, old, new) VALUES (?, ?, ?, ?, ?) RETURNING rowid",
                job,
                change.id,
                change.field == COPY,
                os.fsencode(source),
                os.fsencode(target),
            )
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with _reserved(target):
                if change.field == RENAME:
                    source.replace(target)
                else:
                    with staged(target) as partial:
                        shutil.copyfile(source, partial)
        except (OSError, ValueError):
            self._database.rows("DELETE FROM namings WHERE rowid = ?", entry)
            raise
        if change.field == RENAME:
            move(self._records, change.id, change.new)
        else:  # so that the copy has the edits too, if it is ever added
            self._database.rows(
                "INSERT OR REPLACE INTO former_paths VALUES (?, ?)", os.fsencode(target), change.id
            )

    def _undo(self, change: Change) -> None:
        assert change.id is not None
        made = Path(change.path)
        original = Path(self._records[change.id].path)
        if not os.path.lexists(made) and made.parent.is_dir():
            self._mark_undone(change.id, made)
            raise ValueError("it is no longer there")
        if change.new:
            with _reserved(Path(change.new)):
                made.replace(change.new)
            move(self._records, change.id, change.new)
        elif original.exists() and not original.samefile(made) and filecmp.cmp(original, made, shallow=False):
            made.unlink()
        else:
            self._mark_undone(change.id, made)
            raise ValueError("the copy was kept, because its original is missing or differs from it")
        self._mark_undone(change.id, made)

    def _mark_undone(self, sound: int, made: Path) -> None:
        self._database.rows(
            "UPDATE namings SET undone = 1 WHERE sound = ? AND new = ?", sound, os.fsencode(made)
        )


@contextmanager
def _reserved(target: Path) -> Iterator[None]:
    """Holds a name with an empty file, so that moving a file there can overwrite no other."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        raise ValueError(f"{target.name} exists already") from None
    try:
        yield
    except BaseException:
        if not target.stat().st_size:
            target.unlink()
        raise
