"""The sounds that the user taught. Their takes are what is stored, so they outlive any one model."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from act_core.atomic import staged
from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.errors import AudioError, CaptionerError, cause_of
from act_core.live.events import new_id
from act_core.paths import home
from act_core.text import one_line

FORMAT_VERSION = 1
FACTS = "sound.json"
RATE_HZ = 16_000
TAKES = range(3, 6)
TAKE_S = 5
KEPT_S, LEAD_S = 3, 0.3
AUDIBLE_DB, ABOVE_ROOM_DB = -50, 8
LONGEST_NAME = 60


@dataclass(frozen=True)
class TaughtSound:
    name: str
    folder: Path

    def takes(self) -> list[Samples]:
        import soundfile

        try:
            takes = [
                soundfile.read(file, dtype="float32")[0] for file in sorted(self.folder.glob("take-*.flac"))
            ]
        except (OSError, soundfile.SoundFileError) as error:
            raise AudioError(f"{self.folder}: a take of {self.name} is damaged; teach it again") from error
        if not takes or any(take.ndim != 1 or level.is_silent(take) for take in takes):
            raise AudioError(f"{self.folder}: the takes of {self.name} are missing; teach it again")
        return takes


def taught_sounds() -> tuple[list[TaughtSound], list[str]]:
    """With a message for each that cannot be read."""
    sounds, problems = [], []
    for file in (home() / "taught").glob(f"[!.]*/{FACTS}"):
        try:
            facts = json.loads(file.read_bytes())
            if facts["format_version"] > FORMAT_VERSION:
                problems.append(f"{file}: it needs a newer ACT Captioner")
            else:
                sounds.append(TaughtSound(one_line(facts["name"]), file.parent))
        except (OSError, ValueError, LookupError, TypeError):
            problems.append(f"{file}: it is damaged; teach the sound again")
    return sorted(sounds, key=lambda sound: sound.name.casefold()), problems


def trimmed(wave: Samples) -> Samples:
    """A take, from just before its sound begins."""
    hop = RATE_HZ // 100
    levels = np.pad(wave, (0, -len(wave) % hop or hop * (not len(wave))), "constant").reshape(-1, hop).std(1)
    if level.peak_db(wave) < AUDIBLE_DB:
        raise AudioError("nothing was heard; make the sound nearer to the microphone")
    room = np.percentile(levels, 10) * 10 ** (ABOVE_ROOM_DB / 20)
    onset = hop * int((levels >= min(levels.max(), max(room, 0.2 * levels.max()))).argmax())
    lead = round(LEAD_S * RATE_HZ)
    return np.pad(wave, (lead, 0))[onset : onset + lead + KEPT_S * RATE_HZ]


def teach(name: str, takes: Sequence[Samples]) -> TaughtSound:
    """The takes are trimmed ones. A sound of the same name is replaced."""
    import soundfile

    if not 0 < len(name := one_line(name)) <= LONGEST_NAME:
        raise CaptionerError(f"a sound needs a name of up to {LONGEST_NAME} characters")
    if len(takes) < TAKES[0]:
        raise CaptionerError(f"{name} needs at least {TAKES[0]} takes, and has {len(takes)}")
    folder = same.folder if (same := _named(name)) else home() / "taught" / new_id()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as partial:
            partial.mkdir()
            for number, take in enumerate(takes, start=1):
                soundfile.write(partial / f"take-{number}.flac", level.normalise(take), RATE_HZ)
            (partial / FACTS).write_text(json.dumps({"format_version": FORMAT_VERSION, "name": name}) + "\n")
    except (OSError, soundfile.SoundFileError) as error:
        raise CaptionerError(f"{folder}: {name} could not be stored: {cause_of(error)}") from error
    return TaughtSound(name, folder)


def forget(name: str) -> None:
    if not (sound := _named(name)):
        raise CaptionerError(f"no sound called {name!r} has been taught")
    try:
        shutil.rmtree(sound.folder)
    except OSError as error:
        raise CaptionerError(f"{sound.folder}: {cause_of(error)}") from error


def _named(name: str) -> TaughtSound | None:
    return next((sound for sound in taught_sounds()[0] if sound.name.casefold() == name.casefold()), None)
