"""Scenes for live captions, composed from real clips: noisy rooms, continuing sounds, music and talk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice, zip_longest
from typing import NamedTuple

import numpy as np

from act_core.audio import level
from act_core.audio.acoustics import RATE_HZ, noise
from act_core.audio.stream import Samples
from act_core.ontology import ClassId
from act_training.data.check import read_wave
from act_training.data.corpus import Clip, parse_labels

ROOMS = parse_labels("Hum|Mechanical fan|Air conditioning")
EVENTS = parse_labels(
    "Bark|Knock|Doorbell|Baby cry, infant cry|Siren|Meow|Shatter|Cough|Laughter|Alarm clock|"
    "Vehicle horn, car horn, honking|Toilet flush|Applause|Dishes, pots, and pans"
)
CONTINUING = parse_labels(
    "Water tap, faucet|Rain|Frying (food)|Vacuum cleaner|Blender|Boiling|Waterfall|Music|Wind|Helicopter|"
    "Bus|Cricket|Chainsaw|Toothbrush|Waves, surf|Train|Baby cry, infant cry|Sawing|Computer keyboard|Bird"
)
BEDS = {"music": "emotify", "talk": "commonvoice"}  # by source

ROOM_COUNT = 10
ROOM_ONSETS_S = (6, 15, 24, 33)
ROOM_S = 42
ROOM_DB = (-52, -42)  # RMS, like the other levels
QUIET_ROOM_DB = -58
SOUND_DB = -28
LEAD_S = 2  # of a quiet room, before a sound begins
EVENT_S = 3
CONTINUING_S = 20
BED_COUNT = 28
BED_S = 9
BED_ONSET_S = 5
FADE = RATE_HZ // 10


class Sound(NamedTuple):
    labels: tuple[ClassId, ...]
    start_s: float
    end_s: float


class Scene(NamedTuple):
    wave: Samples
    sounds: list[Sound]


def rooms(clips: Sequence[Clip]) -> Iterator[Scene]:
    """A fridge, a fan or an air conditioner, looped, with a sound now and then."""
    random = np.random.default_rng(0)
    events = _events(clips)
    for recording in islice(_recordings(clips, ROOMS), ROOM_COUNT):
        room = _at_level(_joined(recording, ROOM_S, loop=True), random.uniform(*ROOM_DB))
        yield Scene(room, [_add(next(events), room, onset_s) for onset_s in ROOM_ONSETS_S])


def continuing_sounds(clips: Sequence[Clip]) -> Iterator[Scene]:
    """The longest recording of each kind. None is looped, which would make it steadier than it is."""
    for recording in islice(_recordings(clips, CONTINUING), len(CONTINUING)):
        wave = _in_quiet_room(_joined(recording, CONTINUING_S))
        yield Scene(wave, [Sound(recording[0].labels, LEAD_S, len(wave) / RATE_HZ)])


def sounds_over(bed: str, clips: Sequence[Clip]) -> Iterator[Scene]:
    """A sound that begins in the midst of music or talk of the same level."""
    beds = [clip for clip in clips if clip.source == BEDS[bed]]
    for index, event in enumerate(islice(_events(clips), BED_COUNT)):
        wave = _in_quiet_room(_joined(list(islice(cycle(beds), 3 * index, 3 * index + 3)), BED_S, loop=True))
        yield Scene(wave, [_add(event, wave, LEAD_S + BED_ONSET_S)])


def _recordings(clips: Sequence[Clip], kinds: Sequence[ClassId]) -> Iterator[list[Clip]]:
    """The clips of one recording at a time: the longest of each kind in turn, and then the next longest."""
    by_kind = {kind: defaultdict[str, list[Clip]](list) for kind in kinds}
    for clip in clips:
        if clip.labels and clip.labels[0] in by_kind:
            by_kind[clip.labels[0]][clip.group].append(clip)
    ranked = (sorted(groups.values(), key=len, reverse=True) for groups in by_kind.values())
    return filter(None, chain.from_iterable(zip_longest(*ranked)))


def _events(clips: Sequence[Clip]) -> Iterator[Clip]:
    return (recording[0] for recording in _recordings(clips, EVENTS))


def _trimmed(clip: Clip) -> Samples:
    """From its first moment within 20 dB of its peak to its last."""
    wave = level.normalise(read_wave(clip.path, RATE_HZ, seconds=10))
    loud = np.flatnonzero(np.abs(wave) > np.abs(wave).max() / 10)
    return wave[loud[0] : loud[-1] + 2 * FADE]


def _joined(clips: Sequence[Clip], seconds: int, *, loop: bool = False) -> Samples:
    fade_in = np.sqrt(np.linspace(0, 1, FADE, dtype=np.float32))
    wave = np.zeros(FADE, np.float32)
    for clip in cycle(clips) if loop else clips:
        part = _at_level(_trimmed(clip), SOUND_DB)
        wave[-FADE:] = wave[-FADE:] * fade_in[::-1] + part[:FADE] * fade_in
        wave = np.concatenate([wave, part[FADE:]])
        if len(wave) > seconds * RATE_HZ + FADE:
            break
    return wave[FADE : seconds * RATE_HZ + FADE]


def _at_level(wave: Samples, rms_db: float) -> Samples:
    scaled: Samples = wave * np.float32(10 ** (rms_db / 20) / wave.std())
    return scaled


def _in_quiet_room(wave: Samples) -> Samples:
    wave = np.pad(wave, (LEAD_S * RATE_HZ, 0))
    return wave + _at_level(noise(len(wave), 1, np.random.default_rng(0)), QUIET_ROOM_DB)


def _add(clip: Clip, scene: Samples, onset_s: int) -> Sound:
    wave = _at_level(_trimmed(clip)[: EVENT_S * RATE_HZ], SOUND_DB)
    scene[onset_s * RATE_HZ :][: len(wave)] += wave
    return Sound(clip.labels, onset_s, onset_s + len(wave) / RATE_HZ)
