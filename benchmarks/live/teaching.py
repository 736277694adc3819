"""Teach sounds from three takes, and listen for them in further takes of the same source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio import level
from act_core.audio.acoustics import RATE_HZ, add_reverb, noise
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.class_ids import DOORBELL
from act_core.errors import AudioError
from act_core.live.alerts.exact_sounds import ExactSound
from act_core.live.alerts.fitting import fit_taught_head
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import AlertScorer, ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.takes import trim_take
from act_core.live.alerts.taught import MIN_TAKES
from act_core.tagging.alert_head import WINDOW_S
from act_core.tagging.alert_kinds import SENSITIVITIES
from act_core.timeline import STEP_S
from act_training.alerts.clips import read_clip, read_part
from act_training.alerts.home import Backdrops, gain
from act_training.alerts.signals import ALERT_SIGNALS
from act_training.data.corpus import Clip
from benchmarks.live.alarm_signals import in_a_room
from benchmarks.live.alerts import EXCERPT_SOURCES
from benchmarks.live.simulation import detect, score_stream
from benchmarks.live.streams import ROOM_DB, compose, dev_clips, expected_alerts
from benchmarks.live.trials import Trials

SOUNDS = 12
TEST_TAKES = 4  # at most, for each sound
OTHER_CLIPS = 120
SYNTHETIC_DOORBELLS = 6
RINGS = 5  # of each doorbell, under different music
MUSIC_S = 240

WindowsByClip = dict[Clip, list[ScoredWindow]]


def measure(corpus: Path) -> None:
    clips = dev_clips(corpus)
    sounds = _choose_sounds(clips)
    print(f"Taught: {', '.join(takes[0].source_label for takes in sounds)}")
    scorer = AlertScorer.for_captioner(Captioner("builtin"))
    for takes in sounds:
        with suppress(AudioError):  # a steady sound is refused, and then counts as missed
            waves = [trim_take(read_clip(clip)) for clip in takes[:MIN_TAKES]]
            _teach(scorer, AlertKey.taught(takes[0].group), waves)
    print(f"  refused: {len(sounds) - len(scorer.taught_heads)}")

    taught_labels = {label for takes in sounds for label in takes[0].labels}
    other_clips = [clip for clip in clips if taught_labels.isdisjoint(clip.labels)][:OTHER_CLIPS]
    replayed = _score([takes[0] for takes in sounds], scorer, decay_s=0.5)
    further = _score([clip for takes in sounds for clip in takes[MIN_TAKES:][:TEST_TAKES]], scorer)
    others = _score(other_clips, scorer)
    for sensitivity in SENSITIVITIES:
        alerts = AlertSettings(dict.fromkeys(scorer.taught_heads, sensitivity))
        false_alerts = sum(len(_keys_raised(windows, alerts)) for windows in others.values())
        false_alert_rate = false_alerts / len(scorer.taught_heads) / len(others)
        print(
            f"  {sensitivity}: {_count_detected(replayed, alerts)} of {len(replayed)} first takes, "
            f"in another room; {_count_detected(further, alerts)} of {len(further)} further takes; "
            f"each also alerts to {false_alert_rate:.1%} of {len(others)} other sounds"
        )


def measure_doorbells(corpus: Path) -> None:
    """Each is taught in one simulated room, and rings in others, under music of equal level."""
    clips = read_part(corpus, "dev")
    random = np.random.default_rng(17)
    scorer = AlertScorer.for_captioner(Captioner("builtin"))
    trials = Trials(scorer, Backdrops(clips, read_clip))
    real = [clip for clip in clips if AlertKey.builtin("doorbell") in expected_alerts(clip)]
    doorbells = {
        "real": [read_clip(clip) for clip in real if clip.source not in EXCERPT_SOURCES],
        "synthetic": [
            ALERT_SIGNALS[DOORBELL,](random).astype(np.float32) for _ in range(SYNTHETIC_DOORBELLS)
        ],
    }
    for origin, waves in doorbells.items():
        caught = []
        for number, wave in enumerate(waves):
            key = AlertKey.taught(f"{origin} {number}")
            _teach(scorer, key, takes_of(wave, random))
            rings = (in_a_room(wave, random) for _ in range(RINGS))
            caught.append(sum(trials.delay_s(ring, key, "music") is not None for ring in rings))
        print(f"Taught doorbells, {origin}: {sum(caught)} of {RINGS * len(waves)} rings under music {caught}")
    music = (0.03 * trials.backdrops.draw("music", 8 * RATE_HZ, random) for _ in range(MUSIC_S // 8))
    alerts = detect(score_stream(music, scorer), AlertSettings(dict.fromkeys(scorer.taught_heads, "normal")))
    print(f"  all {len(scorer.taught_heads)} together raise {len(alerts)} alerts in {MUSIC_S} s of music")


def takes_of(wave: Samples, random: np.random.Generator) -> list[Samples]:
    """As a microphone that stays in one place records the same sound again and again."""
    heard = level.normalise(in_a_room(np.pad(wave, RATE_HZ), random))
    return [trim_take(heard + gain(-50) * noise(len(heard), 1, random)) for _ in range(MIN_TAKES)]


def _teach(scorer: AlertScorer, key: AlertKey, takes: Sequence[Samples]) -> None:
    scorer.taught_heads = {**scorer.taught_heads, key: fit_taught_head(takes, scorer)}
    scorer.exact_sounds = {**scorer.exact_sounds, key: ExactSound.of(takes)}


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
