"""The results of captioning as text, JSON Lines, CSV and subtitles."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from act_core.formats.csv_rows import CSV_ENCODING, csv_table, yes_or_no
from act_core.formats.labels import timed_labels
from act_core.formats.subtitles import to_srt, to_vtt
from act_core.formats.times import clock
from act_core.timeline import SURE_SCORE, Failure, Result, Timeline

SUBTITLE_FORMATS = ("srt", "vtt")
_CSV_COLUMNS = (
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


def render(results: Iterable[Result], format_name: str) -> Iterator[str]:
    """The text of each result as it arrives."""
    if format_name == "csv":
        return csv_table(_CSV_COLUMNS, map(_csv_cells, results))
    if format_name == "json":
        return (json.dumps(result.to_dict()) + "\n" for result in results)
    to_text = _TIMELINE_FORMATS[format_name]
    return (to_text(result) for result in results if isinstance(result, Timeline))


def encoding_of(format_name: str) -> str:
    return CSV_ENCODING if format_name == "csv" else "utf-8"


def _to_plain_text(timeline: Timeline) -> str:
    lines = [f"{timeline.path}: {_marked(timeline.caption, timeline.uncertain)}\n"]
    # A single segment would only repeat the caption.
    segments = timeline.segments if len(timeline.segments) > 1 else ()
    marked = [replace(one, caption=_marked(one.caption, one.confidence < SURE_SCORE)) for one in segments]
    for start, end, text in timed_labels(marked, timeline.speech):
        lines.append(f"  {clock(start)}-{clock(end)}  {text}\n")
    return "".join(lines)


def _marked(caption: str, is_uncertain: bool) -> str:
    return f"{caption} (uncertain)" if is_uncertain else caption


def _csv_cells(result: Result) -> dict[str, str]:
    if isinstance(result, Failure):
        return {"path": result.path, "error": result.error}
    tags = [tag for tag in result.tags if tag.score > 0]
    return {
        "path": result.path or "",
        "duration": f"{result.duration:.3f}",
        "caption": result.caption,
        "uncertain": yes_or_no(result.uncertain),
        "tags": "; ".join(tag.label for tag in tags),
        "tag_scores": "; ".join(f"{tag.score:.3f}" for tag in tags),
        "model": result.model,
        "warnings": "; ".join(result.warnings),
        "speech": " ".join(line.text for line in result.speech),
    }


_TIMELINE_FORMATS: dict[str, Callable[[Timeline], str]] = {
    "text": _to_plain_text,
    "srt": to_srt,
    "vtt": to_vtt,
}
