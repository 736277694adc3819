"""Segments and spoken lines as labels on one track."""

from collections.abc import Iterable
from typing import NamedTuple

from act_core.timeline import Segment, Speech, Timeline


class Label(NamedTuple):
    start: float
    end: float
    text: str


def timed_labels(segments: Iterable[Segment], speech: Iterable[Speech]) -> list[Label]:
    """Both in order of their start, with speech in quotation marks."""
    sounds = [Label(segment.start, segment.end, segment.caption) for segment in segments]
    lines = [Label(line.start, line.end, _quoted(line)) for line in speech]
    return sorted(sounds + lines, key=lambda label: label.start)


def _quoted(line: Speech) -> str:
    return f'{line.speaker}: "{line.text}"' if line.speaker else f'"{line.text}"'


def to_audacity(timeline: Timeline) -> str:
    labels = timed_labels(timeline.segments, timeline.speech)
    return "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels)
