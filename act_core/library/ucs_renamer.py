"""Copy or rename recordings and their sidecars to names in the Universal Category System, and undo it."""

import dataclasses
import filecmp
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import cause_of
from act_core.library.files import StrPath
from act_core.library.permissions import READ_ONLY, Permissions
from act_core.library.record import Change, Outcome, OutcomeReport, collect
from act_core.library.records import Records
from act_core.library.rename_journal import RenameJournal
from act_core.library.rename_planner import Action, RenamePlanner, plan_undo
from act_core.library.scanning import move

_DEFAULT_MODE = 0o666  # before the umask


class UcsRenamer:
    def __init__(self, records: Records, permissions: Permissions) -> None:
        self._records = records
        self._database = records.database
        self._permissions = permissions
        self._journal = RenameJournal(self._database)

    def plan(
        self,
        ids: Iterable[int],
        *,
        copy_to: StrPath | None = None,
        creator: str = "",
        source: str = "",
        include_unsure: bool = False,
        ignore_manifests: bool = False,
    ) -> Iterator[Change]:
        """A new name for each sound, and then for its sidecars. Takes that share a name are numbered.

        `include_unsure` also uses guesses that the model is unsure of. `ignore_manifests` also renames files
        that a checksum manifest lists.
        """
        planner = RenamePlanner(
            self._records,
            copy_to=copy_to,
            creator=creator,
            source=source,
            include_unsure=include_unsure,
            ignore_manifests=ignore_manifests,
        )
        return planner.changes(list(ids))

    def plan_undo(self, *, ignore_manifests: bool = False) -> Iterator[Change]:
        """The changes that undo the last copying or renaming."""
        return plan_undo(self._journal, ignore_manifests=ignore_manifests)

    def apply(
        self,
        changes: Iterable[Change],
        *,
        undoing: bool = False,
        this_once: bool = False,
        report: OutcomeReport = lambda _: None,
    ) -> list[Outcome]:
        """Make the changes. Returns, for each recording, None or why it was not changed.

        `report` gets each outcome as it comes. Raising from it stops before the next recording.
        """
        return collect(self._apply_each(changes, undoing, this_once), report)

    def _apply_each(self, changes: Iterable[Change], undoing: bool, this_once: bool) -> Iterator[Outcome]:
        job = self._journal.next_job()
        due = (change for change in changes if not change.skipped)
        for path, group in groupby(due, key=lambda change: change.path):
            of_recording = list(group)
            is_renaming = any(Action(change.field).is_renaming for change in of_recording)
            try:
                if is_renaming and not self._permissions.allows(
                    Path(path).parent, this_once=this_once or undoing
                ):
                    raise ValueError(READ_ONLY)
                if undoing:
                    self._undo_all(of_recording)
                else:
                    self._make_all(of_recording, job)
            except (OSError, ValueError) as error:
                yield f"{path}: {cause_of(error)}"
            else:
                yield None

    def _make_all(self, changes: list[Change], job: int) -> None:
        """A recording and its sidecars all get their new names, or none does."""
        made: list[Change] = []
        try:
            for change in changes:
                self._make(change, job)
                made.append(change)
        except (OSError, ValueError):
            for change in reversed(made):
                assert change.id is not None
                original, new = _paths_of(change)
                if Action(change.field).is_renaming:
                    self._rename(dataclasses.replace(change, old=change.new, new=str(original)))
                else:
                    new.unlink()
                self._journal.mark_undone(change.id, new)
            raise

    def _make(self, change: Change, job: int) -> None:
        assert change.id is not None
        source, target = _paths_of(change)
        is_renaming = Action(change.field).is_renaming
        # It is recorded first, so that a crash leaves no change that cannot be undone.
        self._journal.add(job, change.id, source, target, copied=not is_renaming)
        try:
            if is_renaming:
                self._rename(change)
            else:
                self._copy(change)
        except (OSError, ValueError):
            self._journal.mark_undone(change.id, target)
            raise

    def _rename(self, change: Change) -> None:
        assert change.id is not None
        source, target = _paths_of(change)
        with _reserved(target):
            source.replace(target)
        if change.field == Action.RENAME:
            move(self._records, change.id, str(target))
        else:  # so that a later export still knows the sidecar as its own
            self._database.rows(
                "UPDATE OR REPLACE sidecars SET path = ? WHERE path = ?",
                os.fsencode(target),
                os.fsencode(source),
            )

    def _copy(self, change: Change) -> None:
        source, target = _paths_of(change)
        target.parent.mkdir(parents=True, exist_ok=True)
        # The copy of a private file is private too, but the copy of a read-only one can be written to.
        mode = stat.S_IMODE(source.stat().st_mode) & _DEFAULT_MODE | stat.S_IWUSR
        with _reserved(target, mode), staged(target) as partial:
            shutil.copyfile(source, partial)
        if change.field == Action.COPY:  # so that the copy has the edits too, if it is ever added
            query = "INSERT OR REPLACE INTO former_paths VALUES (?, ?)"
            self._database.rows(query, os.fsencode(target), change.id)

    def _undo_all(self, changes: list[Change]) -> None:
        """An error from the system leaves the rest to be undone later. A lasting obstacle does not."""
        for index, change in enumerate(changes):
            obstacle = self._undo(change)
            if obstacle and not Action(change.field).is_for_sidecar:
                self._mark_undone(changes[index:])  # its sidecars stay with it
                raise ValueError(obstacle)
            self._mark_undone([change])

    def _undo(self, change: Change) -> str:
        """Returns the reason why it can never be undone, or nothing if it was."""
        assert change.id is not None
        made = Path(str(change.old))
        if not os.path.lexists(made) and made.parent.is_dir():
            return "it is no longer there"
        if change.new:
            self._rename(change)
        elif not self._delete_if_identical(change.id, made):
            return "the copy was kept, because its original is missing or differs from it"
        return ""

    def _mark_undone(self, changes: list[Change]) -> None:
        for change in changes:
            assert change.id is not None
            self._journal.mark_undone(change.id, Path(str(change.old)))

    def _delete_if_identical(self, sound: int, copy: Path) -> bool:
        for original in (Path(self._records[sound].path), self._journal.source_of(sound, copy)):
            if (
                original.exists()
                and not original.samefile(copy)
                and filecmp.cmp(original, copy, shallow=False)
            ):
                copy.unlink()
                return True
        return False


def _paths_of(change: Change) -> tuple[Path, Path]:
    assert change.old is not None
    assert change.new is not None
    return Path(change.old), Path(change.new)


@contextmanager
def _reserved(target: Path, mode: int = _DEFAULT_MODE) -> Iterator[None]:
    """Holds a name with an empty file, so that moving a file there can overwrite no other."""
    try:
        target.touch(mode, exist_ok=False)
    except FileExistsError:
        raise ValueError(f"{target.name} exists already") from None
    try:
        yield
    except BaseException:
        if not target.stat().st_size:
            target.unlink()
        raise
