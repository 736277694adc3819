"""The live history on the disk: a file of JSON lines for each day. docs/storage.md gives the format."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from act_core.errors import CaptionerError, cause_of
from act_core.live.alerts.keys import AlertKey
from act_core.live.events import Line
from act_core.live.private import make_private_folder, private_opener
from act_core.paths import home

FORMAT_VERSION = 1
MAX_LINES = 30_000  # several days of conversation
REVISION_RANGE = 200  # only this many of the latest lines can still be revised
_REQUIRED_FIELDS: dict[str, Any] = {
    "kind": str,
    "text": str,
    "id": str,
    "start": int | float,
    "end": int | float,
    "uncertain": bool,
}


def index_of_revised(line: Line, lines: Sequence[Line]) -> int | None:
    """The index of the line that `line` replaces, if there is one."""
    for index in reversed(range(max(0, len(lines) - REVISION_RANGE), len(lines))):
        if lines[index].id == line.id:
            return index
    return None


def as_text(lines: Iterable[Line]) -> str:
    return "".join(f"{line.time:%Y-%m-%d %H:%M:%S}  {line.display_text}\n" for line in lines)


def transcripts_folder() -> Path:
    return home() / "transcripts"


def append(lines: Iterable[Line]) -> None:
    """Add each line to its day's file, and wait until it is on the disk."""
    lines_by_file = defaultdict[str, list[Line]](list)
    for line in lines:
        lines_by_file[f"{line.time:%Y-%m-%d}.jsonl"].append(line)
    for name, day_lines in lines_by_file.items():
        path = transcripts_folder() / name
        try:
            _append_to_file(path, day_lines)
        except OSError as error:
            raise CaptionerError(f"{path}: the history could not be saved: {cause_of(error)}") from error


def load() -> list[Line]:
    """The last `MAX_LINES` that were saved, each as it was last revised. Damaged rows are skipped."""
    lines: list[Line] = []
    for path in sorted(transcripts_folder().glob("*.jsonl"), reverse=True):
        if len(lines) >= MAX_LINES:
            break
        try:
            rows = path.read_bytes().splitlines()  # as bytes, since a crash can leave junk in any row
        except OSError as error:
            raise CaptionerError(f"{path}: the history could not be read: {cause_of(error)}") from error
        latest_by_id = {line.id: line for line in map(_parse_row, rows) if line}
        lines = [*latest_by_id.values(), *lines]
    return lines[-MAX_LINES:]


def erase() -> None:
    for path in transcripts_folder().glob("*.jsonl"):
        try:
            path.unlink()
        except OSError as error:
            raise CaptionerError(f"{path}: could not be deleted: {cause_of(error)}") from error


def _append_to_file(path: Path, lines: Iterable[Line]) -> None:
    rows = [json.dumps({"format_version": FORMAT_VERSION} | line.to_dict()) + "\n" for line in lines]
    make_private_folder(path.parent)
    with open(path, "ab+", opener=private_opener) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        if file.read(1) not in (b"", b"\n"):  # a crash or a full disk cut the last row short
            rows.insert(0, "\n")
        file.write("".join(rows).encode())
        file.flush()
        os.fsync(file.fileno())


def _parse_row(row: bytes) -> Line | None:
    try:
        stored = json.loads(row)
        if not all(isinstance(stored[name], expected) for name, expected in _REQUIRED_FIELDS.items()):
            return None
        alert = stored.get("alert")
        return Line(
            **{name: stored[name] for name in _REQUIRED_FIELDS},
            language=stored.get("language"),
            speaker=stored.get("speaker"),
            alert=AlertKey.parse(alert) if isinstance(alert, str) else None,
            time=datetime.fromisoformat(stored["time"]),
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
