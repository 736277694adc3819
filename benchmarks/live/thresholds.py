"""Choose each alert's bias, on a stream of recordings that no other benchmark plays."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.live.alerts.detector import EVIDENCE_DECAY, EVIDENCE_THRESHOLD
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.masking import MaskingMeter
from act_core.live.alerts.scorer import AlertScorer, ScoredWindow
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS, ByBackdrop
from act_training.alerts.clips import read_part
from act_training.alerts.home import SONG_SOURCES
from act_training.data.corpus import Clip
from benchmarks.live.simulation import score_stream
from benchmarks.live.streams import PlacedClip, clip_at, compose

CLIPS_AN_HOUR = 550  # in the stream that false alerts are reported on
# From the stream's clips of each backdrop. More are allowed where fewer would lose many real sounds.
FALSE_ALERTS_AN_HOUR = dict.fromkeys(LEARNED_KINDS, ByBackdrop(0.5, 0.3, 0.2)) | {
    "smoke-alarm": ByBackdrop(0.02, 0.015, 0.01),  # the patterns catch the standard alarms
    "siren": ByBackdrop(1.2, 1.2, 0.2),
    "doorbell": ByBackdrop(0.45, 0.3, 0.1),
    "knock": ByBackdrop(0.2, 0.8, 0.2),
    "baby": ByBackdrop(0.12, 0.3, 0.1),
    "glass": ByBackdrop(0.2, 0.8, 0.1),
    "dog": ByBackdrop(0.3, 1.2, 0.2),
    "phone": ByBackdrop(0.05, 0.4, 0.1),
    "alarm-clock": ByBackdrop(0.06, 0.03, 0.01),
}
TUNING_CLIPS = 800
TAIL_CLIPS = 12
LONGEST_RUN = 8  # of windows; earlier evidence has decayed
BACKDROP_FROM = 0.5  # of `Masking`

WindowsByClip = dict[PlacedClip, list[ScoredWindow]]


def tuning_clips(corpus: Path) -> list[Clip]:
    """A sample, and then the remaining songs, of which it has too few."""
    clips = read_part(corpus, "tune", ["clips.csv", "everyday.csv"])
    shuffled = [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]
    return shuffled[:TUNING_CLIPS] + [clip for clip in shuffled[TUNING_CLIPS:] if clip.source in SONG_SOURCES]


def choose(corpus: Path) -> None:
    placed: list[PlacedClip] = []
    scorer = AlertScorer.for_captioner(Captioner("builtin"))
    windows = list(score_stream(compose(tuning_clips(corpus), placed, gap_s=1.5), scorer))
    columns = [
        biases(clips, backdrop, len(placed)) for backdrop, clips in by_backdrop(windows, placed).items()
    ]
    for name in LEARNED_KINDS:
        print(f"{name}:", ByBackdrop(*(round(column[name], 1) for column in columns)))


def by_backdrop(windows: Sequence[ScoredWindow], placed: Sequence[PlacedClip]) -> dict[str, WindowsByClip]:
    """Each clip goes with what the detector would take it for: music, speech or neither."""
    by_clip = defaultdict[PlacedClip, list[ScoredWindow]](list)
    for window in windows:
        by_clip[clip_at(window.end_s, placed)].append(window)
    groups: dict[str, WindowsByClip] = {backdrop: {} for backdrop in ByBackdrop._fields}
    for clip, own_windows in by_clip.items():
        meter = MaskingMeter()
        music, speech = np.max([meter.update(window.scores) for window in own_windows], axis=0)
        groups[ByBackdrop._fields[np.argmax([BACKDROP_FROM, music, speech])]][clip] = own_windows
    return groups


def biases(clips: WindowsByClip, backdrop: str, clips_in_stream: int) -> dict[str, float]:
    """The stream is too short to count such rare events, so they are extrapolated from the nearest misses."""
    nearest = {}
    for name in LEARNED_KINDS:
        key = AlertKey.builtin(name)
        others = [each for clip, each in clips.items() if key not in clip.expected | clip.ambiguous]
        nearest[name] = np.sort([bias_to_alert([window.logit(key) for window in each]) for each in others])

    # An exponential tail, fitted by its median, since a few clips hold an alert sound that has no label.
    # A dozen clips give a rough slope, so all kinds share one.
    slope = np.median([each[TAIL_CLIPS] - each[:TAIL_CLIPS] for each in nearest.values()]) / np.log(2)
    chosen = {}
    for name, allowed in FALSE_ALERTS_AN_HOUR.items():
        count = getattr(allowed, backdrop) * clips_in_stream / CLIPS_AN_HOUR
        change = nearest[name][TAIL_CLIPS] - slope * np.log(TAIL_CLIPS / count)
        chosen[name] = BIASES[name].quiet + float(change)
    return chosen


def bias_to_alert(logits: Sequence[float]) -> float:
    """The least that has to be added to each of these successive logits for them to raise an alert."""
    finite = np.clip(logits, -100, None)
    decays = (EVIDENCE_DECAY ** np.arange(run) for run in range(1, min(LONGEST_RUN, len(logits)) + 1))
    biases = [
        (EVIDENCE_THRESHOLD - np.convolve(finite, decay, "valid").max()) / decay.sum() for decay in decays
    ]
    return float(min(biases))
