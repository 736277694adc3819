"""Alert windows as a live microphone gives them: a sound that begins, continues or ends, in a room."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ, add_reverb, loud_crop, noise, simulate_recording
from act_core.audio.stream import Samples
from act_core.class_ids import BABY_CRY, SHATTER, TELEPHONE_BELL_RINGING
from act_core.live.alerts.kinds import KINDS
from act_core.live.alerts.scorer import WINDOW_S
from act_core.ontology import ClassId
from act_core.tagging.scores import Floats
from act_training.alerts.signals import ALERT_SIGNALS
from act_training.builtin.sound.oscillators import synthesise
from act_training.builtin.sound.pool import MAX_CLIP_S
from act_training.builtin.sound.scenes import randomly_tilted
from act_training.builtin.sound.signals import SIGNALS
from act_training.class_ids import ALARM_CLOCK, CRYING, GLASS, TELEPHONE
from act_training.data.check import read_wave
from act_training.data.corpus import read_clips, with_ancestors
from act_training.errors import TrainingError

WINDOW_SAMPLES = round(WINDOW_S * RATE_HZ)
ONSET_FRAME_SAMPLES = RATE_HZ // 100
SIGNAL_CLIPS_EACH = 60
ALERT_SIGNAL_CLIPS_EACH = 300
ALERT_SHARE = 0.4  # of windows hold an alert sound
SYNTHETIC_ALERTS_WEIGHT = 60  # a kind's synthetic clips together weigh as much as this many recorded ones
SYNTHETIC_NEGATIVE_WEIGHT = 0.15  # for each clip
# A clip with one of these labels may or may not hold the alert sound, so it is no example either way.
AMBIGUOUS_LABELS = {SHATTER: {GLASS}, TELEPHONE_BELL_RINGING: {TELEPHONE, ALARM_CLOCK}, BABY_CRY: {CRYING}}


class AlertClip(NamedTuple):
    wave: Samples
    targets: Floats
    group: str  # clips of one recording share it; it is empty for a synthetic clip

    @property
    def is_recorded(self) -> bool:
        return bool(self.group)


def targets_of(labels: Iterable[ClassId]) -> Floats:
    """For each kind of alert: 1, 0, or NaN if the labels are ambiguous."""
    present = with_ancestors(labels)
    targets = np.zeros(len(KINDS), np.float32)
    for column, kind in enumerate(KINDS.values()):
        if present.intersection(kind.class_ids):
            targets[column] = 1
        elif any(present.intersection(AMBIGUOUS_LABELS.get(class_id, ())) for class_id in kind.class_ids):
            targets[column] = np.nan
    return targets


def onset_of(wave: Samples) -> int:
    """The first sample of the first 10 ms frame that is within 20 dB of the loudest."""
    padded = np.pad(wave, (0, -len(wave) % ONSET_FRAME_SAMPLES))
    levels = padded.reshape(-1, ONSET_FRAME_SAMPLES).std(1)
    return ONSET_FRAME_SAMPLES * int((levels >= 0.1 * levels.max()).argmax())


def load_alert_clips(corpus: Path) -> list[AlertClip]:
    """The corpus's training split, followed by the synthetic clips."""
    clips = [
        AlertClip(read_wave(clip.path, RATE_HZ, seconds=MAX_CLIP_S), targets_of(clip.labels), clip.group)
        for clip in read_clips(corpus, "train")
        if clip.labels
    ]
    random = np.random.default_rng(0)
    for signals, clips_each in ((SIGNALS, SIGNAL_CLIPS_EACH), (ALERT_SIGNALS, ALERT_SIGNAL_CLIPS_EACH)):
        synthetic = synthesise(signals, clips_each, random)
        clips += [AlertClip(clip.wave, targets_of(clip.labels), group="") for clip in synthetic]
    return clips


class WindowComposer:
    """Every kind of alert is drawn equally often. Clips that were cut from one recording weigh less."""

    def __init__(self, clips: Sequence[AlertClip]) -> None:
        self._clips = clips
        group_sizes = Counter(clip.group for clip in clips)
        is_recorded = np.array([clip.is_recorded for clip in clips])
        group_weights = np.array([group_sizes[clip.group] ** -0.4 for clip in clips])
        is_alert = np.stack([clip.targets for clip in clips]) == 1  # [clips, kinds]

        negative_weights = np.where(is_recorded, group_weights, SYNTHETIC_NEGATIVE_WEIGHT) * ~is_alert.any(1)
        self._negative_probabilities = negative_weights / negative_weights.sum()
        self._probabilities = (1 - ALERT_SHARE) * self._negative_probabilities
        for key, is_of_kind in zip(KINDS, is_alert.T, strict=True):
            if not is_of_kind.any():
                raise TrainingError(f"the corpus has no training clip for the alert {key}")
            synthetic_count = np.sum(is_of_kind & ~is_recorded)
            synthetic_weight = SYNTHETIC_ALERTS_WEIGHT / max(1, synthetic_count)
            weights = np.where(is_recorded, group_weights, synthetic_weight) * is_of_kind
            self._probabilities += ALERT_SHARE / len(KINDS) * weights / weights.sum()

    def compose(self, random: Generator) -> tuple[Samples, AlertClip]:
        """A window, and the clip whose targets it has."""
        clip = self._clips[random.choice(len(self._clips), p=self._probabilities)]
        sound = _place_in_window(_augment(clip.wave, random), random)
        background = noise(WINDOW_SAMPLES, random.uniform(0.3, 2), random) * _random_gain(-55, -12, random)
        if random.random() < 0.25:
            other = self._clips[random.choice(len(self._clips), p=self._negative_probabilities)]
            looped = np.resize(loud_crop(other.wave, WINDOW_SAMPLES, random), WINDOW_SAMPLES)
            background += _normalise(looped) * _random_gain(-30, -6, random)
        return simulate_recording(_normalise(sound) + background, random), clip


def _random_gain(low_db: float, high_db: float, random: Generator) -> float:
    return float(10 ** (random.uniform(low_db, high_db) / 20))


def _normalise(wave: Samples) -> Samples:
    """So that its loudest eighth has a standard deviation of one."""
    normalised: Samples = wave / max(wave.reshape(8, -1).std(1).max(), 1e-9)
    return normalised


def _augment(wave: Samples, random: Generator) -> Samples:
    if random.random() < 0.35:
        onset = onset_of(wave)
        wave = wave[onset : onset + 2 * WINDOW_SAMPLES]
    else:
        wave = loud_crop(wave, round(1.2 * WINDOW_SAMPLES), random)
    speed = np.exp(random.uniform(-0.16, 0.16)) if random.random() < 0.8 else 1
    wave = soxr.resample(np.pad(wave, (0, WINDOW_SAMPLES // 4)), RATE_HZ * speed, RATE_HZ, quality="LQ")
    if random.random() < 0.5:
        wave = randomly_tilted(wave, random)
    if random.random() < 0.45:
        wave = add_reverb(wave, random.uniform(0.15, 1.5), random.uniform(0.2, 2.5), random)
    return wave


def _place_in_window(wave: Samples, random: Generator) -> Samples:
    """Four sounds in ten begin within the window, because an alert must come early."""
    if random.random() < 0.4:
        from_onset = wave[onset_of(wave[:WINDOW_SAMPLES]) :]
        delay = int(random.uniform(0, 0.82) * WINDOW_SAMPLES)
        wave = np.pad(from_onset, (delay, 0))
    wave = wave[:WINDOW_SAMPLES]
    return np.pad(wave, (0, WINDOW_SAMPLES - len(wave)))
