"""Collections and saved searches. A sound's edits say which collections it is in, so that can be undone."""

from dataclasses import dataclass

from act_core.errors import LibraryError
from act_core.library.database import Database
from act_core.library.search.query import parse
from act_core.text import one_line

MAX_NAME_CHARACTERS = 100
_QUOTES = str.maketrans(dict.fromkeys('"“”„«»', "'"))  # a query could not name a collection that had one


@dataclass(frozen=True)
class Shelf:
    """A collection of sounds or, with `saved_query`, a saved search."""

    id: int
    name: str
    saved_query: str | None = None

    @property
    def query(self) -> str:
        """The search that lists its sounds."""
        return f'collection:"{self.name}"' if self.saved_query is None else self.saved_query


class Shelves:
    def __init__(self, database: Database) -> None:
        self._database = database

    def collections(self) -> list[Shelf]:
        return self._select("query IS NULL")

    def searches(self) -> list[Shelf]:
        return self._select("query IS NOT NULL")

    def collection(self, name: str) -> Shelf:
        """The collection with this name, which is made if there is none. Case is ignored."""
        return self._put(name, None)

    def save_search(self, name: str, query: str) -> Shelf:
        """It replaces a saved search of the same name."""
        if parse(query) is None:
            raise LibraryError("There is no search to save. Type one first")
        return self._put(name, one_line(query))

    def rename(self, shelf: Shelf, name: str) -> Shelf:
        name = _checked(name)
        with self._database.transaction():
            if self._id_of(name, shelf.saved_query) not in (None, shelf.id):
                raise LibraryError(f"The name “{name}” is in use already")
            update = "UPDATE shelves SET name = ?, folded_name = ? WHERE id = ?"
            self._database.rows(update, name, name.casefold(), shelf.id)
        return Shelf(shelf.id, name, shelf.saved_query)

    def delete(self, shelf: Shelf) -> None:
        """Its sounds stay in the library."""
        with self._database.transaction():
            self._database.rows("DELETE FROM shelves WHERE id = ?", shelf.id)
            self._database.rows("DELETE FROM collected WHERE shelf = ?", shelf.id)

    def sizes(self) -> dict[int, int]:
        """The number of sounds in each collection that has any, by its id."""
        query = "SELECT shelf, count(*) FROM collected JOIN sounds ON id = sound WHERE NOT removed GROUP BY 1"
        return dict(map(tuple, self._database.rows(query)))

    def count_favourites(self) -> int:
        return int(self._database.value("SELECT count(*) FROM sounds WHERE removed = 0 AND favourite"))

    def _put(self, name: str, query: str | None) -> Shelf:
        name = _checked(name)
        with self._database.transaction():
            [row] = self._database.rows(
                "INSERT INTO shelves (id, name, folded_name, query) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET query = excluded.query RETURNING id, name, query",
                self._id_of(name, query),
                name,
                name.casefold(),
                query,
            )
        return Shelf(*row)

    def _id_of(self, name: str, query: str | None) -> int | None:
        select = "SELECT id FROM shelves WHERE folded_name = ? AND (query IS NULL) = ?"
        shelf: int | None = self._database.value(select, name.casefold(), query is None)
        return shelf

    def _select(self, condition: str) -> list[Shelf]:
        query = f"SELECT id, name, query FROM shelves WHERE {condition} ORDER BY folded_name"
        return [Shelf(*row) for row in self._database.rows(query)]


def _checked(name: str) -> str:
    name = one_line(name).translate(_QUOTES)
    if not name.strip("* ") or len(name) > MAX_NAME_CHARACTERS:
        raise LibraryError(f"A name must have from 1 to {MAX_NAME_CHARACTERS} characters")
    return name
