"""Checksums of each file and of its audio, and a check that says what has changed since they were taken."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path, PurePath

from act_core.audio.files.isolation import Emit, heartbeat, isolated
from act_core.errors import AudioError, LibraryError, MetadataError
from act_core.library.database import Database
from act_core.library.files import StrPath, canonical, digest_of, presence_of
from act_core.library.record import Presence, Record
from act_core.library.records import Records
from act_core.output import save_text

HEARTBEAT_S = 0.2
_BAGIT_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A", "\r": "%0D"})  # RFC 8493, 2.1.3

Checkpoint = Callable[[], object]  # raising from it stops the reading


@dataclass(frozen=True)
class Checksums:
    sha256: str  # of the whole file
    audio_md5: str  # of the audio as it is stored, which in a WAV is the data chunk; empty if it is unknown
    metadata: dict[str, str]  # a short hash of each text field


class Verdict(StrEnum):
    INTACT = "intact"
    AUDIO = "audio changed"
    METADATA = "metadata changed"
    CHANGED = "changed"  # before its audio had a checksum
    MISSING = "missing"
    OFFLINE = "offline"
    UNREADABLE = "unreadable"
    UNRECORDED = "no checksum yet"


@dataclass(frozen=True)
class Finding:
    id: int
    path: str
    verdict: Verdict
    fields: tuple[str, ...] = ()  # of its metadata, which were changed, added or removed

    @property
    def is_change(self) -> bool:
        return self.verdict in (Verdict.AUDIO, Verdict.METADATA, Verdict.CHANGED)

    def __str__(self) -> str:
        named = ", ".join(self.fields)
        if self.verdict is Verdict.METADATA:
            return f"the audio is intact, but {named or 'something outside it'} changed"
        return f"{self.verdict}, and so did {named}" if named else self.verdict


class Fixity:
    """A file's checksums date from its first captioning. Only `accept` replaces them: a scan does not."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def record_new(self, ids: Iterable[int] | None = None, checkpoint: Checkpoint = lambda: None) -> None:
        """Take the checksums of the captioned sounds that have none, among `ids` or in the whole library."""
        query = (
            "SELECT id, path, digest FROM sounds WHERE id > ? AND digest IS NOT NULL AND presence = 'here' "
            "AND NOT removed AND id NOT IN (SELECT sound FROM fixity) ORDER BY id LIMIT 1"
        )
        wanted = None if ids is None else set(ids)
        sound = 0
        while rows := self._database.rows(query, sound):  # one at a time, since more are being captioned
            [(sound, path, digest)] = rows
            if (wanted is None or sound in wanted) and (found := _measure(os.fsdecode(path), checkpoint)):
                is_as_captioned = found.sha256 == digest.hex()
                self._store(sound, found if is_as_captioned else Checksums(digest.hex(), "", {}), "IGNORE")

    def check(self, ids: Sequence[int], checkpoint: Checkpoint = lambda: None) -> Iterator[Finding]:
        """Read each file to its end, whatever its size and date say."""
        self.record_new(ids, checkpoint)
        for record in self._records.each(ids):
            yield Finding(record.id, record.path, *self._compare(record, checkpoint))

    def accept(self, ids: Iterable[int], checkpoint: Checkpoint = lambda: None) -> None:
        """Take these files as they are now for the right ones."""
        for record in self._records.each(ids):
            if found := _measure(record.path, checkpoint):
                self._store(record.id, found, "REPLACE")

    def save_manifest(self, ids: Iterable[int], file: StrPath) -> int:
        """Save the recorded SHA-256s as a BagIt manifest, and return their number.

        Paths are from the manifest's folder if it holds all the files, or else from the folder that does.
        """
        listed = {
            record.path: recorded.sha256
            for record in self._records.each(ids)
            if (recorded := recorded_checksums(self._database, record.id))
        }
        if not listed:
            raise LibraryError("there are no captioned sounds, and so no checksums to list")
        if len({PurePath(path).anchor for path in listed}) > 1:
            raise LibraryError("a manifest can list the files of one drive only")
        common = PurePath(os.path.commonpath([PurePath(path).parent for path in listed]))
        beside = PurePath(canonical(file)).parent
        base = beside if common.is_relative_to(beside) else common
        lines = (
            f"{sha256}  {PurePath(path).relative_to(base).as_posix().translate(_BAGIT_ESCAPES)}\n"
            for path, sha256 in sorted(listed.items())
        )
        save_text(lines, Path(file), encoding="utf-8")
        return len(listed)

    def _compare(self, record: Record, checkpoint: Checkpoint) -> tuple[Verdict, tuple[str, ...]]:
        if (presence := presence_of(record.path)) is not Presence.HERE:
            return Verdict(presence), ()
        if not (recorded := recorded_checksums(self._database, record.id)):
            return Verdict.UNRECORDED, ()
        digest = digest_of(record.path, checkpoint)
        if digest and digest.hex() == recorded.sha256:
            return Verdict.INTACT, ()
        if not digest or not (found := _measure(record.path, checkpoint)):
            return Verdict.UNREADABLE, ()
        if not recorded.audio_md5:
            return Verdict.CHANGED, ()
        differing = sorted({name for name, _ in recorded.metadata.items() ^ found.metadata.items()})
        return Verdict.METADATA if found.audio_md5 == recorded.audio_md5 else Verdict.AUDIO, tuple(differing)

    def _store(self, sound: int, checksums: Checksums, on_conflict: str) -> None:
        with self._database.transaction(durable=False):
            self._database.rows(
                f"INSERT OR {on_conflict} INTO fixity VALUES (?, ?, ?, ?, ?)",
                sound,
                checksums.sha256,
                checksums.audio_md5,
                json.dumps(checksums.metadata),
                datetime.now(UTC).isoformat(timespec="seconds"),
            )


def recorded_checksums(database: Database, sound: int) -> Checksums | None:
    """Until they are taken, there is only the SHA-256 that captioning stored."""
    query = (
        "SELECT digest, sha256, audio_md5, metadata FROM sounds LEFT JOIN fixity ON sound = id WHERE id = ?"
    )
    [(digest, sha256, audio_md5, metadata)] = database.rows(query, sound)
    if sha256:
        return Checksums(sha256, audio_md5, json.loads(metadata))
    return Checksums(digest.hex(), "", {}) if digest else None


def _measure(path: str, checkpoint: Checkpoint) -> Checksums | None:
    """None if the file cannot be read."""
    if not (digest := digest_of(path, checkpoint)):
        return None
    parts: tuple[str, dict[str, str]] = ("", {})
    with suppress(AudioError), closing(isolated(_send_parts, path)) as items:
        for item in items:
            checkpoint()
            parts = item or parts
    return Checksums(digest.hex(), *parts)


def _send_parts(emit: Emit, path: str) -> None:
    """Packets are hashed and not samples, so that a later decoder gives the same checksum."""
    from act_core.audio.files.ffmpeg import open_container  # these are loaded only in the child
    from act_core.metadata.rewrite import read_metadata

    beat = heartbeat(emit, HEARTBEAT_S)
    audio = hashlib.md5(usedforsecurity=False)  # archives compare it with BWF MetaEdit's
    with Path(path).open("rb") as file, open_container(file) as container:
        for packet in container.demux(container.streams.audio):
            beat()
            if packet.size:
                audio.update(bytes(packet))
    fields = {}
    with suppress(MetadataError):
        fields = read_metadata(path).fields
    hashes = {name: hashlib.sha256(ascii(text).encode()).hexdigest()[:8] for name, text in fields.items()}
    emit((audio.hexdigest(), hashes))
