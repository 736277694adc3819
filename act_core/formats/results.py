"""Results as text, JSON Lines, CSV, subtitles and Audacity's labels."""

import json
from collections.abc import Iterable, Iterator

from act_core.formats.csv_rows import csv_row
from act_core.formats.subtitles import to_srt, to_vtt
from act_core.formats.times import clock
from act_core.timeline import Failure, Result, Segment, Timeline


def render(results: Iterable[Result], format_name: str) -> Iterator[str]:
    """The text of each result as it arrives."""
    formats = {"text": _text, "json": _json, "csv": _csv, "srt": _srt, "vtt": _vtt, "audacity": _audacity}
    return formats[format_name](results)


def encoding_of(format_name: str) -> str:
    return "utf-8-sig" if format_name == "csv" else "utf-8"  # Excel needs the mark


def _timelines(results: Iterable[Result]) -> Iterator[Timeline]:
    return (result for result in results if isinstance(result, Timeline))


def _text(results: Iterable[Result]) -> Iterator[str]:
    for timeline in _timelines(results):
        yield f"{timeline.path}: {timeline.caption}{' (uncertain)' if timeline.uncertain else ''}\n"
        for start, end, text in _in_order(timeline, timeline.segments if len(timeline.segments) > 1 else ()):
            yield f"  {clock(start)}-{clock(end)}  {text}\n"


def _json(results: Iterable[Result]) -> Iterator[str]:
    for result in results:
        yield json.dumps(result.to_dict()) + "\n"


def _csv(results: Iterable[Result]) -> Iterator[str]:
    yield csv_row(
        "path",
        "duration",
        "caption",
        "uncertain",
        "tags",
        "tag_scores",
        "model",
        "warnings",
        "error",
        "speech",
    )
    for result in results:
        if isinstance(result, Failure):
            yield csv_row(result.path, "", "", *[""] * 5, result.error, "")
        else:
            heard = [tag for tag in result.tags if tag.score > 0]
            tags = ("; ".join(tag.label for tag in heard), "; ".join(f"{tag.score:.3f}" for tag in heard))
            facts = (f"{result.duration:.3f}", result.caption, "yes" if result.uncertain else "no")
            notes = ("; ".join(result.warnings), "", " ".join(line.text for line in result.speech))
            yield csv_row(result.path or "", *facts, *tags, result.model, *notes)


def _srt(results: Iterable[Result]) -> Iterator[str]:
    for timeline in _timelines(results):
        yield from to_srt(timeline)


def _vtt(results: Iterable[Result]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for timeline in _timelines(results):
        yield from to_vtt(timeline)


def _audacity(results: Iterable[Result]) -> Iterator[str]:
    for timeline in _timelines(results):
        for start, end, text in _in_order(timeline, timeline.segments):
            yield f"{start:.6f}\t{end:.6f}\t{text}\n"


def _in_order(timeline: Timeline, segments: Iterable[Segment]) -> list[tuple[float, float, str]]:
    spoken = ((line.start, line.end, f'"{line.text}"') for line in timeline.speech)
    return sorted([*((one.start, one.end, one.caption) for one in segments), *spoken], key=lambda row: row[0])
