"""Streams composed from the corpus's dev clips, in a room, with what happens when."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from act_core.audio import level
from act_core.audio.acoustics import RATE_HZ, noise
from act_core.audio.stream import Samples
from act_core.live.alerts.kinds import KINDS
from act_core.live.alerts.scorer import OVER_S
from act_training.alerts.windows import onset_of, targets_of
from act_training.data.check import read_wave
from act_training.data.corpus import Clip, read_clips

ROOM_DB = -58  # its level; its peaks are above the floor for "Silence", so it is all listened to
PEAKS_DB = (-25, -6)


class Happening(NamedTuple):
    clip: Clip
    onset_s: float
    end_s: float
    kinds: frozenset[str]
    doubtful: frozenset[str]  # an alert of such a kind is neither right nor wrong


def dev_clips(corpus: Path) -> list[Clip]:
    clips = [clip for clip in read_clips(corpus, "dev") if clip.labels]
    return [clips[at] for at in np.random.default_rng(0).permutation(len(clips))]


def kinds_of(clip: Clip) -> frozenset[str]:
    return frozenset(key for key, target in zip(KINDS, targets_of(clip.labels), strict=True) if target == 1)


def compose(
    clips: Iterable[Clip],
    happenings: list[Happening],
    *,
    gap_s: float,
    room_db: float = ROOM_DB,
    origin_s: float = 0,
) -> Iterator[Samples]:
    """Each clip after its gap. A clip is added to `happenings` before its sound is given."""
    random, at_s, last_s = np.random.default_rng(1), origin_s, dict[str, float]()
    for clip in clips:
        wave, kinds = read_wave(clip.path, RATE_HZ, seconds=10), kinds_of(clip)
        wave = level.normalise(wave) * 10 ** ((random.uniform(*PEAKS_DB) - level.TARGET_DB) / 20)
        # Two of a kind that came closer than this would rightly raise one alert.
        due_s = max([at_s + gap_s + random.random(), *(last_s.get(kind, -99) + OVER_S + 2 for kind in kinds)])
        wave = np.pad(wave, (round((due_s - at_s) * RATE_HZ), 0))
        doubtful = frozenset(k for k, t in zip(KINDS, targets_of(clip.labels), strict=True) if np.isnan(t))
        end_s = at_s + len(wave) / RATE_HZ
        happenings.append(Happening(clip, at_s + onset_of(wave) / RATE_HZ, end_s, kinds, doubtful))
        at_s, last_s = end_s, last_s | dict.fromkeys(kinds, end_s)
        yield (wave + noise(len(wave), 1, random) * 10 ** (room_db / 20)).astype(np.float32)


def judge(
    alerts: Iterable[tuple[str, float]], happenings: Sequence[Happening]
) -> tuple[dict[tuple[str, Happening], float], list[tuple[str, Happening]]]:
    """From each alert's kind and time: the delay of each sound that was caught, and the false alerts."""
    onsets = [happening.onset_s for happening in happenings]
    caught, false = dict[tuple[str, Happening], float](), []
    for kind, at_s in alerts:
        latest = happenings[max(0, int(np.searchsorted(onsets, at_s)) - 1)]
        if kind in latest.kinds and at_s < latest.end_s + 2:
            caught.setdefault((kind, latest), at_s - latest.onset_s)
        elif kind not in latest.doubtful:
            false.append((kind, latest))
    return caught, false
