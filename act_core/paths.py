"""Where the app keeps what it stores. docs/storage.md lists the contents."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import platformdirs

_GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def home() -> Path:
    """The app's folder. It holds transcripts and captions, so only its owner may open it."""
    chosen = os.environ.get("ACT_CAPTIONER_HOME")
    default = platformdirs.user_data_path("act-captioner", appauthor=False)
    folder = Path(chosen).expanduser() if chosen else default
    with suppress(OSError):  # if it cannot be written, whatever tries to write in it says so
        _make_private(folder)
    return folder


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    if os.name == "posix":  # on Windows, a user's own folders are private already
        mode = stat.S_IMODE(folder.stat().st_mode)
        is_everyones = mode & stat.S_ISVTX  # such as /tmp
        if mode & _GROUP_AND_OTHERS and not is_everyones:
            folder.chmod(mode & ~_GROUP_AND_OTHERS)
