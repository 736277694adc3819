"""Choose the UCS names of recordings and their sidecars. A name or a category that the user gave is kept."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from act_core.errors import MetadataError
from act_core.formats import ucs
from act_core.formats.ucs import UcsName
from act_core.library.categories.lexicon import terms_in, words_of
from act_core.library.categories.suggestion import Evidence
from act_core.library.files import StrPath, canonical
from act_core.library.manifests import Manifests
from act_core.library.record import Change, Presence, Record
from act_core.library.records import Records
from act_core.library.rename_journal import RenameJournal, Renaming
from act_core.library.sidecars import FolderListing, Sidecar
from act_core.library.skip_reasons import UNSURE, listed_in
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


class _Proposal(NamedTuple):
    name: UcsName
    guess: str  # the parts that are unsure, if any are


def suggested_name(record: Record) -> str | None:
    """A UCS name for a sound, found without opening its file."""
    given = ucs.parse_name(record.path)
    proposal = _propose(record, given, record.path)
    if not proposal:
        return None
    name = proposal.name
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
        self._journal = RenameJournal(records.database)
        self._listing = cache(FolderListing)
        # Takes are counted across folders, since a DAW gathers its files into one.
        self._takes = Counter[str]()  # how many sounds want each name
        self._last_takes: dict[str, int] = {}
        self._present_stems: set[str] = set()

    def changes(self, ids: Sequence[int]) -> Iterator[Change]:
        for record in self._records.each(ids):
            proposal = self._propose(record, self._journal.users_name(record.path))
            if proposal and (self._include_unsure or not proposal.guess):
                self._takes[proposal.name.stem().casefold()] += 1
            if not self._copy_to:
                self._present_stems.add(Path(record.path).stem)
        for record in self._records.each(ids):
            yield from self._changes_of(record)

    def _changes_of(self, record: Record) -> list[Change]:
        if record.presence is not Presence.HERE:
            return [self._skip(record, f"it is {record.presence}")]
        users_name = self._journal.users_name(record.path)
        proposal = self._propose(record, users_name or self._name_in_metadata(record))
        if not proposal:
            return [self._skip(record, "nothing suggests a category and a name for it")]
        name, guess = proposal
        if guess and not self._include_unsure:
            return [dataclasses.replace(self._skip(record, UNSURE), guess=guess)]
        keeps_its_name = _keeps_its_name(record, name, users_name)
        if keeps_its_name and not self._copy_to:
            return [self._skip(record, "it already has a UCS name")]
        if not self._copy_to and _is_a_take_of(record, name):
            return []
        if self._manifests and (manifest := self._manifests.listing(record.path)):
            return [self._skip(record, listed_in(manifest))]
        recording, *sidecars = self._changes_to(record, name, keeps_its_name=keeps_its_name)
        return [dataclasses.replace(recording, guess=guess), *sidecars]

    def _propose(self, record: Record, given: UcsName | None) -> _Proposal | None:
        return _propose(record, given, self._journal.given_path(record.path), self._creator, self._source)

    def _name_in_metadata(self, record: Record) -> UcsName | None:
        # These load FFmpeg, which a search does not need.
        from act_core.library.field_planner import users_ucs_fields
        from act_core.metadata.rewrite import read_metadata

        try:
            found = users_ucs_fields(read_metadata(record.path), self._writes.history(record.id))
        except MetadataError:
            return None
        return found and dataclasses.replace(found, fx_name=ucs.name_part(found.fx_name.replace("-", " ")))

    def _changes_to(self, record: Record, name: UcsName, *, keeps_its_name: bool) -> list[Change]:
        recording = Path(record.path)
        sidecars = self._listing(recording.parent).sidecars_of(recording)
        folder = self._copy_to or recording.parent
        wanted = name.stem().casefold()
        listing = self._listing(folder)

        def has_room_for(stem: str) -> bool:
            return stem not in self._present_stems and listing.has_room_for(stem, recording.suffix, sidecars)

        stem = recording.stem if keeps_its_name else name.stem()
        is_alone = keeps_its_name or (self._takes[wanted] < 2 and has_room_for(name.stem(1)))
        if not (is_alone and has_room_for(stem)):
            # A file that has the name without a number is the first take.
            last = max(self._last_takes.get(wanted, 0), 0 if has_room_for(stem) else 1)
            self._last_takes[wanted] = next(take for take in count(last + 1) if has_room_for(name.stem(take)))
            stem = name.stem(self._last_takes[wanted])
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


def _propose(
    record: Record, given: UcsName | None, given_path: str, creator: str = "", source: str = ""
) -> _Proposal | None:
    """The parts that the user gave, with the missing ones filled in."""
    category = record.chosen_category or (given.category if given else record.category)
    if not category:
        return None
    name = given or UcsName(category, "")
    words, are_unsure = (name.fx_name, False) if name.fx_name else _fx_name_of(record, given_path)
    if not words:
        return None
    guesses = {"category": not given and not record.sure_category, "FX name": are_unsure}
    name = dataclasses.replace(
        name, category=category, fx_name=words, creator=name.creator or creator, source=name.source or source
    )
    return _Proposal(name, " and ".join(part for part, is_guess in guesses.items() if is_guess))


def _fx_name_of(record: Record, given_path: str) -> tuple[str, bool]:
    """The words, and whether they are a guess. The model's caption gives way if the category belies it."""
    is_models = record.caption_by is not None and not record.reviewed
    is_belied = Evidence.AUDIO not in record.suggestion.evidence
    if is_models and (record.uncertain or is_belied):
        stem = "" if ucs.parse_name(given_path) else " ".join(words_of(Path(given_path).stem))
        description = record.file_info.description if record.file_info else ""
        if known := next(filter(terms_in, (description, stem)), None):
            # Cut to the usual length, "…_load" and "…_unload" could become takes of one sound.
            return ucs.name_part(ucs.fx_name(known, ucs.MAX_PART_LENGTH)), False
    return ucs.name_part(ucs.fx_name(record.caption)), is_models and record.uncertain


def _keeps_its_name(record: Record, name: UcsName, users_name: UcsName | None) -> bool:
    """Whether the user's name is in UCS form, and there is nothing to add to it."""
    first_part = f"{name.category.cat_id}{name.user_category}_"
    return name == users_name and record.name.casefold().startswith(first_part.casefold())


def _is_a_take_of(record: Record, name: UcsName) -> bool:
    current = ucs.parse_name(record.path)
    number = current.fx_name.rpartition(" ")[2] if current else ""
    take = int(number) if number.isdecimal() else 1
    return Path(record.path).stem in (name.stem(), name.stem(take))
