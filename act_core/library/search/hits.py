"""The result of a search: the sounds in order, and for any of them, why and where it matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from act_core.library.record import Record
from act_core.library.records import Records
from act_core.library.search.indexing import COLUMNS, SoundText
from act_core.library.search.moments import first_match, nearest_in_meaning
from act_core.library.search.reasons import word_reasons
from act_core.meaning.models import sentence_encoder

SHORT_S = 10.1  # a recording of one window has no moment to jump to
GOOD_FIT = 0.3
MAX_EXPLAINED = 32  # words of a query


@dataclass(frozen=True)
class Hit:
    record: Record
    reasons: tuple[str, ...]  # such as "name: Shotgun", "sounds like it" or "87% similar"
    moment: float | None  # in a long recording, the second at which the match begins
    similarity: float | None  # from -1 to 1, in a search by sound


@dataclass(frozen=True)
class Hits:
    """Reasons and moments are worked out on request, since only a screenful is ever wanted."""

    records: Records
    ids: list[int]
    matches: Sequence[str] = ()  # for each word of the query, its readings in FTS5's query syntax
    sentence: str = ""  # the query as the sentence encoder read it
    heard: Mapping[int, float] = field(default_factory=dict)  # how well their audio fits the query
    similarities: Mapping[int, float] = field(default_factory=dict)
    not_compared: int = 0  # sounds that a search by sound left out, because another encoder embedded them
    problem: str = ""  # why an installed model could not be used. The search went on without it.

    @property
    def has_reasons(self) -> bool:
        return bool(self.matches or self.similarities)

    def explained(self, record: Record) -> Hit:
        return Hit(record, self.reasons(record.id), self.moment(record), self.similarities.get(record.id))

    def reasons(self, sound: int) -> tuple[str, ...]:
        reasons = [f"{max(0, self.similarities[sound]):.0%} similar"] if sound in self.similarities else []
        if self.matches:
            for row in self.records.database.rows(f"SELECT {COLUMNS} FROM words WHERE rowid = ?", sound):
                reasons += word_reasons(SoundText(*row), tuple(self.matches[:MAX_EXPLAINED]))
        if sound in self.heard:
            reasons.append("sounds like it" if self.heard[sound] >= GOOD_FIT else "sounds a little like it")
        return tuple(reasons)

    def moment(self, record: Record) -> float | None:
        """When the first segment, event or line that best fits the query begins, in a long recording."""
        has_moments = (record.duration or 0) > SHORT_S or record.edits.segments or record.edits.parts
        if not (self.matches and has_moments and (timeline := self.records.timeline(record))):
            return None
        start = first_match(timeline, self.matches)
        if start is None and record.id in self.heard and (encoder := sentence_encoder()):
            return nearest_in_meaning(timeline, self.sentence, encoder)
        return start
