"""Caption what is waiting. The queue is the library itself, so a batch resumes wherever it stopped."""

import json
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from act_core.library.files import Stamp, digest_of, presence_of, stamp_of
from act_core.library.record import Presence, Record, State
from act_core.library.records import AMONG, Records
from act_core.options import Options
from act_core.text import printable
from act_core.timeline import Failure

if TYPE_CHECKING:
    from act_core.captioner import Captioner

CLAIMED_S = 600  # a sound that another process took up this lately is left until last

Progress = Callable[[int, float, float | None], None]  # a sound, the seconds heard, and the seconds in all


@dataclass
class BatchProgress:
    """A batch's progress. The time left goes by bytes, since files differ so in length."""

    total: int = 0
    total_bytes: int = 0
    done: int = 0
    failed: int = 0  # of those done
    done_bytes: int = 0
    heard_s: float = 0
    started: float = field(default_factory=time.monotonic)

    def count(self, record: Record) -> None:
        self.done, self.done_bytes = self.done + 1, self.done_bytes + record.size
        self.failed += record.state is State.FAILED
        self.heard_s += (record.duration or 0) * (record.state is State.DONE)

    @property
    def speed(self) -> float:
        """In times real time."""
        return self.heard_s / max(time.monotonic() - self.started, 1e-9)

    @property
    def seconds_left(self) -> float | None:
        pace = self.done_bytes and (time.monotonic() - self.started) / self.done_bytes
        return pace * max(0, self.total_bytes - self.done_bytes) if pace else None


class Queue:
    def __init__(self, records: Records) -> None:
        self._records, self._database = records, records.database

    def waiting(self, among: Iterable[int] | None = None) -> list[int]:
        """Those that can be reached."""
        query = "SELECT id FROM sounds WHERE state = 'waiting' AND presence != 'offline' AND removed = 0"
        ids = [sound for (sound,) in self._database.rows(f"{query} ORDER BY id")]
        return ids if among is None else sorted(set(ids).intersection(among))

    def bytes_of(self, ids: list[int]) -> int:
        return int(self._database.value(f"SELECT total(size) FROM sounds WHERE {AMONG}", json.dumps(ids)))

    def again(self, ids: Iterable[int], *, only: Iterable[State] = State) -> None:
        """Make them wait, if their state is one of `only`. Their results stand until there are new ones."""
        with self._database.transaction():
            self._database.rows(
                f"UPDATE sounds SET state = 'waiting', error = '', claimed_at = 0 WHERE {AMONG} "
                "AND state IN (SELECT value FROM json_each(?))",
                *(json.dumps(list(ids)), json.dumps(list(only))),
            )

    def cancel(self) -> None:
        with self._database.transaction():
            self._database.rows("UPDATE sounds SET state = 'cancelled' WHERE state = 'waiting'")

    def turns(self, ids: Iterable[int]) -> Iterator[int]:
        """Those that still wait as their turn comes. Two processes share them, and neither waits."""
        later = []
        for sound in ids:
            if self.claim(sound, unless_within_s=CLAIMED_S):
                yield sound
            else:
                later.append(sound)
        yield from filter(self.claim, later)

    def claim(self, sound: int, *, unless_within_s: float = -1e9) -> bool:
        query = "UPDATE sounds SET claimed_at = ? WHERE id = ? AND state = 'waiting' AND NOT removed"
        with self._database.transaction(durable=False):
            now = time.time()
            return bool(
                self._database.rows(
                    f"{query} AND claimed_at < ? RETURNING id", now, sound, now - unless_within_s
                )
            )

    def caption(
        self,
        sounds: Iterable[int],
        captioner: "Captioner",
        options: Options,
        progress: Progress = lambda *_: None,
    ) -> Generator[Record, None, None]:
        """Each as it is stored.

        A file's fault is stored with it. The library's own, such as a full disk, is raised.
        """
        taken: dict[str, tuple[int, Stamp | None]] = {}

        def paths() -> Iterator[str]:
            for sound in sounds:
                if (path := self._records[sound].path) not in taken:
                    taken[path] = sound, stamp_of(path)
                    yield path

        settings = asdict(options) | {"precision": captioner.placement.precision}
        results = captioner.caption_each(
            paths(), options, lambda path, *news: progress(taken[path][0], *news)
        )
        with closing(results):
            for result in results:
                sound, stamp = taken.pop(result.path or "")
                if isinstance(result, Failure):
                    yield self.fail(sound, result.error)
                    continue
                digest = digest_of(
                    result.path or "", partial(progress, sound, result.duration, result.duration)
                )
                with self._database.transaction():
                    self._records.store(sound, result, settings)
                    self._records.update(
                        sound,
                        presence=Presence.HERE,
                        claimed_at=0,
                        digest=digest,
                        **stamp._asdict() if stamp else {},
                    )
                yield self._records[sound]

    def fail(self, sound: int, error: str) -> Record:
        """A sound on an unplugged drive has not failed: it waits for the drive."""
        presence = presence_of(self._records[sound].path)
        outcome = {} if presence is Presence.OFFLINE else {"state": State.FAILED, "error": printable(error)}
        self._records.update(sound, presence=presence, claimed_at=0, **outcome)
        return self._records[sound]
