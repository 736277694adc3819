"""Leave the model's unsure guesses out of formats that cannot mark them as guesses."""

from dataclasses import replace

from act_core.timeline import SURE_SCORE, Segment, Timeline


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


def sure_labels(timeline: Timeline) -> set[str]:
    """The labels of the tags and events that the model is sure of."""
    tags = {tag.label for tag in timeline.tags if tag.score >= SURE_SCORE}
    events = {event.label for event in timeline.events if event.score >= SURE_SCORE}
    return tags | events
