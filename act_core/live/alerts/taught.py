"""Store the sounds that the user taught. Their recordings ("takes") are kept, so they outlive any model."""

import json
import shutil
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from act_core.atomic import PRIVATE_FILE, staged
from act_core.audio.stream import Samples
from act_core.errors import CaptionerError, cause_of
from act_core.live.alerts.answers import forget_answers
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.recordings import read_recording, write_recording
from act_core.live.events import new_id
from act_core.live.private import make_private_folder
from act_core.paths import home
from act_core.text import one_line

FORMAT_VERSION = 1
INFO_FILE = "sound.json"
MIN_TAKES = 3
MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class TaughtSound:
    name: str
    folder: Path

    @property
    def key(self) -> AlertKey:
        return AlertKey.taught(self.name)

    def takes(self) -> list[Samples]:
        """The takes that can be read, oldest first. A damaged one stays on the disk, and is skipped."""
        files = sorted(self.folder.glob("take-*.flac"), key=lambda file: (len(file.name), file.name))
        takes = (read_recording(file) for file in files)
        return [take for take in takes if take is not None]


def taught_sounds() -> tuple[list[TaughtSound], list[str]]:
    """The taught sounds in order of name, and a message for each that cannot be read."""
    sounds = []
    problems = []
    for file in _taught_folder().glob(f"[!.]*/{INFO_FILE}"):
        try:
            info = json.loads(file.read_bytes())
            if info["format_version"] > FORMAT_VERSION:
                problems.append(f"{file}: it needs a newer ACT Captioner")
            else:
                sounds.append(TaughtSound(one_line(info["name"]), file.parent))
        except (OSError, ValueError, LookupError, TypeError):
            problems.append(f"{file}: it is damaged; delete its folder, and teach the sound again")
    return sorted(sounds, key=lambda sound: sound.name.casefold()), problems


def comparable_name(name: str) -> str:
    """Names are the same whatever their case, their spacing, and the way that accents are encoded."""
    return unicodedata.normalize("NFD", one_line(name).casefold())


def find_taught(name: str) -> TaughtSound | None:
    sounds, _ = taught_sounds()
    return next((sound for sound in sounds if comparable_name(sound.name) == comparable_name(name)), None)


def teach(name: str, takes: Sequence[Samples], *, replace: bool = False) -> TaughtSound:
    """Store takes from `trim_take`. They are added to those of a sound of this name, unless `replace`."""
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise CaptionerError(f"a sound needs a name of up to {MAX_NAME_LENGTH} characters")
    existing = find_taught(name)
    # An existing sound keeps its spelling, since the settings refer to it by name.
    sound = existing or TaughtSound(name, _taught_folder() / new_id())
    adding = existing is not None and not replace
    total = len(takes) + (len(sound.takes()) if adding else 0)
    if total < MIN_TAKES:
        raise CaptionerError(f"{sound.name} needs at least {MIN_TAKES} recordings, and has {total}")

    try:
        make_private_folder(_taught_folder())
        if adding:
            _add_takes(sound.folder, takes)
        else:
            with staged(sound.folder) as partial:
                _add_takes(partial, takes)
                _write_info(partial, sound.name)
    except OSError as error:
        raise CaptionerError(f"{sound.folder}: {sound.name} could not be saved: {cause_of(error)}") from error
    return sound


def forget(name: str) -> None:
    sound = find_taught(name)
    if sound is None:
        raise CaptionerError(f"no sound called {name!r} has been taught")
    try:
        shutil.rmtree(sound.folder)
        forget_answers(sound.key)
    except OSError as error:
        raise CaptionerError(f"{sound.folder}: {cause_of(error)}") from error


def _taught_folder() -> Path:
    return home() / "taught"


def _add_takes(folder: Path, takes: Sequence[Samples]) -> None:
    make_private_folder(folder)
    files = (folder / f"take-{number}.flac" for number in count(1))
    unused_files = (file for file in files if not file.exists())
    for take in takes:
        write_recording(next(unused_files), take)


def _write_info(folder: Path, name: str) -> None:
    with staged(folder / INFO_FILE) as partial:
        partial.touch(PRIVATE_FILE)
        partial.write_text(json.dumps({"format_version": FORMAT_VERSION, "name": name}) + "\n")
