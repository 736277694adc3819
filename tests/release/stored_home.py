"""Unpack what `write_home.py` stored, as if the release had written it in another folder."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

STORED = Path(__file__).with_name("stored")
EXPECTED = json.loads((STORED / "expected.json").read_text())
WRITTEN_UNDER = EXPECTED["root"]
_WRITTEN_PATH = re.compile(re.escape(WRITTEN_UNDER) + r"([\w/]*)")

_RELOCATE = """
    UPDATE sounds SET path = moved(path);
    UPDATE sounds SET error = relocated(error);
    UPDATE sounds SET modified_ns = modified_ns_of(path);
    UPDATE folders SET path = moved(path);
    UPDATE former_paths SET path = moved(path);
    UPDATE sidecars SET path = moved(path);
    UPDATE namings SET old = moved(old), new = moved(new);
"""


def unpack(root, home):
    """Copy the recordings to `root`/drive and `root`/copies, and the app's folder to `home`.

    The library is still of version 1 afterwards: only its paths and its files' dates have changed.
    """
    shutil.copytree(STORED / "drive", root / "drive")
    shutil.copytree(STORED / "copies", root / "copies")
    shutil.copytree(STORED / "home", home, dirs_exist_ok=True)

    def moved(path):
        return os.fsencode(root / Path(os.fsdecode(path)).relative_to(WRITTEN_UNDER))

    def modified_ns_of(path):
        return Path(os.fsdecode(path)).stat().st_mtime_ns

    with closing(sqlite3.connect(home / "library.db", isolation_level=None)) as database:
        database.create_function("moved", 1, moved)
        database.create_function("modified_ns_of", 1, modified_ns_of)
        database.create_function("relocated", 1, partial(_relocated, root=root))
        database.executescript(_RELOCATE)


def expected_under(root):
    """What the release reported, with its paths under `root`."""
    return _relocated(EXPECTED, root)


def _relocated(value, root):
    """With each path in its texts moved under `root`, and written with this system's separator."""
    match value:
        case dict():
            return {key: _relocated(item, root) for key, item in value.items()}
        case list():
            return [_relocated(item, root) for item in value]
        case str():
            return _WRITTEN_PATH.sub(lambda found: str(root) + found[1].replace("/", os.sep), value)
    return value
