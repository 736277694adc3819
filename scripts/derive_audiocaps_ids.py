"""Derive the YouTube ids of AudioCaps' validation and test clips, which the `tagging` recipe leaves out.

python scripts/derive_audiocaps_ids.py TABLE ...    (AudioCaps' tables, or others that name its clips)
"""

import re
import sys
from pathlib import Path

from act_training.data.audiocaps import HELD_OUT_IDS
from act_training.data.tables import read_entries

CREDIT = "# The YouTube ids of the validation and test clips of AudioCaps (Kim, Kim, Lee and Kim, 2019)."
FILE_NAME = re.compile(r"Y?([\w-]{11})(_\d+)?(\.\w+)?")


def video_id(name: str) -> str:
    match = FILE_NAME.fullmatch(name)
    if match is None:
        raise SystemExit(f"{name} is not named after a YouTube id")
    return match[1]


if __name__ == "__main__":
    ids = {video_id(entry.names[0]) for table in sys.argv[1:] for entry in read_entries(Path(table))}
    HELD_OUT_IDS.write_text("\n".join([CREDIT, *sorted(ids), ""]), encoding="utf-8")
