"""CLAP's embeddings of the library's sounds. Without CLAP, every method finds nothing."""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from act_core.audio.files.prefetch import PrefetchedFile
from act_core.audio.stream import Samples
from act_core.errors import AudioError
from act_core.library.record import Record
from act_core.library.records import Records
from act_core.library.search.sql import Sql, ids_from
from act_core.library.search.vectors import Mask
from act_core.meaning.clap import RATE_HZ
from act_core.meaning.models import clap, clap_hash, has_search_model
from act_core.model_store.catalogue import CLAP

HEARD_S = 30  # of each sound, from its start
MIN_COSINE = 0.2

# A row is void once the weights or the audio have changed.
_CURRENT = """
    SELECT sound, vector FROM clap_embeddings JOIN sounds ON id = sound
    WHERE weights_hash = ? AND clap_embeddings.audio_checksum IS sounds.audio_checksum
"""


class ClapIndex:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database
        self._state: tuple[object, ...] = ()
        self._ids = np.zeros(0, np.int64)
        self._vectors = np.zeros((0, 0), np.float32)

    def missing(self) -> list[int]:
        """The sounds that CLAP has yet to hear. Silent ones have no embedding of any kind."""
        if not has_search_model(CLAP):
            return []
        query = f"""
            SELECT id FROM sounds WHERE NOT removed AND presence = 'here'
            AND id IN (SELECT sound FROM embeddings) AND id NOT IN (SELECT sound FROM ({_CURRENT}))
        """
        return ids_from(self._database, Sql(query, (clap_hash(),)))

    def update(self, progress: Callable[[int, int], object] = lambda *_: None) -> list[str]:
        """Embed the missing sounds, with a message for each failure. Raising from `progress` stops."""
        missing = self.missing()
        if not missing or not (model := clap()):
            return []
        weights_hash = clap_hash()
        problems = []
        for done, record in enumerate(self._records.each(missing)):
            progress(done, len(missing))
            checksum = self._database.value("SELECT audio_checksum FROM sounds WHERE id = ?", record.id)
            try:
                vector = model.embed_audio(_beginning_of(record)).astype("<f2").tobytes()
            except AudioError as error:
                problems.append(str(error))
                continue
            with self._database.transaction(durable=False):
                query = "INSERT OR REPLACE INTO clap_embeddings VALUES (NULL, ?, ?, ?, ?)"
                self._database.rows(query, record.id, weights_hash, checksum, vector)
                self._records.update(record.id, uncompared=True)  # so that its category is suggested again
        return problems

    def rank(self, sentence: str, allowed: Mask, count: int) -> list[int]:
        """The allowed sounds that fit the sentence, best first."""
        if not (model := clap()) or not self._read():
            return []
        cosines = self._vectors @ model.embed_texts([sentence])[0]
        rows = np.flatnonzero(np.isin(self._ids, np.flatnonzero(allowed)) & (cosines >= MIN_COSINE))
        return list(map(int, self._ids[rows[np.argsort(-cosines[rows])[:count]]]))

    def categories(self, sound: int) -> list[str]:
        """Every CatID, with the one that best fits the sound first."""
        if not has_search_model(CLAP):
            return []
        rows = self._database.rows(f"{_CURRENT} AND sound = ?", clap_hash(), sound)
        if not rows or not (model := clap()):
            return []
        return model.rank_categories(np.frombuffer(rows[0]["vector"], "<f2").astype(np.float32))

    def _read(self) -> int:
        """Catch up with the table, and count its sounds."""
        newest = self._database.value("SELECT max(revision) FROM clap_embeddings")
        state = (clap_hash(), newest, self._database.value("PRAGMA schema_version"))
        if state != self._state:
            rows = self._database.rows(_CURRENT, clap_hash())
            self._ids = np.array([row["sound"] for row in rows], np.int64)
            self._vectors = np.array([np.frombuffer(row["vector"], "<f2") for row in rows], np.float32)
            self._state = state
        return len(self._ids)


def _beginning_of(record: Record) -> Samples:
    """A child process decodes it, so that a damaged file cannot crash the app."""
    waves = [np.zeros(0, np.float32)]
    with closing(iter(PrefetchedFile(record.path, [RATE_HZ], record.track))) as blocks:
        for block in blocks:
            waves.append(block.audio.at(RATE_HZ))
            if block.measurements.duration_s >= HEARD_S:
                break
    wave = np.concatenate(waves)[: HEARD_S * RATE_HZ]
    if not len(wave):
        raise AudioError(f"{record.path}: no audio could be decoded from it")
    return wave
