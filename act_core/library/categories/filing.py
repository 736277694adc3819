"""Let the sounds that the user has filed vote on the categories of those that sound like them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from act_core.library.records import AMONG, Records
from act_core.library.search.finder import SoundFinder

WRITTEN_AT_ONCE = 50  # so that an edit never waits long
COMPARED_AT_ONCE = 1_000
VOTERS = 5
SWAYED = 200  # the most sounds that hear of one that was filed
# A vote grows from nothing at this similarity, slowly at first. Chosen on the training effects.
MIN_SIMILARITY = 0.5
STEEPNESS = 5
CLAP_CATEGORIES = 10

Checkpoint = Callable[[], object]


class Categories:
    def __init__(self, records: Records, finder: SoundFinder) -> None:
        self._records = records
        self._finder = finder
        self._database = records.database

    def counts(self) -> dict[str, int]:
        """The number of sounds under each CatID that has any."""
        query = "SELECT category, count(*) FROM sounds WHERE removed = 0 AND category != '' GROUP BY 1"
        return dict(map(tuple, self._database.rows(query)))

    def count_guesses(self) -> int:
        return int(self._database.value("SELECT sum(guessed) FROM sounds WHERE removed = 0") or 0)

    def refresh(self, checkpoint: Checkpoint = lambda: None) -> bool:
        """Bring every suggestion up to date. Gives whether any may have changed."""
        from_version_1 = self._ids("suggestion IS NULL")
        for chunk in _chunks(from_version_1, WRITTEN_AT_ONCE):
            checkpoint()
            with self._database.transaction(durable=False):
                for sound in chunk:
                    self._records.index(sound)
        self._outdate_neighbours()
        outdated = self._ids("uncompared")
        if outdated:
            filed = dict(
                map(tuple, self._database.rows("SELECT id, category FROM sounds WHERE filed AND NOT removed"))
            )
            for chunk in _chunks(outdated, COMPARED_AT_ONCE):
                self._compare(chunk, filed, checkpoint)
        return bool(from_version_1 or outdated)

    def _outdate_neighbours(self) -> None:
        """Those of the sounds that were filed, or no longer are."""
        refiled = [sound for (sound,) in self._database.rows("SELECT sound FROM refiled")]
        if not refiled:
            return
        swayed = self._ids("NOT filed AND id IN (SELECT sound FROM embeddings)")
        if len(swayed) > SWAYED * len(refiled):
            nearest = self._finder.nearest_each(refiled, swayed, SWAYED)
            swayed = [*refiled, *(sound for near in nearest.values() for sound, _ in near)]
        with self._database.transaction(durable=False):
            self._database.rows(f"UPDATE sounds SET uncompared = 1 WHERE {AMONG}", json.dumps(swayed))
            self._database.rows(
                "DELETE FROM refiled WHERE sound IN (SELECT value FROM json_each(?))", json.dumps(refiled)
            )

    def _compare(self, sounds: Sequence[int], filed: Mapping[int, str], checkpoint: Checkpoint) -> None:
        unfiled = [sound for sound in sounds if sound not in filed]
        nearest = self._finder.nearest_each(unfiled, filed, VOTERS) if filed and unfiled else {}
        for chunk in _chunks(sounds, WRITTEN_AT_ONCE):
            checkpoint()
            results = {
                sound: {
                    "votes": _votes(nearest.get(sound, []), filed),
                    "clap": self._finder.clap_categories(sound)[:CLAP_CATEGORIES],
                }
                for sound in chunk
            }
            with self._database.transaction(durable=False):
                for sound, result in results.items():
                    self._store(sound, json.dumps({key: value for key, value in result.items() if value}))

    def _store(self, sound: int, compared: str) -> None:
        before = self._database.value("SELECT compared FROM sounds WHERE id = ?", sound)
        self._records.update(sound, compared=compared, uncompared=False)
        if compared != before:
            self._records.index(sound)

    def _ids(self, condition: str) -> list[int]:
        return [sound for (sound,) in self._database.rows(f"SELECT id FROM sounds WHERE {condition}")]


def _votes(nearest: Sequence[tuple[int, float]], filed: Mapping[int, str]) -> dict[str, float]:
    """By CatID. They add up to at most 1."""
    votes: dict[str, float] = defaultdict(float)
    for sound, similarity in nearest:
        if similarity > MIN_SIMILARITY:
            votes[filed[sound]] += ((similarity - MIN_SIMILARITY) / (1 - MIN_SIMILARITY)) ** STEEPNESS
    total = max(1, sum(votes.values()))
    return {cat_id: share for cat_id, vote in votes.items() if (share := round(vote / total, 3))}


def _chunks(ids: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))
