"""A sample of the user's own sounds, which a new sound must not be mistaken for."""

import hashlib
import os
import re
from collections.abc import Collection
from heapq import nsmallest
from pathlib import Path

from act_core.audio.files.discovery import find_recordings
from act_core.library.library import Library, default_library
from act_core.timeline import FUNCTION_WORDS
from act_training.data.examples import Example
from act_training.data.stemming import stems
from act_training.errors import TrainingError
from act_training.finetune.lesson import Lesson


def sample_library(
    library: Path | None, size: int, lesson: Lesson, tested: Collection[Example]
) -> list[Path]:
    """From a library file or a folder. What is an example, or is named as a new sound is, is left out."""
    if not size:
        return []
    examples = {os.path.realpath(example.path) for example in (*lesson.examples, *tested)}
    names = [name for sound in lesson.sounds if (name := _stems_in(sound.name))]
    sample = []
    # In an order that depends only on the paths, so that a growing library keeps most of its sample.
    descriptions = _descriptions(library)
    for path in nsmallest(2 * size + len(examples), descriptions, key=_shuffled):
        words = _stems_in(descriptions[path])
        if os.path.realpath(path) not in examples and not any(name <= words for name in names):
            sample.append(Path(path))
    return sample[:size]


def _descriptions(library: Path | None) -> dict[str, str]:
    """By each sound's path: its name, its folder's, and the caption that the user gave it."""
    if library and library.is_dir():
        return {path: _named(path) for path in map(os.fspath, find_recordings([library]))}
    if library and not library.exists():
        raise TrainingError(f"{library}: there is no such library or folder")
    if not (library or default_library()).exists():
        return {}
    with Library(library) as opened:
        return {one.path: f"{_named(one.path)} {one.edits.caption or ''}" for one in opened.search()}


def _named(path: str) -> str:
    return f"{Path(path).parent.name} {Path(path).stem}"


def _stems_in(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)  # as in "BigGrowl"
    return stems(word for word in re.findall(r"[^\W\d_]+", spaced.lower()) if word not in FUNCTION_WORDS)


def _shuffled(path: str) -> bytes:
    return hashlib.sha256(os.fsencode(path)).digest()
