"""AudioCaps' validation and test clips. They are among AudioSet's training clips."""

import re
from functools import cache
from pathlib import Path

HELD_OUT_IDS = Path(__file__).with_name("audiocaps_held_out.txt")
_VIDEO_ID = r"([\w-]{11})(?:[\W_]|$)"


def is_held_out(recording: Path) -> bool:
    """Whether it is named `ID`, `YID`, or either with times after it."""
    matches = (re.match(prefix + _VIDEO_ID, recording.stem) for prefix in ("", "Y"))
    return any(match and match[1] in _held_out_ids() for match in matches)


@cache
def _held_out_ids() -> frozenset[str]:
    lines = HELD_OUT_IDS.read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))
