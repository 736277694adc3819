"""What the library remembers of a file that has changed: its earlier checksums, and the edits that it had.

A review vouches for one recording. It is withdrawn as soon as the file changes, and is given back if
decoding then shows that the audio is the same, as it is when another program has only written metadata.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from act_core.library.database import Database
from act_core.library.record import UserEdits
from act_core.timeline import Stage, Timeline

SAME_DURATION_S = 0.001
SAME_EMBEDDING_COSINE = 0.99  # it allows for a change of precision
_UNKNOWN = b""  # the digest of a file that was still being written


@dataclass(frozen=True)
class FormerVersion:
    sha256: str  # of the whole file, in hexadecimal
    duration: float
    replaced_at: str  # when the library noticed, in ISO 8601


class FileVersions:
    """Call its writing methods inside a transaction, and index the sound afterwards."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, sound: int) -> list[FormerVersion]:
        """Oldest first."""
        rows = self._database.rows(
            "SELECT digest, duration, replaced_at FROM former_versions "
            "WHERE sound = ? AND digest != ? ORDER BY rowid",
            sound,
            _UNKNOWN,
        )
        return [FormerVersion(digest.hex(), duration, replaced_at) for digest, duration, replaced_at in rows]

    def note_change(self, sound: int) -> None:
        """Keep the version that was last captioned, and withdraw its review. A second call does nothing."""
        kept = self._database.rows(
            "INSERT OR IGNORE INTO former_versions "
            "SELECT id, coalesce(digest, ?), audio_checksum, duration, own, ? FROM sounds "
            "WHERE id = ? AND duration IS NOT NULL RETURNING own",
            _UNKNOWN,
            _now(),
            sound,
        )
        for (edits,) in kept:
            self._set_edits(sound, _unreviewed(edits))

    def reconcile(self, sound: int, timeline: Timeline, digest: bytes | None) -> None:
        """Before `timeline` is stored: give the sound the review that belongs to its audio, if any does."""
        stored_digest = self._database.value("SELECT digest FROM sounds WHERE id = ?", sound)
        if digest is None or digest != stored_digest:
            self.note_change(sound)
        if self.is_other_audio(sound, timeline, digest):
            self._database.rows("UPDATE sounds SET audio_changed_at = ? WHERE id = ?", _now(), sound)
            self._withdraw_reviews_from_undo_history(sound)
            self._restore_edits(sound, digest, timeline.audio_checksum)
        else:
            self._restore_edits(sound, stored_digest or _UNKNOWN, None)
        self._database.rows(
            "DELETE FROM former_versions WHERE sound = ? AND digest = ?", sound, digest or _UNKNOWN
        )

    def is_other_audio(self, sound: int, timeline: Timeline, digest: bytes | None) -> bool:
        """Whether the stored stages came from other samples than `timeline`. New metadata does not count."""
        query = "SELECT digest, audio_checksum, duration FROM sounds WHERE id = ?"
        [stored] = self._database.rows(query, sound)
        if stored["duration"] is None:
            return False
        if digest is not None and digest == stored["digest"]:
            return False
        if stored["audio_checksum"] is not None and timeline.audio_checksum is not None:
            return int(stored["audio_checksum"]) != timeline.audio_checksum
        # Version 1 of the library kept no checksum of the samples.
        if abs(stored["duration"] - timeline.duration) > SAME_DURATION_S:
            return True
        return self._has_other_embedding(sound, timeline)

    def _has_other_embedding(self, sound: int, timeline: Timeline) -> bool:
        """False also if the two cannot be compared."""
        import numpy as np

        new = timeline.embedding
        if new is None:
            return False
        vector = self._database.value(
            "SELECT vector FROM embeddings "
            "WHERE sound = ? AND iif(weights_hash = '', model = ?, weights_hash = ?)",
            sound,
            timeline.model,
            timeline.provenance[Stage.EMBEDDING].weights_hash,
        )
        if vector is None:
            return False
        old = np.frombuffer(vector, "<f2").astype(np.float32)
        return bool(old @ new < SAME_EMBEDDING_COSINE * np.linalg.norm(old) * np.linalg.norm(new))

    def _restore_edits(self, sound: int, digest: bytes | None, audio_checksum: int | None) -> None:
        """From the latest version with either checksum, unless the sound has been edited since."""
        former = self._database.value(
            "SELECT own FROM former_versions WHERE sound = ? AND (digest = ? OR audio_checksum = ?) "
            "ORDER BY rowid DESC",
            sound,
            digest,
            str(audio_checksum),
        )
        current = self._database.value("SELECT own FROM sounds WHERE id = ?", sound)
        if former is not None and current == _unreviewed(former):
            self._set_edits(sound, former)

    def _withdraw_reviews_from_undo_history(self, sound: int) -> None:
        """Otherwise an undo would put the old audio's review on the new."""
        for row, old, new in self._database.rows("SELECT rowid, old, new FROM edits WHERE sound = ?", sound):
            self._database.rows(
                "UPDATE edits SET old = ?, new = ? WHERE rowid = ?", _unreviewed(old), _unreviewed(new), row
            )

    def _set_edits(self, sound: int, edits: str) -> None:
        self._database.rows("UPDATE sounds SET own = ? WHERE id = ?", edits, sound)


def _unreviewed(edits: str) -> str:
    return UserEdits.from_json(edits).unreviewed().to_json()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
