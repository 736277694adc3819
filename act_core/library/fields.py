"""The catalogue's fields in the library: which there are, and each sound's values, to search and sort by."""

from collections.abc import Iterable

from act_core.formats.catalogue import STANDARD_FIELDS, Fields, field_name
from act_core.library.database import Database


class FieldIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        """The standard fields, and then those of the user's own that any sound has."""
        rows = self._database.rows("SELECT DISTINCT name FROM field_values ORDER BY name")
        return list(dict.fromkeys([*STANDARD_FIELDS, *(name for (name,) in rows)]))

    def spellings(self, typed: Iterable[str]) -> dict[str, str]:
        """Each name as the library has it, since "donor" and "Donor" are one field."""
        names = {name: field_name(name) for name in typed}
        known = {name.casefold(): name for name in self.names()} if names else {}
        return {given: known.setdefault(name.casefold(), name) for given, name in names.items()}

    def sounds_with(self, name: str, text: str) -> list[int]:
        query = (
            "SELECT id FROM field_values AS field JOIN sounds ON id = sound "
            "WHERE field.name = ? AND folded_text = ? AND NOT removed"
        )
        return [sound for (sound,) in self._database.rows(query, name, text.casefold())]

    def store(self, sound: int, fields: Fields) -> None:
        self._database.rows("DELETE FROM field_values WHERE sound = ?", sound)
        for name, text in fields.items():
            self._database.rows(
                "INSERT INTO field_values VALUES (?, ?, ?, ?)", sound, name, name.casefold(), text.casefold()
            )
