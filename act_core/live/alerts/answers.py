"""Store the seconds that raised an alert, under the user's answer: it was right, or it was wrong."""

import hashlib
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import CaptionerError, cause_of
from act_core.live.alerts.keys import CO_ALARM, LOW_BATTERY, AlertKey, Trigger
from act_core.live.alerts.recordings import RATE_HZ, read_recording, write_recording
from act_core.live.events import Line
from act_core.live.private import make_private_folder
from act_core.paths import home

ANSWER_S = 2.0  # of the sound before an alert
MAX_ANSWERS = 20  # of each verdict, for each alert. The oldest are deleted.


class Answers(NamedTuple):
    right: list[Samples]
    wrong: list[Samples]


def sound_of(alert: Line, ring: RingBuffer) -> Samples | None:
    """The seconds that raised an alert, or None if nothing can be learned from an answer to it."""
    key = alert.alert
    if key is None or key.trigger is Trigger.WORD or key in (CO_ALARM, LOW_BATTERY):  # no head scores these
        return None
    return ring.wave(alert.end - ANSWER_S, alert.end, RATE_HZ)


def save_answer(key: AlertKey, wave: Samples, *, is_right: bool) -> None:
    folder = _folder_of(key)
    verdict = "right" if is_right else "wrong"
    try:
        make_private_folder(_answers_folder())
        make_private_folder(folder)
        write_recording(folder / f"{verdict}-{time.time_ns()}.flac", wave)
        for file in _files(folder, verdict)[:-MAX_ANSWERS]:
            file.unlink()
    except OSError as error:
        raise CaptionerError(f"{folder}: your answer could not be saved: {cause_of(error)}") from error


def answers_to(key: AlertKey) -> Answers:
    """A damaged recording is skipped."""
    waves = (map(read_recording, _files(_folder_of(key), verdict)) for verdict in Answers._fields)
    return Answers(*([wave for wave in of_verdict if wave is not None] for of_verdict in waves))


def count_answers() -> int:
    return sum(1 for _ in _answers_folder().glob("*/[!.]*.flac"))


def forget_answers(key: AlertKey | None = None) -> None:
    """Delete the answers to one alert, or to all."""
    folder = _folder_of(key) if key else _answers_folder()
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise CaptionerError(f"{folder}: {cause_of(error)}") from error


def _answers_folder() -> Path:
    return home() / "answers"


def _folder_of(key: AlertKey) -> Path:
    """A key may hold any character, so the folder is named by its hash."""
    return _answers_folder() / hashlib.sha256(str(key).encode(errors="replace")).hexdigest()[:16]


def _files(folder: Path, verdict: str) -> list[Path]:
    return sorted(folder.glob(f"{verdict}-*.flac"))
