"""Find records by a query or by similarity."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING

from act_core.errors import LibraryError, ModelError
from act_core.library.record import State
from act_core.library.records import Records
from act_core.library.search.example import Encoder, Example
from act_core.library.search.hits import Hits
from act_core.library.search.query import Node, all_of, parse, required_parts, wanted_terms
from act_core.library.search.sql import REMOVED, Sql, ids_from, match_of, select_ids
from act_core.meaning.models import has_search_model
from act_core.model_store.catalogue import CLAP
from act_core.options import ORDERS, RELEVANCE
from act_core.text import count_of

if TYPE_CHECKING:
    from act_core.library.search.ranking import Ranker

MAX_LOOSENED = 6  # the parts of a query that are each tried without
BY_FIELD = "field:"  # an order, before the name of a catalogue field
_FIELD_KEY = "(SELECT folded_text FROM field_values WHERE sound = id AND name = ?) {last}, id"
_SORT_KEYS = {
    "added": "id",
    RELEVANCE: "id",  # with no words to rank by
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


class SoundFinder:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database
        self._ranker: Ranker | None = None
        self._lock = Lock()

    def ids(
        self, query: str = "", *, order: str = "added", descending: bool = False, typing: bool = False
    ) -> list[int]:
        return self.search(query, order=order, descending=descending, typing=typing).ids

    def search(
        self,
        query: str = "",
        *,
        order: str = RELEVANCE,
        descending: bool = False,
        typing: bool = False,
        loosely: bool = False,
    ) -> Hits:
        """By relevance, plain words match loosely. In another order they match exactly, unless `loosely`."""
        if order not in ORDERS and not order.startswith(BY_FIELD):
            raise LibraryError(f"order must be one of {', '.join(ORDERS)}, not {order}")
        node = parse(query, typing=typing)
        terms = list(wanted_terms(node))
        if node and terms and (loosely or order == RELEVANCE):
            with self._in_memory() as ranker:
                hits = ranker.rank(node)
            ids = hits.ids if order == RELEVANCE else self._sorted(order, descending, hits.ids)
        else:
            hits = Hits(self._records, [], list(map(match_of, terms)))
            ids = self._sorted(order, descending, self._exactly(node) if node else None)
        return replace(hits, ids=ids[::-1] if descending else ids)

    def like(self, example: Example, count: int = 100, query: str = "") -> Hits:
        """The most similar sounds among the query's exact matches. One of the library's own comes first."""
        node = parse(query)
        with self._in_memory() as ranker:
            hits = ranker.rank_by_sound(example, count, select_ids(node) if node else None)
        return replace(hits, matches=list(map(match_of, wanted_terms(node))))

    def nearest_each(
        self, sounds: Sequence[int], among: Collection[int], count: int = 5
    ) -> dict[int, list[tuple[int, float]]]:
        """For each sound, the others that are most like it, with their similarities. There may be none."""
        with self._in_memory() as ranker:
            return ranker.vectors.nearest_each(sounds, among, count)

    def advice(self, query: str, *, order: str = RELEVANCE, typing: bool = False) -> list[str]:
        """For a query with no hits, what to loosen."""
        parts = required_parts(parse(query, typing=typing))
        advice = []
        for part in parts if 1 < len(parts) <= MAX_LOOSENED else ():
            rest = all_of([other for other in parts if other is not part]) or part
            if found := len(self._matching(rest, order)):
                advice.append(f"Without {part}, it finds {count_of(found, 'sound')}.")
        plain = [word for part in parts for term in wanted_terms(part) for word in term.words]
        loosest = parse(" ".join(plain))
        if loosest and not advice and (found := len(self._matching(loosest, RELEVANCE))):
            how = "As plain words" if order == RELEVANCE else "As plain words, in order of relevance"
            advice.append(f"{how}, it finds {count_of(found, 'sound')}.")
        return advice

    def prepare(self) -> None:
        """Read the indexes and load the models, so that the first search need not."""
        self.search("sound")

    def listen_with_clap(self, progress: Callable[[int, int], object] = lambda *_: None) -> list[str]:
        """If CLAP is installed, have it embed the sounds that it has not heard. Gives any errors."""
        if not has_search_model(CLAP):
            return []
        from act_core.library.search.clap_index import ClapIndex

        try:
            return ClapIndex(self._records).update(progress)
        except ModelError as error:
            return [str(error)]

    def clap_categories(self, sound: int) -> list[str]:
        """Every CatID, with the best for the sound first. None unless CLAP has heard it."""
        if not has_search_model(CLAP):
            return []
        from act_core.library.search.clap_index import ClapIndex

        try:
            return ClapIndex(self._records).categories(sound)
        except ModelError:  # a search or a batch reports it
            return []

    def count(self, state: State | None = None) -> int:
        query = "SELECT count(*) FROM sounds WHERE removed = 0"
        if state is None:
            return int(self._database.value(query))
        return int(self._database.value(f"{query} AND state = ?", state))

    def has(self, sound: int) -> bool:
        return bool(self._database.value("SELECT NOT removed FROM sounds WHERE id = ?", sound))

    def can_compare(self, sound: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM embeddings WHERE sound = ?", sound))

    def example(self, sound: int) -> Example:
        import numpy as np

        record = self._records[sound]
        rows = self._database.rows(
            "SELECT model, weights_hash, vector FROM embeddings WHERE sound = ?", sound
        )
        if not rows:
            raise LibraryError(f"{record.path}: it is silent, or not captioned yet")
        model, weights_hash, vector = rows[0]
        embedding = np.frombuffer(vector, "<f2").astype(np.float32)
        return Example(record.name, Encoder(model, weights_hash), embedding, sound)

    def from_other_encoders(self, encoder: Encoder) -> list[int]:
        """The sounds whose embeddings cannot be compared with this encoder's."""
        with self._in_memory() as ranker:
            return list(map(int, ranker.vectors.made_by_others(encoder).nonzero()[0]))

    def _matching(self, node: Node, order: str) -> Collection[int]:
        if order == RELEVANCE and any(wanted_terms(node)):
            with self._in_memory() as ranker:
                return ranker.rank(node).ids
        return set(self._exactly(node)).difference(ids_from(self._database, REMOVED))

    def _exactly(self, node: Node) -> list[int]:
        return ids_from(self._database, select_ids(node))

    def _sorted(self, order: str, descending: bool, among: Collection[int] | None) -> list[int]:
        # Each statement reads its own index from end to end. Joined, one would be read at random.
        field = (order.removeprefix(BY_FIELD),) if order.startswith(BY_FIELD) else ()
        keys = (_FIELD_KEY if field else _SORT_KEYS[order]).format(
            last="NULLS FIRST" if descending else "NULLS LAST"
        )
        ids = ids_from(self._database, Sql(f"SELECT id FROM sounds WHERE removed = 0 ORDER BY {keys}", field))
        if among is None:
            return ids
        wanted = set(among)
        return [sound for sound in ids if sound in wanted]

    @contextmanager
    def _in_memory(self) -> Iterator["Ranker"]:
        """The indexes in memory, up to date. An exact search needs none, and so does not load NumPy."""
        from act_core.library.search.ranking import Ranker

        with self._lock:
            self._ranker = self._ranker or Ranker(self._records)
            self._ranker.vectors.refresh()
            yield self._ranker
