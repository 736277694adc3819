"""Write captions and tags into the recordings themselves, and take them out again."""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from act_core.errors import LibraryError, MetadataError
from act_core.formats.ucs import fx_name
from act_core.library.files import digest_of, stamp_of
from act_core.library.permissions import READ_ONLY, Permissions
from act_core.library.record import HAS_OTHER_TEXT, Change, Outcome, OutcomeReport, Record, State, collect
from act_core.library.records import Records
from act_core.metadata.fields import Description
from act_core.metadata.rewrite import obstacle, read_metadata, rewrite
from act_core.text import one_line

Written = list[tuple[int, str, str | None, str | None]]  # job, field, old text and new, the earliest first


class MetadataWriter:
    def __init__(self, records: Records, permissions: Permissions) -> None:
        self._records = records
        self._database = records.database
        self._permissions = permissions

    def plan(self, ids: Iterable[int], *, replace: bool = False) -> Iterator[Change]:
        """Changes to the fields that are empty or still hold our text. With `replace`, to any field."""
        for record in self._records.each(ids):
            try:
                yield from list(self._plan(record, replace))
            except MetadataError as error:
                yield _refusal(record, str(error))

    def plan_undo(self, ids: Iterable[int]) -> Iterator[Change]:
        """Changes that undo each file's last write, where its fields still hold that text."""
        for record in self._records.each(ids):
            written = self._written(record.id)
            try:
                fields = read_metadata(record.path).fields if written else {}
            except MetadataError as error:
                yield _refusal(record, str(error))
                continue
            for field, (old, new) in _last_writing(written, fields).items():
                skipped = "" if fields.get(field) == new else "someone has changed it since"
                yield Change(record.id, record.path, field, fields.get(field), old, skipped)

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
        due = (change for change in changes if not change.skipped)
        for sound, group in groupby(due, key=lambda change: change.id):
            assert sound is not None
            try:
                self._write(self._records[sound], list(group), undoing, this_once)
            except MetadataError as error:
                yield str(error)
            else:
                yield None

    def _plan(self, record: Record, replace: bool) -> Iterator[Change]:
        if not record.caption:
            raise MetadataError(record.error or "it has no caption yet")
        file = read_metadata(record.path)
        written = self._written(record.id)
        [known] = self._database.rows("SELECT size, modified_ns FROM sounds WHERE id = ?", record.id)
        if tuple(known) != stamp_of(record.path) or (
            record.state is not State.DONE and not record.edits.caption
        ):
            raise MetadataError(record.error or "it may have changed since it was captioned: add it again")
        yield from (_refusal(record, warning) for warning in file.warnings)
        category = None if record.uncertain else record.category
        keywords = ", ".join(
            dict.fromkeys(tag.partition(", ")[0] if record.tags_by else tag for tag in record.tags)
        )
        wanted: dict[str, str | None] = {}
        for _, field, old, _ in written:  # a field that we no longer fill gets its original text back
            wanted.setdefault(field, old)
        fitted = file.fit(Description(one_line(record.caption), keywords, category, fx_name(record.caption)))
        write_error = obstacle(record.path)
        for field, new in (wanted | fitted).items():
            old = file.fields.get(field)
            ours = any((name, text) == (field, old) for _, name, _, text in written)
            if old == new or not (field in fitted or ours):
                continue
            change = Change(record.id, record.path, field, old, new)
            if (old or "").strip() and not (replace or ours):
                yield dataclasses.replace(change, skipped=HAS_OTHER_TEXT)
            elif write_error:
                yield dataclasses.replace(change, skipped=write_error, is_error=True)
            else:
                yield change

    def _written(self, sound: int) -> Written:
        query = "SELECT job, field, old, new FROM writes WHERE sound = ? AND NOT undone ORDER BY job"
        return [
            (job, field, json.loads(old), json.loads(new))
            for job, field, old, new in self._database.rows(query, sound)
        ]

    def _write(self, record: Record, changes: list[Change], undoing: bool, this_once: bool) -> None:
        if not self._permissions.allows(record.path, this_once=this_once):
            raise MetadataError(f"{record.path}: {READ_ONLY}")

        def journal() -> None:
            if undoing:
                return
            with self._database.transaction():
                job = 1 + (
                    self._database.value("SELECT max(job) FROM writes WHERE sound = ?", record.id) or 0
                )
                for change in changes:
                    self._database.rows(
                        "INSERT INTO writes (job, sound, field, old, new) VALUES (?, ?, ?, ?, ?)",
                        job,
                        record.id,
                        change.field,
                        json.dumps(change.old),
                        json.dumps(change.new),
                    )

        before = stamp_of(record.path)
        expected = {change.field: change.old for change in changes}
        wanted = {change.field: change.new for change in changes}
        rewrite(record.path, wanted, expected=expected, before_replacing=journal)
        after = stamp_of(record.path)
        digest = digest_of(record.path)
        if not before or not after:
            raise LibraryError(f"{record.path}: the file disappeared while it was being written")
        with self._database.transaction():
            # The audio is the same, so the next batch need not caption it again.
            self._database.rows(
                "UPDATE sounds SET size = ?, modified_ns = ?, digest = ? "
                "WHERE id = ? AND size = ? AND modified_ns = ?",
                after.size,
                after.modified_ns,
                digest,
                record.id,
                before.size,
                before.modified_ns,
            )
            if undoing:
                self._database.rows(
                    "UPDATE writes SET undone = 1 WHERE sound = ?1 AND job >= "
                    "(SELECT max(job) FROM writes "
                    "WHERE sound = ?1 AND NOT undone AND field = ?2 AND new = ?3)",
                    record.id,
                    changes[0].field,
                    json.dumps(changes[0].old),
                )


def _last_writing(written: Written, fields: dict[str, str]) -> dict[str, tuple[str | None, str | None]]:
    """The last write that the file shows. Each is journalled before it is made, so it may never have been."""
    for _, rows in groupby(reversed(written), key=lambda row: row[0]):
        writing = {field: (old, new) for _, field, old, new in rows}
        if any(fields.get(field) == new for field, (_, new) in writing.items()):
            return writing
    return {}


def _refusal(record: Record, reason: str) -> Change:
    return Change(
        record.id, record.path, "file", skipped=reason.removeprefix(f"{record.path}: "), is_error=True
    )
