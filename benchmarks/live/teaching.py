"""Teach sounds from three takes, and listen for them in further takes of the same source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ, add_reverb, noise
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.fitting import fit_taught_head
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.kinds import SENSITIVITIES
from act_core.live.alerts.scorer import WINDOW_S, AlertScorer, ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.taught import MIN_TAKES, trim_take
from act_core.timeline import STEP_S
from act_training.data.check import read_wave
from act_training.data.corpus import Clip
from benchmarks.live.simulation import detect
from benchmarks.live.streams import MAX_CLIP_S, ROOM_DB, compose, dev_clips

SOUNDS = 12
TEST_TAKES = 4  # at most, for each sound
OTHER_CLIPS = 120

WindowsByClip = dict[Clip, list[ScoredWindow]]


def measure(corpus: Path) -> None:
    clips = dev_clips(corpus)
    sounds = _choose_sounds(clips)
    print(f"Taught: {', '.join(takes[0].source_label for takes in sounds)}")
    scorer = AlertScorer.for_captioner(Captioner("builtin"))
    heads = {}
    for takes in sounds:
        waves = [trim_take(read_wave(clip.path, RATE_HZ, seconds=MAX_CLIP_S)) for clip in takes[:MIN_TAKES]]
        heads[AlertKey.taught(takes[0].group)] = fit_taught_head(waves, scorer)
    scorer.taught_heads = heads

    taught_labels = {label for takes in sounds for label in takes[0].labels}
    other_clips = [clip for clip in clips if taught_labels.isdisjoint(clip.labels)][:OTHER_CLIPS]
    replayed = _score([takes[0] for takes in sounds], scorer, decay_s=0.5)
    further = _score([clip for takes in sounds for clip in takes[MIN_TAKES:][:TEST_TAKES]], scorer)
    others = _score(other_clips, scorer)
    for sensitivity in SENSITIVITIES:
        alerts = AlertSettings(dict.fromkeys(heads, sensitivity))
        false_alerts = sum(len(_keys_raised(windows, alerts)) for windows in others.values())
        false_alert_rate = false_alerts / len(sounds) / len(others)
        print(
            f"  {sensitivity}: {_count_detected(replayed, alerts)} of {len(replayed)} first takes, "
            f"in another room; {_count_detected(further, alerts)} of {len(further)} further takes; "
            f"each also alerts to {false_alert_rate:.1%} of {len(others)} other sounds"
        )


def _choose_sounds(clips: Iterable[Clip]) -> list[list[Clip]]:
    """Groups of clips from one recording, with one set of labels that no other chosen group has."""
    groups = defaultdict[str, list[Clip]](list)
    for clip in clips:
        groups[clip.group].append(clip)
    by_labels = {
        group[0].labels: group
        for group in groups.values()
        if len(group) > MIN_TAKES and len({clip.labels for clip in group}) == 1
    }
    return list(by_labels.values())[:SOUNDS]


def _score(clips: Sequence[Clip], scorer: AlertScorer, decay_s: float = 0) -> WindowsByClip:
    # Room noise follows each clip, or a brief sound would end before any window had held it.
    tail = noise(round(WINDOW_S * RATE_HZ), 1, np.random.default_rng(2)) * 10 ** (ROOM_DB / 20)
    windows = {}
    for clip, clip_in_room in zip(clips, compose(clips, [], gap_s=0.3), strict=True):
        wave = np.concatenate([clip_in_room, tail], dtype=np.float32)
        if decay_s:
            wave = add_reverb(wave, decay_s, 1, np.random.default_rng(1))
        ring = RingBuffer(RATE_HZ, 1)
        ring.write(wave[:, None])
        windows[clip] = [scorer.score(ring, step * STEP_S) for step in range(1, int(ring.now_s / STEP_S) + 1)]
    return windows


def _keys_raised(windows: Iterable[ScoredWindow], alerts: AlertSettings) -> set[AlertKey]:
    return {key for key, _ in detect(windows, alerts)}


def _count_detected(scored: WindowsByClip, alerts: AlertSettings) -> int:
    return sum(
        AlertKey.taught(clip.group) in _keys_raised(windows, alerts) for clip, windows in scored.items()
    )
