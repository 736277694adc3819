"""Tell an index in memory which sounds it has yet to read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from act_core.library.database import Database

PAGE = 2_000


class Changes(NamedTuple):
    sounds: list[int]
    starts_again: bool  # whether all that was read before is void

    def pages(self) -> Iterator[str]:
        """The ids as JSON lists, so that reading their rows takes little memory."""
        for start in range(0, len(self.sounds), PAGE):
            yield json.dumps(self.sounds[start : start + PAGE])


class ChangeReader:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._schema = -1
        self._revision = 0

    @contextmanager
    def changes(self) -> Iterator[Changes]:
        """They count as read once the block has ended without an error."""
        schema = self._database.value("PRAGMA schema_version")  # which restoring a backup changes
        is_new = schema != self._schema
        [(revision, sounds)] = self._database.rows(
            "SELECT max(revision), json_group_array(sound) FROM index_changes WHERE revision > ?",
            0 if is_new else self._revision,
        )
        yield Changes(json.loads(sounds), is_new)
        self._schema = schema
        self._revision = revision or (0 if is_new else self._revision)
