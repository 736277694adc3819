"""Choose the UCS names of recordings and their sidecars. A name or a category that the user gave is kept."""

import dataclasses
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from itertools import count
from pathlib import Path

from act_core.errors import MetadataError
from act_core.formats import ucs
from act_core.formats.ucs import UcsName
from act_core.library.files import StrPath, canonical
from act_core.library.manifests import Manifests
from act_core.library.record import Change, Presence, Record
from act_core.library.records import Records
from act_core.library.rename_journal import RenameJournal, Renaming
from act_core.library.sidecars import FolderListing, Sidecar
from act_core.library.skip_reasons import UNSURE, listed_in
from act_core.library.sure_tags import with_sure_tags
from act_core.library.write_journal import WriteJournal


class Action(StrEnum):
    """The `field` of a change to a file's name. Its `path` is the recording's, even for a sidecar."""

    RENAME = "name"
    COPY = "copy"
    DELETE_COPY = "delete the copy"
    RENAME_SIDECAR = "sidecar"
    COPY_SIDECAR = "copy of sidecar"
    DELETE_SIDECAR_COPY = "delete the copy of sidecar"

    @property
    def is_renaming(self) -> bool:
        return self in (Action.RENAME, Action.RENAME_SIDECAR)

    @property
    def is_for_sidecar(self) -> bool:
        return self in (Action.RENAME_SIDECAR, Action.COPY_SIDECAR, Action.DELETE_SIDECAR_COPY)


def suggested_name(record: Record) -> str | None:
    """A UCS name for a sound, found without opening its file."""
    given = ucs.parse_name(record.path)
    name = _name_for(record, given)
    if not name:
        return None
    return record.name if _keeps_its_name(record, name, given) else name.stem() + Path(record.path).suffix


class RenamePlanner:
    """It remembers the names that it has given out, so use one for one preview."""

    def __init__(
        self,
        records: Records,
        *,
        copy_to: StrPath | None,
        creator: str,
        source: str,
        include_unsure: bool,
        ignore_manifests: bool,
    ) -> None:
        self._records = records
        self._copy_to = Path(canonical(copy_to)) if copy_to else None
        self._action = Action.COPY if copy_to else Action.RENAME
        self._creator = ucs.name_part(creator)
        self._source = ucs.name_part(source)
        self._include_unsure = include_unsure
        self._manifests = None if copy_to or ignore_manifests else Manifests()
        self._writes = WriteJournal(records.database)
        self._generated = RenameJournal(records.database).generated_names()
        self._listing = cache(FolderListing)
        self._last_takes: dict[Path, int] = {}  # by the path of the first take

    def changes(self, record: Record) -> list[Change]:
        if record.presence is not Presence.HERE:
            return [self._skip(record, f"it is {record.presence}")]
        users_name = self._generated.users_name(record.path)
        given = users_name or self._name_in_metadata(record)
        name = _name_for(record, given, self._creator, self._source)
        if not name:
            return [self._skip(record, "its tags suggest no category")]
        if not self._include_unsure:
            name = _name_for(with_sure_tags(self._records, record), given, self._creator, self._source)
            if not name or _has_unsure_words(record, given):
                return [self._skip(record, UNSURE)]
        keeps_its_name = _keeps_its_name(record, name, users_name)
        if keeps_its_name and not self._copy_to:
            return [self._skip(record, "it already has a UCS name")]
        if not self._copy_to and _is_a_take_of(record, name):
            return []
        if self._manifests and (manifest := self._manifests.listing(record.path)):
            return [self._skip(record, listed_in(manifest))]
        first_stem = Path(record.path).stem if keeps_its_name else name.stem()
        return self._changes_to(record, name, first_stem)

    def _name_in_metadata(self, record: Record) -> UcsName | None:
        # These load FFmpeg, which a search does not need.
        from act_core.library.field_planner import users_ucs_fields
        from act_core.metadata.rewrite import read_metadata

        try:
            found = users_ucs_fields(read_metadata(record.path), self._writes.history(record.id))
        except MetadataError:
            return None
        return found and dataclasses.replace(found, fx_name=ucs.name_part(found.fx_name))

    def _changes_to(self, record: Record, name: UcsName, first_stem: str) -> list[Change]:
        recording = Path(record.path)
        sidecars = self._listing(recording.parent).sidecars_of(recording)
        folder = self._copy_to or recording.parent
        listing = self._listing(folder)
        first_take = folder / f"{first_stem}{recording.suffix}"
        for take in count(self._last_takes.get(first_take, 1)):
            stem = first_stem if take == 1 else name.stem(take)
            if listing.has_room_for(stem, recording.suffix, sidecars):
                break
        self._last_takes[first_take] = take
        listing.take(stem, recording.suffix, sidecars)
        if not self._copy_to:
            listing.remove_recording(recording)

        changes = [
            Change(record.id, record.path, self._action, record.path, str(folder / (stem + recording.suffix)))
        ]
        for sidecar in sidecars:
            action = Action.COPY_SIDECAR if self._copy_to or sidecar.is_shared else Action.RENAME_SIDECAR
            target = folder / (stem + sidecar.ending)
            changes.append(Change(record.id, record.path, action, str(sidecar.path), str(target)))
        return changes

    def _skip(self, record: Record, reason: str) -> Change:
        return Change(record.id, record.path, self._action, record.path, skipped=reason)


