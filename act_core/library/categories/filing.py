"""Let the sounds that the user has filed vote on the categories of those that sound like them."""

from collections.abc import Callable, Iterator, Sequence

from act_core.library.records import Records
from act_core.library.search.finder import SoundFinder

CHUNK = 50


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

    def refresh(self, checkpoint: Callable[[], object] = lambda: None) -> bool:
        """Bring every suggestion up to date. Gives whether any may have changed."""
        unindexed = self._ids("SELECT id FROM sounds WHERE suggestion IS NULL")  # from version 1
        for chunk in _chunks(unindexed):
            checkpoint()
            with self._database.transaction(durable=False):
                for sound in chunk:
                    self._records.index(sound)
        return bool(unindexed)

    def _ids(self, query: str) -> list[int]:
        return [sound for (sound,) in self._database.rows(query)]


def _chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK))
