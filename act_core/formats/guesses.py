"""Leave the model's unsure guesses out of formats that cannot mark them as guesses."""

from bisect import bisect_left
from dataclasses import replace

from act_core.formats.description import described
from act_core.formats.time_index import TimeIndex
from act_core.timeline import SURE_SCORE, Segment, Timeline

UNIDENTIFIED = "Unidentified sound"
SPEECH = "Speech"
SPOKEN_SHARE = 0.4  # of a part, for its transcript to say what it is


class ReviewedSegment(Segment):
    """A segment that a person accepted, so the model's confidence no longer matters."""


class WrittenSegment(ReviewedSegment):
    """A segment in a person's own words."""


def without_unsure_segments(timeline: Timeline) -> Timeline:
    sure = tuple(
        segment
        for segment in timeline.segments
        if segment.confidence >= SURE_SCORE or isinstance(segment, ReviewedSegment)
    )
    return replace(timeline, segments=sure)


def without_unsure_parts(timeline: Timeline) -> Timeline:
    """An unsure part keeps its times, and loses its caption."""
    speech = TimeIndex(timeline.speech)

    def unguessed(part: Segment) -> Segment:
        spoken_s = sum(min(line.end, part.end) - max(line.start, part.start) for line in speech.during(part))
        is_spoken = spoken_s >= SPOKEN_SHARE * (part.end - part.start)
        return replace(part, caption=SPEECH if is_spoken else UNIDENTIFIED, confidence=1.0)

    parts = tuple(part if part.confidence >= SURE_SCORE else unguessed(part) for part in timeline.parts)
    return timeline if parts == timeline.parts else described(replace(timeline, parts=parts))


def sure_labels(timeline: Timeline) -> set[str]:
    """The labels of the tags and events that the model is sure of."""
    # A tag's own score is not calibrated, so the model must also be sure of the segment that it lies in.
    sure = [segment for segment in timeline.segments if segment.confidence >= SURE_SCORE]
    if not sure:
        return set()
    starts = [segment.start for segment in sure]
    labels = {tag.label for tag in timeline.tags if tag.score >= SURE_SCORE}
    for event in timeline.events:
        begun = bisect_left(starts, event.end)
        if event.score >= SURE_SCORE and begun and sure[begun - 1].end > event.start:
            labels.add(event.label)
    return labels
