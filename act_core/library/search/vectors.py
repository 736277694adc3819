"""The sounds' embeddings, held in memory so that a search is one matrix product. A row's number is an id."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from act_core.library.database import Database
from act_core.library.records import AMONG
from act_core.library.search.changes import PAGE, ChangeReader
from act_core.library.search.example import Encoder, Example
from act_core.library.search.sql import REMOVED, Sql, joined_ids
from act_core.meaning.head import MeaningHead
from act_core.meaning.sentences import Vectors, normalised
from act_core.tagging.sketch import SKETCH_WIDTH

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

GROWTH = 1.25
ROWS_AT_ONCE = 256
_NO_ENCODER = 0


class VectorIndex:
    """Call `refresh` before each search. It is not safe for several threads at once."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reader = ChangeReader(database)
        self._clear()

    def _clear(self) -> None:
        self.listed: Mask = np.zeros(0, bool)  # the sounds that are not removed
        self.checked: Mask = np.zeros(0, bool)  # those that a person has edited or reviewed
        self._encoders: list[Encoder] = []
        self._encoder_numbers: Ids = np.zeros(0, np.int64)  # from 1
        self._sketches: Vectors = np.zeros((0, SKETCH_WIDTH), np.float32)
        self._squares: Vectors = np.zeros(0, np.float32)
        self._meanings: Vectors = np.zeros((0, 0), np.float32)
        self._is_indexed: Mask = np.zeros(0, bool)
        self._has_meaning: Mask = np.zeros(0, bool)
        self._mean_of: Mask = np.zeros(0, bool)
        self._last_mean: Vectors = np.zeros(SKETCH_WIDTH, np.float32)

    def __len__(self) -> int:
        return len(self.listed)

    def refresh(self) -> None:
        with self._reader.changes() as changes:
            if changes.starts_again:
                self._clear()
            self._reserve(max(changes.sounds, default=0) + 1)
            for page in changes.pages():
                self._read(page)
        self.listed = self._is_indexed & ~self.mask_of(REMOVED)

    def mask_of(self, ids: Sql | Iterable[int]) -> Mask:
        """Sounds that were added since `refresh` are left out."""
        if isinstance(ids, Sql):
            rows = np.fromstring(joined_ids(self._database, ids), np.int64, sep=",")
        else:
            rows = np.fromiter(ids, np.int64)
        mask = np.zeros(len(self._is_indexed), bool)
        mask[rows[rows < len(mask)]] = True
        return mask

    def made_by(self, encoder: Encoder) -> Mask:
        """The listed sounds whose embeddings can be compared with this encoder's."""
        fits = np.array([False, *(encoder.matches(other) for other in self._encoders)])
        mask: Mask = fits[self._encoder_numbers] & self.listed
        return mask

    def made_by_others(self, encoder: Encoder) -> Mask:
        mask: Mask = (self._encoder_numbers != _NO_ENCODER) & self.listed & ~self.made_by(encoder)
        return mask

    def similarity(self, example: Example) -> Vectors:
        """Each sound's cosine with the example, or NaN if they cannot be compared."""
        comparable = self.made_by(example.encoder)
        mean = self._mean(comparable)
        target = normalised(example.embedding.astype(np.float32) - mean)
        # The matrix is never centred itself: a copy would take longer than these products.
        squares = self._squares - 2 * (self._sketches @ mean) + mean @ mean
        cosines = (self._sketches @ target - mean @ target) / np.sqrt(squares.clip(1e-12))
        return np.where(comparable, cosines.clip(-1, 1), np.float32(np.nan))

    def cosines(self, sounds: Ids, others: Ids) -> Vectors:
        """[sounds, others], with NaN for the pairs that cannot be compared."""
        cosines = np.full((len(sounds), len(others)), np.nan, np.float32)
        for number in set(self._encoder_numbers[sounds].tolist()) - {_NO_ENCODER}:
            comparable = self.made_by(self._encoders[number - 1])
            mean = self._mean(comparable)
            rows, columns = self._encoder_numbers[sounds] == number, comparable[others]
            left, right = (normalised(self._sketches[ids] - mean) for ids in (sounds[rows], others[columns]))
            cosines[np.ix_(rows, columns)] = left @ right.T
        return cosines

    def nearest_each(
        self, sounds: Sequence[int], among: Iterable[int], count: int
    ) -> dict[int, list[tuple[int, float]]]:
        nearest: dict[int, list[tuple[int, float]]] = {sound: [] for sound in sounds}
        known = np.flatnonzero(self.mask_of(sounds))
        others = np.flatnonzero(self.mask_of(among))
        for start in range(0, len(known), ROWS_AT_ONCE):
            page = known[start : start + ROWS_AT_ONCE]
            for sound, cosines in zip(page.tolist(), self.cosines(page, others), strict=True):
                columns = best_first(cosines, ~np.isnan(cosines) & (others != sound), count)
                nearest[sound] = list(zip(others[columns].tolist(), cosines[columns].tolist(), strict=True))
        return nearest

    def fit(self, head: MeaningHead, sentence: Vectors) -> Vectors:
        """How well each sound's audio fits a sentence's embedding. It is 0 for other encoders' sounds."""
        known = self.made_by(Encoder("", head.encoder_hash))
        if self._meanings.shape != (len(self), head.width):
            self._meanings = _resized(self._meanings, len(self), head.width)
        missing = np.flatnonzero(known & ~self._has_meaning)
        for start in range(0, len(missing), PAGE):
            rows = missing[start : start + PAGE]
            self._meanings[rows] = head.of_sounds(self._sketches[rows])
            self._has_meaning[rows] = True
        fit: Vectors = (self._meanings @ head.of_sentence(sentence)) * known
        return fit

    def _mean(self, among: Mask) -> Vectors:
        """What all sounds share. With the extra 1, a library of one sound keeps a direction."""
        if not np.array_equal(among, self._mean_of):
            self._last_mean = among.astype(np.float32) @ self._sketches / np.float32(among.sum() + 1)
            self._mean_of = among
        return self._last_mean

    def _read(self, page: str) -> None:
        rows = self._database.rows(
            "SELECT id, model, weights_hash, vector, edited OR reviewed AS checked "
            f"FROM sounds LEFT JOIN embeddings ON sound = id WHERE {AMONG}",
            page,
        )
        ids = [row[0] for row in rows]
        packed = b"".join(row["vector"] or bytes(2 * SKETCH_WIDTH) for row in rows)
        sketches = np.frombuffer(packed, "<f2").reshape(len(rows), SKETCH_WIDTH).astype(np.float32)
        self._sketches[ids] = sketches
        self._squares[ids] = np.square(sketches).sum(axis=1)
        self._encoder_numbers[ids] = [self._number_of(row[1:3]) if row["vector"] else 0 for row in rows]
        self.checked[ids] = [row["checked"] for row in rows]
        self._is_indexed[ids] = True
        self._has_meaning[ids] = False
        self._mean_of = np.zeros(0, bool)

    def _number_of(self, model_and_hash: Sequence[str]) -> int:
        if model_and_hash not in self._encoders:
            self._encoders.append(Encoder(*model_and_hash))
        return self._encoders.index(Encoder(*model_and_hash)) + 1

    def _reserve(self, rows: int) -> None:
        if rows > len(self._is_indexed):
            rows = max(rows, int(GROWTH * len(self._is_indexed)))
            self._sketches = _resized(self._sketches, rows, SKETCH_WIDTH)
            self._squares = _resized(self._squares, rows)
            self._encoder_numbers = _resized(self._encoder_numbers, rows)
            self.checked = _resized(self.checked, rows)
            self._is_indexed = _resized(self._is_indexed, rows)
            self._has_meaning = _resized(self._has_meaning, rows)


def best_first(scores: Vectors, among: Mask, count: int) -> Ids:
    """The rows with the highest scores. Equal ones keep their order."""
    ids = np.flatnonzero(among)
    if len(ids) > count:
        ids = np.sort(ids[np.argpartition(-scores[ids], count)[:count]])
    return ids[np.argsort(-scores[ids], kind="stable")]


def _resized(array: NDArray[Scalar], *shape: int) -> NDArray[Scalar]:
    """A larger copy, filled out with zeros."""
    return np.pad(array, [(0, new - old) for new, old in zip(shape, array.shape, strict=True)])
