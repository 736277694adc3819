"""Choose each alert's bias, on a stream of recordings that no other benchmark plays."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.live.alerts.detector import EVIDENCE_DECAY, EVIDENCE_THRESHOLD
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import AlertScorer, ScoredWindow
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS
from act_training.alerts.clips import read_part
from act_training.data.corpus import Clip
from benchmarks.live.simulation import score_stream
from benchmarks.live.streams import PlacedClip, clip_at, compose

CLIPS_AN_HOUR = 550  # in the stream that false alerts are reported on
# More are allowed where fewer would lose many real sounds.
FALSE_ALERTS_AN_HOUR = dict.fromkeys(LEARNED_KINDS, 1.5) | {
    "smoke-alarm": 0.015,  # the patterns catch the standard alarms
    "siren": 1.2,
    "doorbell": 1.5,
    "knock": 0.6,
    "baby": 1,
    "glass": 0.6,
    "dog": 1,
    "phone": 0.25,
    "alarm-clock": 0.05,
}
TUNING_CLIPS = 643
TAIL_CLIPS = 12
LONGEST_RUN = 8  # of windows; earlier evidence has decayed


def tuning_clips(corpus: Path) -> list[Clip]:
    clips = read_part(corpus, "tune", ["clips.csv", "everyday.csv"])
    return [clips[index] for index in np.random.default_rng(0).permutation(len(clips))[:TUNING_CLIPS]]


def choose(corpus: Path) -> None:
    placed: list[PlacedClip] = []
    scorer = AlertScorer.for_captioner(Captioner("builtin"))
    windows = list(score_stream(compose(tuning_clips(corpus), placed, gap_s=1.5), scorer))
    for name, bias in biases(windows, placed).items():
        print(f"{name}: {bias:.1f}")


def biases(windows: Sequence[ScoredWindow], placed: Sequence[PlacedClip]) -> dict[str, float]:
    """The stream is too short to count such rare events, so they are extrapolated from the nearest misses."""
    by_clip = defaultdict[PlacedClip, list[ScoredWindow]](list)
    for window in windows:
        by_clip[clip_at(window.end_s, placed)].append(window)
    nearest = {}
    for name in LEARNED_KINDS:
        key = AlertKey.builtin(name)
        others = [each for clip, each in by_clip.items() if key not in clip.expected | clip.ambiguous]
        nearest[name] = np.sort([bias_to_alert([window.logit(key) for window in each]) for each in others])

    # An exponential tail, fitted by its median, since a few clips hold an alert sound that has no label.
    # A dozen clips give a rough slope, so each kind's is averaged with that of all.
    slopes = {
        name: np.median(each[TAIL_CLIPS] - each[:TAIL_CLIPS]) / np.log(2) for name, each in nearest.items()
    }
    chosen = {}
    for name, allowed in FALSE_ALERTS_AN_HOUR.items():
        count = allowed * len(by_clip) / CLIPS_AN_HOUR
        slope = (slopes[name] + np.mean(list(slopes.values()))) / 2
        chosen[name] = BIASES[name] + float(nearest[name][TAIL_CLIPS] - slope * np.log(TAIL_CLIPS / count))
    return chosen


def bias_to_alert(logits: Sequence[float]) -> float:
    """The least that has to be added to each of these successive logits for them to raise an alert."""
    finite = np.clip(logits, -100, None)
    decays = (EVIDENCE_DECAY ** np.arange(run) for run in range(1, min(LONGEST_RUN, len(logits)) + 1))
    biases = [
        (EVIDENCE_THRESHOLD - np.convolve(finite, decay, "valid").max()) / decay.sum() for decay in decays
    ]
    return float(min(biases))
