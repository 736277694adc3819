"""Captions that the user rewrote. Each has a file of its own, so two windows cannot undo each other's."""

import hashlib
import json
import os
from pathlib import Path

from act_core.errors import CaptionerError, cause_of
from act_core.storage import home, staged

FORMAT_VERSION = 1


def load_edit(recording: str) -> str | None:
    try:
        caption = json.loads(_file(recording).read_bytes())["caption"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return caption if isinstance(caption, str) else None


def save_edit(recording: str, caption: str | None) -> None:
    """None forgets the edit."""
    file = _file(recording)
    try:
        if caption is None:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with staged(file) as partial:
            edit = {"format_version": FORMAT_VERSION, "path": os.path.realpath(recording), "caption": caption}
            partial.write_text(json.dumps(edit) + "\n", encoding="ascii")
    except OSError as error:
        raise CaptionerError(
            f"{recording}: your caption could not be stored in {file.parent}: {cause_of(error)}. "
            "Save the table as CSV to keep it."
        ) from error


def _file(recording: str) -> Path:
    return home() / "edits" / f"{hashlib.sha256(os.fsencode(os.path.realpath(recording))).hexdigest()}.json"
