"""Find records by a query or by similarity."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from act_core.errors import LibraryError
from act_core.library.record import Record, State
from act_core.library.records import Records
from act_core.library.search.moments import first_match
from act_core.library.search.query import parse, wanted_terms
from act_core.library.search.sql import Sql, select_ids
from act_core.options import ORDERS

SHORT_S = 10.1  # a recording of one window has no moment to jump to
_SORT_KEYS = {
    "added": "id",
    "name": "name, id",
    "caption": "caption, id",
    "duration": "duration, id",
    "certainty": "reviewed, confidence IS NULL, confidence, id",
    # With {last}, the sounds that have no such value come last in either direction.
    "category": "nullif(category, '') COLLATE NOCASE {last}, id",
    "folder": "rtrim(CAST(path AS TEXT), name) COLLATE NOCASE, name, id",
    "favourite": "NOT favourite, id",
    "description": "json_extract(file_info, '$.description') COLLATE NOCASE {last}, id",
    "rate": "json_extract(file_info, '$.rate_hz') {last}, id",
    "depth": "json_extract(file_info, '$.bits') {last}, id",
    "channels": "json_extract(file_info, '$.channels') {last}, id",
    "loudness": "json_extract(attributes, '$.loudness_lufs') {last}, id",
    "peak": "json_extract(attributes, '$.true_peak_db') {last}, id",
    "tempo": "json_extract(attributes, '$.tempo_bpm') {last}, id",
    "key": "json_extract(attributes, '$.key') {last}, id",
}
_REMOVED = "SELECT id FROM sounds WHERE removed = 1"
_SAME_ENCODER = "iif(weights_hash = '' OR ?2 = '', model = ?1, weights_hash = ?2)"


class Encoder(NamedTuple):
    """What made an embedding. Two are the same if their hashes are or, where one is unknown, their names."""

    model: str
    weights_hash: str


class SoundFinder:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def ids(
        self, query: str = "", *, order: str = "added", descending: bool = False, typing: bool = False
    ) -> list[int]:
        if order not in ORDERS:
            raise LibraryError(f"order must be one of {', '.join(ORDERS)}, not {order}")
        node = parse(query, typing=typing)
        # Each statement reads its own index from end to end. Joined, one would be read at random.
        keys = _SORT_KEYS[order].format(last="NULLS FIRST" if descending else "NULLS LAST")
        ids = self._ids_from(Sql(f"SELECT id FROM sounds WHERE removed = 0 ORDER BY {keys}"))
        if node:
            matching = set(self._ids_from(select_ids(node)))
            ids = [sound for sound in ids if sound in matching]
        return ids[::-1] if descending else ids

    def count(self, state: State | None = None) -> int:
        query = "SELECT count(*) FROM sounds WHERE removed = 0"
        if state is None:
            return int(self._database.value(query))
        return int(self._database.value(f"{query} AND state = ?", state))

    def has(self, sound: int) -> bool:
        return bool(self._database.value("SELECT NOT removed FROM sounds WHERE id = ?", sound))

    def can_compare(self, sound: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM embeddings WHERE sound = ?", sound))

    def encoder_of(self, sound: int) -> Encoder:
        rows = self._database.rows("SELECT model, weights_hash FROM embeddings WHERE sound = ?", sound)
        if not rows:
            raise LibraryError(f"{self._records[sound].path}: it is silent, or not captioned yet")
        return Encoder(*rows[0])

    def from_other_encoders(self, encoder: Encoder) -> list[int]:
        """The sounds whose embeddings cannot be compared with this encoder's."""
        query = f"SELECT sound AS id FROM embeddings WHERE NOT {_SAME_ENCODER} AND sound NOT IN ({_REMOVED})"
        return self._ids_from(Sql(query, encoder))

    def like(self, sound: int, count: int = 100, *, among: Iterable[int] | None = None) -> list[int]:
        """The sound itself, then the most similar first. Those from other encoders are left out."""
        import numpy as np

        rows = self._database.rows(
            f"SELECT sound, vector FROM embeddings WHERE {_SAME_ENCODER} "
            f"AND (sound = ?3 OR sound NOT IN ({_REMOVED}))",
            *self.encoder_of(sound),
            sound,
        )
        ids = np.array([row["sound"] for row in rows])
        packed = b"".join(row["vector"] for row in rows)
        vectors = np.frombuffer(packed, "<f2").reshape(len(rows), -1).astype(np.float32)
        # Centring removes what all sounds share. With the extra 1, a library of one sound keeps a direction.
        vectors -= vectors.sum(axis=0) / (len(rows) + 1)
        [target] = vectors[ids == sound]
        similarity = vectors @ target / np.linalg.norm(vectors, axis=1).clip(1e-9)
        similarity[ids == sound] = np.inf
        ranked = ids[np.argsort(-similarity, kind="stable")]
        if among is not None:
            ranked = ranked[np.isin(ranked, [sound, *among])]
        return list(map(int, ranked[:count]))

    def moment(self, record: Record, query: str, *, typing: bool = False) -> float | None:
        """When the first segment, event or line that best fits the query begins, in a long recording."""
        terms = list(wanted_terms(parse(query, typing=typing)))
        has_moments = (record.duration or 0) > SHORT_S or record.edits.segments
        if not terms or not has_moments:
            return None
        timeline = self._records.timeline(record)
        return first_match(timeline, terms) if timeline else None

    def _ids_from(self, select: Sql) -> list[int]:
        """As one string, the ids reach Python ten times as fast as in rows."""
        text = self._database.value(f"SELECT group_concat(id) FROM ({select.text})", *select.values)
        ids: list[int] = json.loads(f"[{text or ''}]")
        return ids
