"""The job queue: which sounds wait to be captioned, and with what settings.

It is stored in the library, so the window, the command line and scripts share it, and it outlasts them.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from act_core.library.files import presence_of
from act_core.library.record import Presence, State
from act_core.library.records import AMONG, Records
from act_core.options import ModelChoice, Options
from act_core.text import printable

CLAIM_S = 600  # a job that any process started this recently is left until last
_RUNNABLE = "state = 'waiting' AND presence != 'offline' AND removed = 0"


class Owner(StrEnum):
    """Who chose a job's settings. Anyone may run the job."""

    WINDOW = "window"  # its jobs follow its settings, when they change
    COMMAND_LINE = "command line"
    PYTHON = "python"
    LIBRARY = "library"  # for one sound: another sound track, or a transcript whose audio has changed


@dataclass(frozen=True)
class JobSettings:
    owner: Owner
    model: ModelChoice = field(default_factory=ModelChoice)
    options: Options = field(default_factory=Options)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """With other values for any fields of `ModelChoice` and `Options`."""
        model = {name: value for name, value in changes.items() if name in vars(self.model)}
        options = {name: value for name, value in changes.items() if name not in model}
        return replace(self, model=replace(self.model, **model), options=replace(self.options, **options))


@dataclass(frozen=True)
class Job:
    sound: int
    settings: JobSettings


