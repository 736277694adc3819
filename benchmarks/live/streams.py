"""Compose streams from the corpus's dev clips and room noise, and match alerts to the clips in them."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from act_core import class_ids as ids
from act_core.audio import level
from act_core.audio.acoustics import RATE_HZ, noise
from act_core.audio.stream import Samples
from act_core.live.alerts.keys import BUILTIN_KEYS, AlertKey
from act_core.live.alerts.settings import AlertSettings
from act_core.tagging.alert_kinds import LEARNED_KINDS
from act_training.alerts.clips import read_clip, targets_of
from act_training.alerts.home import onset_of
from act_training.data.corpus import Clip, read_clips

ROOM_DB = -58  # RMS. Its peaks are above the threshold for silence, so every window is tagged.
CLIP_PEAKS_DB = (-25, -6)
LATE_S = 2  # an alert or a caption this long after a clip's end still counts for it
ALL_SOUNDS = AlertSettings(dict.fromkeys(BUILTIN_KEYS, "normal"))


class PlacedClip(NamedTuple):
    clip: Clip
    onset_s: float
    end_s: float
    expected: frozenset[AlertKey]
    ambiguous: frozenset[AlertKey]  # such an alert is neither right nor wrong


class AlertResults(NamedTuple):
    delays_s: dict[tuple[AlertKey, PlacedClip], float]  # of each sound that was detected
    false_alerts: list[AlertKey]


def dev_clips(corpus: Path) -> list[Clip]:
    clips = [clip for clip in read_clips(corpus, "dev") if clip.labels]
    return [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]


def without_speech(clips: Iterable[Clip]) -> list[Clip]:
    return [clip for clip in clips if ids.SPEECH not in clip.labels]


def expected_alerts(clip: Clip) -> frozenset[AlertKey]:
    return frozenset(key for key, target in _targets(clip).items() if target == 1)


def compose(
    clips: Iterable[Clip], placed: list[PlacedClip], *, gap_s: float, room_db: float = ROOM_DB
) -> Iterator[Samples]:
    """Yield each clip with the gap before it, having first appended it to `placed`."""
    random = np.random.default_rng(1)
    now_s = 0.0
    last_end_s: dict[AlertKey, float] = {}
    for clip in clips:
        wave = level.normalise(read_clip(clip))
        wave = wave * 10 ** ((random.uniform(*CLIP_PEAKS_DB) - level.TARGET_DB) / 20)
        expected = expected_alerts(clip)
        ambiguous = frozenset(key for key, target in _targets(clip).items() if math.isnan(target))

        start_s = now_s + gap_s + random.random()
        for key in expected & last_end_s.keys():  # two close clips of one kind rightly raise one alert
            start_s = max(start_s, last_end_s[key] + key.kind.pause_s + LATE_S)
        wave = np.pad(wave, (round((start_s - now_s) * RATE_HZ), 0))
        end_s = now_s + len(wave) / RATE_HZ
        placed.append(PlacedClip(clip, now_s + onset_of(wave) / RATE_HZ, end_s, expected, ambiguous))
        last_end_s |= dict.fromkeys(expected, end_s)
        now_s = end_s
        yield (wave + noise(len(wave), 1, random) * 10 ** (room_db / 20)).astype(np.float32)


def clip_at(time_s: float, placed: Sequence[PlacedClip]) -> PlacedClip:
    """The last clip to begin before this time, or else the first."""
    return placed[max(0, bisect_left(placed, time_s, key=lambda clip: clip.onset_s) - 1)]


def match_alerts(alerts: Iterable[tuple[AlertKey, float]], placed: Sequence[PlacedClip]) -> AlertResults:
    """`alerts` has the key and the time of each."""
    results = AlertResults({}, [])
    for key, time_s in alerts:
        clip = clip_at(time_s, placed)
        if key in clip.expected and time_s < clip.end_s + LATE_S:
            results.delays_s.setdefault((key, clip), time_s - clip.onset_s)
        elif key not in clip.ambiguous:
            results.false_alerts.append(key)
    return results


def _targets(clip: Clip) -> dict[AlertKey, float]:
    return dict(zip(map(AlertKey.builtin, LEARNED_KINDS), targets_of(clip.labels).tolist(), strict=True))
