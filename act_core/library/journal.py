"""The undo history of edits and removals. It is stored, so it outlasts a restart."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from act_core.library.records import Records


class Action(StrEnum):
    EDIT = "edit"
    REMOVAL = "removal"


class _Undone(IntEnum):
    NO = 0
    CAN_REDO = 1
    FOR_GOOD = 2  # a later step has taken its place


@dataclass(frozen=True)
class Step:
    """What one undo or redo changed."""

    action: Action
    ids: list[int]


@dataclass
class EditSession:
    """Consecutive edits that are made with the same one are undone together, as typing should be."""

    step: int | None = None


class Journal:
    """Call `begin` and `record` inside the transaction that makes the change."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def begin(self, session: EditSession | None = None) -> int:
        """The number of a new step, or of the session's step if nothing has happened since."""
        latest = self._database.rows("SELECT job, undone FROM edits ORDER BY rowid DESC LIMIT 1")
        if not latest:
            return 1
        step: int = latest[0]["job"]
        if session and session.step == step and latest[0]["undone"] == _Undone.NO:
            return step
        return step + 1

    def record(self, step: int, action: Action, changes: Iterable[tuple[int, str, str]]) -> None:
        """Each change is a sound's id, with its edits as JSON before and after."""
        for sound, old, new in changes:
            continued = self._database.rows(
                "UPDATE edits SET new = ? WHERE sound = ? AND job = ? RETURNING job", new, sound, step
            )
            if not continued:
                self._database.rows(
                    "INSERT INTO edits (job, action, sound, old, new) VALUES (?, ?, ?, ?, ?)",
                    step,
                    action,
                    sound,
                    old,
                    new,
                )
        self._database.rows(
            "UPDATE edits SET undone = ? WHERE undone = ?", _Undone.FOR_GOOD, _Undone.CAN_REDO
        )

    def undo(self) -> Step | None:
        """None if there is nothing to undo."""
        return self._replay(undoing=True)

    def redo(self) -> Step | None:
        return self._replay(undoing=False)

    def _replay(self, *, undoing: bool) -> Step | None:
        before, after = (_Undone.NO, _Undone.CAN_REDO) if undoing else (_Undone.CAN_REDO, _Undone.NO)
        nearest = "max(job)" if undoing else "min(job)"
        with self._database.transaction():
            step = self._database.value(f"SELECT {nearest} FROM edits WHERE undone = ?", before)
            rows = self._database.rows(
                "UPDATE edits SET undone = ? WHERE undone = ? AND job = ? RETURNING action, sound, old, new",
                after,
                before,
                step,
            )
            for action, sound, old, new in rows:
                if action == Action.REMOVAL:
                    self._records.update(sound, removed=not undoing)
                else:
                    self._records.set_edits(sound, old if undoing else new)
        if not rows:
            return None
        return Step(Action(rows[0]["action"]), [row["sound"] for row in rows])