class JobQueue:
    """A sound keeps its job until it is captioned, so a retry has the settings of the first try."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def add(
        self,
        ids: Iterable[int],
        settings: JobSettings,
        *,
        states: Iterable[State] = (State.WAITING,),
        replacing: Collection[Owner] = (),
    ) -> None:
        """Queue those of the sounds that are in one of `states`. Their results stay until there are new ones.

        A sound that has a job keeps that job's settings, unless its owner is one of `replacing`.
        """
        ids = list(ids)
        if not ids:
            return
        chosen = f"{AMONG} AND state IN (SELECT value FROM json_each(?))"
        values = json.dumps(ids), json.dumps(list(states))
        with self._database.transaction():
            self._database.rows(
                f"INSERT INTO jobs SELECT id, ? FROM sounds WHERE {chosen} "
                "ON CONFLICT DO UPDATE SET settings = excluded.settings "
                "WHERE (SELECT owner FROM job_settings WHERE id = jobs.settings) "
                "IN (SELECT value FROM json_each(?))",
                self._id_of(settings),
                *values,
                json.dumps(list(replacing)),
            )
            self._database.rows(
                f"UPDATE sounds SET state = 'waiting', error = '', claimed_at = 0 WHERE {chosen} "
                "AND state != 'waiting'",
                *values,
            )

    def amend(self, ids: Iterable[int], changes: Mapping[str, Any], owner: Owner) -> None:
        """Change some settings of these sounds' waiting jobs. The window's jobs pass to `owner`."""
        with self._database.transaction():
            for settings, sounds in self._by_settings("state = 'waiting'", ids).items():
                amended = settings.changed(changes)
                if settings.owner is Owner.WINDOW:
                    amended = replace(amended, owner=owner)
                self.add(sounds, amended, replacing=tuple(Owner))

    def update_owned(self, settings: JobSettings) -> None:
        """Give these settings to all the jobs of their owner."""
        outdated = (
            "settings IN (SELECT id FROM job_settings WHERE owner = ?1 AND (model, options) != (?2, ?3))"
        )
        row = _serialised(settings)
        # Read first, since a write would wait for any long edit.
        if self._database.value(f"SELECT 1 FROM jobs WHERE {outdated} LIMIT 1", *row):
            with self._database.transaction():
                self._database.rows(
                    f"UPDATE jobs SET settings = ?4 WHERE {outdated}", *row, self._id_of(settings)
                )

    def cancel(self) -> None:
        with self._database.transaction():
            self._database.rows("UPDATE sounds SET state = 'cancelled' WHERE state = 'waiting'")

    def unqueued(self, among: Iterable[int] | None = None) -> list[int]:
        """The sounds that wait without a job, because they were only added."""
        query = "SELECT id FROM sounds WHERE state = 'waiting' AND id NOT IN (SELECT sound FROM jobs)"
        if among is None:
            return [sound for (sound,) in self._database.rows(query)]
        return [sound for (sound,) in self._database.rows(f"{query} AND {AMONG}", json.dumps(list(among)))]

    def waiting(self, among: Iterable[int] | None = None) -> dict[JobSettings, list[int]]:
        """The sounds whose jobs can run, by their settings, so that each model is loaded once.

        The window's come first, since a person is watching for them.
        """
        groups = self._by_settings(_RUNNABLE, among)
        return dict(sorted(groups.items(), key=lambda group: group[0].owner is not Owner.WINDOW))

    def bytes_of(self, ids: list[int]) -> int:
        return int(self._database.value(f"SELECT total(size) FROM sounds WHERE {AMONG}", json.dumps(ids)))

    def job_of(self, sound: int) -> Job | None:
        query = "SELECT owner, model, options FROM jobs JOIN job_settings ON settings = id WHERE sound = ?"
        rows = self._database.rows(query, sound)
        return Job(sound, _parsed(*rows[0])) if rows else None

    def claim_each(self, ids: Iterable[int]) -> Iterator[Job]:
        """The jobs that still wait when each is reached.

        Those that another process is working on come last. Two processes thus share a queue, and neither
        waits for one that may have been killed.
        """
        last = []
        for sound in ids:
            if job := self._claim(sound, unclaimed_since=time.time() - CLAIM_S):
                yield job
            else:
                last.append(sound)
        for sound in last:
            if job := self.claim(sound):
                yield job

    def claim(self, sound: int) -> Job | None:
        """The sound's job if it is waiting, even if another process has started it."""
        return self._claim(sound, unclaimed_since=float("inf"))

    def finish(self, job: Job) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM jobs WHERE sound = ?", job.sound)
            self._records.update(job.sound, state=State.DONE, presence=Presence.HERE, error="", claimed_at=0)

    def fail(self, job: Job, error: str) -> None:
        """A sound on an unplugged drive does not fail: it waits for the drive."""
        presence = presence_of(self._records[job.sound].path)
        with self._database.transaction():
            self._records.update(job.sound, presence=presence, claimed_at=0)
            if presence is not Presence.OFFLINE and self.job_of(job.sound) == job:
                self._records.update(job.sound, state=State.FAILED, error=printable(error))

    def _claim(self, sound: int, *, unclaimed_since: float) -> Job | None:
        with self._database.transaction(durable=False):
            job = self.job_of(sound)
            if job is None:
                return None
            claimed = self._database.rows(
                "UPDATE sounds SET claimed_at = ? "
                "WHERE id = ? AND state = 'waiting' AND NOT removed AND claimed_at < ? RETURNING id",
                time.time(),
                sound,
                unclaimed_since,
            )
        return job if claimed else None

    def _by_settings(self, condition: str, among: Iterable[int] | None) -> dict[JobSettings, list[int]]:
        wanted = None if among is None else set(among)
        groups: dict[JobSettings, list[int]] = {}
        for owner, model, options, listed in self._database.rows(
            "SELECT owner, model, options, json_group_array(sound) FROM sounds "
            "JOIN jobs ON sound = sounds.id JOIN job_settings ON settings = job_settings.id "
            f"WHERE {condition} GROUP BY settings ORDER BY min(sound)"
        ):
            sounds = [sound for sound in json.loads(listed) if wanted is None or sound in wanted]
            if sounds:
                groups.setdefault(_parsed(owner, model, options), []).extend(sorted(sounds))
        return groups

    def _id_of(self, settings: JobSettings) -> int:
        row = _serialised(settings)
        self._database.rows("INSERT OR IGNORE INTO job_settings VALUES (NULL, ?, ?, ?)", *row)
        query = "SELECT id FROM job_settings WHERE owner = ? AND model = ? AND options = ?"
        return int(self._database.value(query, *row))


def _serialised(settings: JobSettings) -> tuple[str, str, str]:
    return settings.owner, json.dumps(asdict(settings.model)), json.dumps(asdict(settings.options))


def _parsed(owner: str, model: str, options: str) -> JobSettings:
    return JobSettings(Owner(owner), ModelChoice(**json.loads(model)), Options(**json.loads(options)))