def plan_undo(journal: RenameJournal, *, ignore_manifests: bool) -> Iterator[Change]:
    manifests = None if ignore_manifests else Manifests()
    listing = cache(FolderListing)
    # Every folder is listed before the first change is given out, because the caller may make it at once.
    changes = []
    for renamings in journal.last_job():
        first = renamings[0]
        if not first.is_sidecar and not first.copied:
            if manifests and (manifest := manifests.listing(first.new)):
                changes.append(dataclasses.replace(_undoing(first, first.new), skipped=listed_in(manifest)))
                continue
            sidecars = listing(Path(first.new).parent).sidecars_of(Path(first.new))
            renamings += _made_since(renamings, sidecars)
        changes += [_undoing(renaming, first.new) for renaming in renamings]
    return iter(changes)


def _made_since(renamings: list[Renaming], sidecars: list[Sidecar]) -> list[Renaming]:
    """Sidecars that appeared under the new name go back with their recording too."""
    recording = renamings[0]
    old = Path(recording.old)
    known = {renaming.new for renaming in renamings}
    later = []
    for sidecar in sidecars:
        former = old.with_name(old.stem + sidecar.ending)
        if str(sidecar.path) not in known and not sidecar.is_shared and not former.exists():
            later.append(recording._replace(old=str(former), new=str(sidecar.path), is_sidecar=True))
    return later


def _undoing(renaming: Renaming, recording: str) -> Change:
    if renaming.copied:
        action = Action.DELETE_SIDECAR_COPY if renaming.is_sidecar else Action.DELETE_COPY
        return Change(renaming.sound, recording, action, renaming.new, None)
    action = Action.RENAME_SIDECAR if renaming.is_sidecar else Action.RENAME
    return Change(renaming.sound, recording, action, renaming.new, renaming.old)


def _name_for(record: Record, given: UcsName | None, creator: str = "", source: str = "") -> UcsName | None:
    """The parts that the user gave, with the missing ones filled in."""
    category = ucs.chosen_category(record.tags) or (given.category if given else ucs.suggest(record.tags))
    if not category:
        return None
    name = given or UcsName(category, "")
    if not name.fx_name and not record.caption:
        return None
    return dataclasses.replace(
        name,
        category=category,
        fx_name=name.fx_name or ucs.name_part(ucs.fx_name(record.caption)),
        creator=name.creator or creator,
        source=name.source or source,
    )


def _keeps_its_name(record: Record, name: UcsName, users_name: UcsName | None) -> bool:
    """Whether the user's name is in UCS form, and there is nothing to add to it."""
    first_part = f"{name.category.cat_id}{name.user_category}_"
    return name == users_name and record.name.casefold().startswith(first_part.casefold())


def _is_a_take_of(record: Record, name: UcsName) -> bool:
    current = ucs.parse_name(record.path)
    number = current.fx_name.rpartition(" ")[2] if current else ""
    take = int(number) if number.isdecimal() else 1
    return Path(record.path).stem in (name.stem(), name.stem(take))


def _has_unsure_words(record: Record, given: UcsName | None) -> bool:
    """Whether the FX name would come from a caption that the model is unsure of."""
    has_fx_name = given is not None and bool(given.fx_name)
    return record.uncertain and record.caption_by is not None and not has_fx_name
