"""What was heard, in order, and its journal on the disk. docs/storage.md gives the format."""

import json
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from act_core.errors import CaptionerError, cause_of
from act_core.live.events import Line
from act_core.paths import home

FORMAT_VERSION = 1
MOST_LINES = 30_000  # days of talk
REVISED_WITHIN = 200  # lines
_TYPES: dict[str, Any] = {
    "kind": str,
    "text": str,
    "id": str,
    "start": int | float,
    "end": int | float,
    "uncertain": bool,
}


def place_of(line: Line, lines: list[Line]) -> int | None:
    """Where the line that it revises is."""
    recent = range(len(lines) - 1, max(-1, len(lines) - 1 - REVISED_WITHIN), -1)
    return next((at for at in recent if lines[at].id == line.id), None)


def as_text(lines: Iterable[Line]) -> str:
    return "".join(f"{line.time:%Y-%m-%d %H:%M:%S}  {line.shown}\n" for line in lines)


def journal_folder() -> Path:
    return home() / "transcripts"


def append(lines: Iterable[Line]) -> None:
    """Append to each day's journal, and wait for the disk."""
    by_day: dict[Path, list[Line]] = {}
    for line in lines:
        by_day.setdefault(journal_folder() / f"{line.time:%Y-%m-%d}.jsonl", []).append(line)
    for path, own in by_day.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "ab+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
                torn = file.read(1) not in (b"", b"\n")  # by a crash or a full disk
                rows = (
                    json.dumps({"format_version": FORMAT_VERSION} | line.to_dict()) + "\n" for line in own
                )
                file.write(b"\n" * torn + "".join(rows).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise CaptionerError(f"{path}: the history could not be kept: {cause_of(error)}") from error


def load() -> list[Line]:
    """The latest that were kept. A torn or damaged row costs only itself."""
    lines: list[Line] = []
    for path in sorted(journal_folder().glob("*.jsonl"), reverse=True):
        if len(lines) >= MOST_LINES:
            break
        try:
            # Each is decoded alone, since a crash can leave zeros anywhere.
            rows = path.read_bytes().splitlines()
        except OSError as error:
            raise CaptionerError(f"{path}: the history could not be read: {cause_of(error)}") from error
        lines[:0] = {line.id: line for line in map(_parsed, rows) if line}.values()
    return lines[-MOST_LINES:]


def erase() -> None:
    for path in journal_folder().glob("*.jsonl"):
        try:
            path.unlink()
        except OSError as error:
            raise CaptionerError(f"{path}: could not be deleted: {cause_of(error)}") from error


def _parsed(row: bytes) -> Line | None:
    try:
        stored = json.loads(row)
        if not all(isinstance(stored[key], kind) for key, kind in _TYPES.items()):
            return None
        fields: dict[str, Any] = {key: stored.get(key) for key in (*_TYPES, "language", "alert")}
        return Line(**fields, time=datetime.fromisoformat(stored["time"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
