"""Results as text, JSON Lines, CSV, subtitles and Audacity's labels."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import starmap
from pathlib import Path

from act_core.audio.discovery import is_recording
from act_core.errors import CaptionerError, cause_of
from act_core.formats.subtitles import to_srt, to_vtt
from act_core.library.schema import is_library
from act_core.storage import staged
from act_core.timeline import Failure, Result, Segment, Timeline


def render(results: Iterable[Result], format_name: str) -> Iterator[str]:
    """The text of each result as it arrives."""
    formats = {"text": _text, "json": _json, "csv": _csv, "srt": _srt, "vtt": _vtt, "audacity": _audacity}
    return formats[format_name](results)


def save(results: Iterable[Result], format_name: str, path: Path) -> None:
    save_text(render(results, format_name), path, encoding=encoding_of(format_name))


def encoding_of(format_name: str) -> str:
    return "utf-8-sig" if format_name == "csv" else "utf-8"  # Excel needs the mark


def save_text(texts: Iterable[str], path: Path, *, encoding: str, make_folder: bool = False) -> None:
    """The file is replaced only once they are all written, and never if it is audio or a library."""
    refuse_recording(path)
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise CaptionerError(f"{path}: this is a folder; name a file to write")
        in_place = path.exists() and not path.is_file()  # a pipe or a terminal
        with (
            nullcontext(path) if in_place else staged(path.resolve()) as target,
            target.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            file.writelines(texts)
    except OSError as error:
        raise CaptionerError(f"{path}: could not be written: {cause_of(error)}") from error


def refuse_recording(path: Path) -> None:
    """Call before writing to any path that the user names."""
    if path.is_file() and is_recording(path):
        raise CaptionerError(f"{path}: this is a recording, and will not be overwritten")
    if is_library(path):
        raise CaptionerError(f"{path}: this is a library, and will not be overwritten")


def clock(seconds: float, *, decimals: int = 0) -> str:
    """1:05, or 1:02:05 past an hour."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{3 + decimals if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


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


def csv_row(*cells: str) -> str:
    # The apostrophe keeps a spreadsheet from running a cell as a formula.
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell for cell in cells
    )
    return line.getvalue()


def dcase_table(captions: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A submission, from file names and their captions."""
    yield csv_row("file_name", "caption_predicted")
    yield from starmap(csv_row, captions)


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
