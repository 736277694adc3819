"""Write captions and tags into the recordings themselves, and take them out again."""

import dataclasses
from collections.abc import Iterable, Iterator
from itertools import groupby

from act_core.errors import LibraryError, MetadataError
from act_core.library.field_planner import FieldPlanner
from act_core.library.file_reader import text_in
from act_core.library.files import digest_of, stamp_of
from act_core.library.manifests import Manifests
from act_core.library.permissions import READ_ONLY, Permissions
from act_core.library.record import Change, Outcome, OutcomeReport, Record, State, collect
from act_core.library.records import Records
from act_core.library.rename_journal import RenameJournal
from act_core.library.skip_reasons import listed_in
from act_core.library.sure_tags import with_sure_tags
from act_core.library.write_journal import WriteHistory, WriteJournal
from act_core.metadata.container import Container
from act_core.metadata.fields import legible_text, role_of, tag_of
from act_core.metadata.rewrite import read_metadata, rewrite, why_unwritable


class MetadataWriter:
    def __init__(self, records: Records, permissions: Permissions) -> None:
        self._records = records
        self._database = records.database
        self._permissions = permissions
        self._journal = WriteJournal(self._database)

    def plan(
        self,
        ids: Iterable[int],
        *,
        replace: bool = False,
        include_unsure: bool = False,
        ignore_manifests: bool = False,
    ) -> Iterator[Change]:
        """The changes that would write each sound's caption, tags and category into its file.

        `replace` also overwrites what someone else wrote. `include_unsure` also writes guesses that the model
        is unsure of. `ignore_manifests` also changes files that a checksum manifest lists.
        """
        manifests = None if ignore_manifests else Manifests()
        names = RenameJournal(self._database)
        for record in self._records.each(ids):
            try:
                file = self._open_captioned(record)
                planner = FieldPlanner(
                    record if include_unsure else with_sure_tags(record, self._records.timeline(record)),
                    file,
                    self._journal.history(record.id),
                    names.users_name(record.path),
                    replace=replace,
                    include_unsure=include_unsure,
                )
                changes = [_refusal(record, warning) for warning in file.warnings]
                changes += _unless_blocked(list(planner.changes()), file, manifests)
            except MetadataError as error:
                changes = [_refusal(record, str(error))]
            yield from changes

    def plan_undo(self, ids: Iterable[int], *, ignore_manifests: bool = False) -> Iterator[Change]:
        """The changes that undo each file's last write, where its fields still hold that text."""
        manifests = None if ignore_manifests else Manifests()
        for record in self._records.each(ids):
            history = self._journal.history(record.id)
            if not history.writes:
                continue
            try:
                file = read_metadata(record.path)
                changes = _unless_blocked(list(_undoing(record, file, history)), file, manifests)
            except MetadataError as error:
                changes = [_refusal(record, str(error))]
            yield from changes

    def apply(
        self,
        changes: Iterable[Change],
        *,
        undoing: bool = False,
        this_once: bool = False,
        report: OutcomeReport = lambda _: None,
    ) -> list[Outcome]:
        """Make the changes. Returns, for each file, None or why it was not changed.

        `report` gets each outcome as it comes. Raising from it stops before the next file.
        """
        return collect(self._apply_each(changes, undoing, this_once), report)

    def _apply_each(self, changes: Iterable[Change], undoing: bool, this_once: bool) -> Iterator[Outcome]:
        due = (change for change in changes if not change.skipped)
        for sound, changes_to_file in groupby(due, key=lambda change: change.id):
            assert sound is not None
            record = self._records[sound]
            try:
                if not self._permissions.allows(record.path, this_once=this_once):
                    raise MetadataError(f"{record.path}: {READ_ONLY}")
                self._write(record, list(changes_to_file), undoing)
            except MetadataError as error:
                yield str(error)
            else:
                yield None

    def _open_captioned(self, record: Record) -> Container:
        """Raises MetadataError unless the record's caption is for the file as it is now."""
        if not record.caption:
            raise MetadataError(record.error or "it has no caption yet")
        file = read_metadata(record.path)
        [known] = self._database.rows("SELECT size, modified_ns FROM sounds WHERE id = ?", record.id)
        is_current = record.state is State.DONE or record.edits.caption
        if tuple(known) != stamp_of(record.path) or not is_current:
            raise MetadataError(record.error or "it may have changed since it was captioned: add it again")
        return file

    def _write(self, record: Record, changes: list[Change], undoing: bool) -> None:
        history = self._journal.history(record.id)
        # A preview shows text decoded, but text that is put back must get its original bytes.
        originals = {(write.field, legible_text(write.old)): write.old for write in history.writes}
        wanted = {change.field: originals.get((change.field, change.new), change.new) for change in changes}
        undone_jobs: list[int] = []

        def before_replacing(original: Container) -> None:
            if undoing:
                undone_jobs.extend(write.job for write in history.last_job(original.stored))
            else:
                self._journal.add(record.id, original.stored, wanted)

        before = stamp_of(record.path)
        expected = {change.field: change.old for change in changes}
        rewrite(record.path, wanted, expected=expected, before_replacing=before_replacing)
        after = stamp_of(record.path)
        digest = digest_of(record.path)
        if not before or not after:
            raise LibraryError(f"{record.path}: the file disappeared while it was being written")
        with self._database.transaction():
            # The audio is the same, so the next batch need not caption it again.
            # A sound that is not done may hold other audio than was reviewed, so it keeps its old digest.
            self._database.rows(
                "UPDATE sounds SET size = ?, modified_ns = ?, digest = ? "
                "WHERE id = ? AND size = ? AND modified_ns = ? AND state = 'done'",
                after.size,
                after.modified_ns,
                digest,
                record.id,
                before.size,
                before.modified_ns,
            )
            if undone_jobs:
                self._journal.mark_undone(record.id, undone_jobs[0])
            if record.file_info:  # someone else's text may have been replaced, or put back
                text = text_in(record.path, self._journal.history(record.id))
                self._records.update(
                    record.id, file_info=dataclasses.replace(record.file_info, **text).to_json()
                )
                self._records.index(record.id)


def _undoing(record: Record, file: Container, history: WriteHistory) -> Iterator[Change]:
    writes = history.last_job(file.stored)
    intact = {write.field for write in writes if file.stored.get(write.field) == write.new}
    tags_still_in_use = {tag_of(field) for field in file.stored.keys() - intact}
    for write in writes:
        if role_of(write.field) is None and tag_of(write.field) in tags_still_in_use:
            continue  # a bext's date, or text copied from ID3v1, is needed for as long as its tag is there
        skipped = "" if write.field in intact else "someone has changed it since"
        shown = file.fields.get(write.field)
        yield Change(record.id, record.path, write.field, shown, legible_text(write.old), skipped)


def _unless_blocked(changes: list[Change], file: Container, manifests: Manifests | None) -> list[Change]:
    """The changes, or one entry that says why the file as a whole is not changed."""
    due = [change for change in changes if not change.skipped]
    if not due:
        return changes
    whole_file = dataclasses.replace(due[0], field="file", old=None, new=None)
    if reason := why_unwritable(file, {change.field: change.new for change in due}):
        return [dataclasses.replace(whole_file, skipped=reason, is_error=True)]
    if manifests and (manifest := manifests.listing(whole_file.path)):
        return [dataclasses.replace(whole_file, skipped=listed_in(manifest))]
    return changes


def _refusal(record: Record, reason: str) -> Change:
    reason = reason.removeprefix(f"{record.path}: ")
    return Change(record.id, record.path, "file", skipped=reason, is_error=True)
