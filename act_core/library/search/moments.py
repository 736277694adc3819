"""Find the moment in a recording that a query matches."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from act_core.library.keywords import SEPARATOR, with_ancestors
from act_core.library.search.indexing import SoundText
from act_core.library.search.query import Operator
from act_core.library.search.scratch import scratch_index
from act_core.library.search.spoken import spoken_matches
from act_core.timeline import Timeline

if TYPE_CHECKING:
    from act_core.meaning.sentences import SentenceEncoder

MAX_SENTENCES = 30  # each takes a millisecond, and a click waits for them
MIN_COSINE = 0.35


class _Moment(NamedTuple):
    start: float
    text: SoundText


def first_match(timeline: Timeline, matches: Sequence[str]) -> float | None:
    """When the first part, segment, event or line with all the FTS5 matches starts, or else with any."""
    if (spoken := spoken_matches(timeline.speech, matches)) and spoken[0].is_phrase:
        return timeline.speech[spoken[0].lines[0]].start  # a phrase may run over a line break
    moments = sorted(_moments(timeline))
    with scratch_index(moment.text for moment in moments) as index:
        for operator in (Operator.AND, Operator.OR):
            match = f" {operator} ".join(f"({match})" for match in matches)
            [(row,)] = index.execute("SELECT min(rowid) FROM words WHERE words MATCH ?", [match])
            if row is not None:
                return float(moments[row - 1].start)
    return None


def nearest_in_meaning(timeline: Timeline, sentence: str, encoder: "SentenceEncoder") -> float | None:
    """The start of the segment or event whose words mean most nearly the same, if any is near."""
    starts: dict[str, float] = {}
    for start, text in sorted(_moments(timeline)):
        if not text.speech and len(starts) < MAX_SENTENCES:
            starts.setdefault(text.caption or text.technical or text.tags.partition(SEPARATOR)[0], start)
    cosines = encoder.encode(list(starts)) @ encoder.encode([sentence])[0]
    return list(starts.values())[cosines.argmax()] if starts and cosines.max() >= MIN_COSINE else None


def _moments(timeline: Timeline) -> Iterator[_Moment]:
    if len(timeline.segments) > 1:
        for segment in timeline.segments:
            yield _Moment(segment.start, SoundText(caption=segment.caption))
    if len(timeline.parts) > 1:
        for part in timeline.parts:
            yield _Moment(part.start, SoundText(caption=part.caption))
    for note in timeline.technical_notes:
        yield _Moment(note.start, SoundText(technical=note.text))
    for event in timeline.events:
        yield _Moment(event.start, SoundText(tags=with_ancestors([event.label])))
    for line in timeline.speech:
        yield _Moment(line.start, SoundText(speech=line.text))
