"""Alert windows as a live microphone gives them: a sound that begins, continues or ends, in a home."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ, add_reverb, loud_crop, noise, simulate_recording
from act_core.audio.stream import Samples
from act_core.ontology import ClassId
from act_core.tagging.alert_head import WINDOW_S
from act_core.tagging.alert_kinds import LEARNED_KINDS
from act_training.alerts.clips import has_label, targets_of
from act_training.alerts.home import BACKDROPS, Backdrop, Backdrops, from_another_room, gain, onset_of
from act_training.alerts.signals import ALERT_SIGNALS, LOOK_ALIKE_SIGNALS
from act_training.builtin.sound.oscillators import synthesise
from act_training.builtin.sound.scenes import randomly_tilted
from act_training.builtin.sound.signals import SIGNALS
from act_training.data.corpus import Clip
from act_training.errors import TrainingError

WINDOW_SAMPLES = round(WINDOW_S * RATE_HZ)
SYNTHETIC_CLIPS_EACH = ((SIGNALS, 60), (ALERT_SIGNALS, 250), (LOOK_ALIKE_SIGNALS, 100))
ALERT_SHARE = 0.42  # of windows hold an alert sound
KIND_WEIGHTS = {"smoke-alarm": 1.5, "siren": 1.5, "doorbell": 1.8, "knock": 1.3, "dog": 1.5, "water": 0.6}
SYNTHETIC_ALERTS_WEIGHT = 40  # a kind's synthetic clips together weigh as much as this many recorded ones
SYNTHETIC_NEGATIVE_WEIGHT = 0.4  # for each clip
EFFECT_WEIGHT = 0.4  # a game's effect is less like a home than a recording is
LOOK_ALIKES = "Bell|Bird|Mallet percussion|Whistling|Cat|Laughter|Door|Thump, thud|Dishes, pots, and pans"
LOOK_ALIKE_WEIGHT = 2
BACKDROP_SHARE = 0.6  # of windows
BACKDROP_ODDS = (0.52, 0.16, 0.2, 0.12)  # in the order of `BACKDROPS`
BACKDROP_ALONE_SHARE = 0.06
BACKDROP_DB = (-16, 2)  # against the loudest eighth of the sound


class Window(NamedTuple):
    wave: Samples
    labels: tuple[ClassId, ...]  # of the sound in front
    backdrop: Backdrop | None
    is_recorded: bool


class WindowComposer:
    """Every kind of alert is drawn about equally often. Clips that were cut from one recording weigh less."""

    def __init__(self, clips: Sequence[Clip], read: Callable[[Clip], Samples]) -> None:
        self._clips = clips
        self._read = read
        self._backdrops = Backdrops(clips, read)
        random = np.random.default_rng(0)
        self._synthetic = [
            clip for signals, each in SYNTHETIC_CLIPS_EACH for clip in synthesise(signals, each, random)
        ]
        self._cumulative_odds = self._odds().cumsum()

    def compose(self, random: Generator) -> Window:
        index = int(self._cumulative_odds.searchsorted(random.random() * self._cumulative_odds[-1]))
        is_recorded = index < len(self._clips)
        if is_recorded:
            wave, labels = self._read(self._clips[index]), self._clips[index].labels
        else:
            wave, labels = self._synthetic[index - len(self._clips)]
        sound = _normalise(_place(_augment(wave, random), random, is_alert=1 in targets_of(labels)))

        backdrop = None
        if random.random() < BACKDROP_SHARE:
            backdrop = BACKDROPS[random.choice(len(BACKDROPS), p=BACKDROP_ODDS)]
            if random.random() < BACKDROP_ALONE_SHARE:
                sound, labels, is_recorded = 0 * sound, (), True
            behind = _vary(self._backdrops.draw(backdrop, 2 * WINDOW_SAMPLES, random), random)[
                :WINDOW_SAMPLES
            ]
            sound = sound + behind * np.float32(gain(random.uniform(*BACKDROP_DB)) / max(behind.std(), 1e-6))
        room = noise(WINDOW_SAMPLES, random.uniform(0.3, 2), random) * gain(random.uniform(-55, -15))
        return Window(simulate_recording(sound + room, random), labels, backdrop, is_recorded)

    def _odds(self) -> Samples:
        group_sizes = Counter(clip.group for clip in self._clips)
        recorded = [
            group_sizes[clip.group] ** -0.4 * (EFFECT_WEIGHT if clip.path.parts[-3] == "effects" else 1)
            for clip in self._clips
        ]
        weights = np.pad(recorded, (0, len(self._synthetic)))
        is_synthetic = weights == 0
        labels = [clip.labels for clip in self._clips] + [clip.labels for clip in self._synthetic]
        is_alert = np.stack([targets_of(each) for each in labels]) == 1  # [clips, kinds]

        alerts = np.zeros(len(labels))
        for key, is_of_kind in zip(LEARNED_KINDS, is_alert.T, strict=True):
            if not is_of_kind.any():
                raise TrainingError(f"the corpus has no training clip for the alert {key}")
            synthetic_weight = SYNTHETIC_ALERTS_WEIGHT / max(1, np.sum(is_of_kind & is_synthetic))
            of_kind = np.where(is_synthetic, synthetic_weight, weights) * is_of_kind
            alerts += KIND_WEIGHTS.get(key, 1) * of_kind / of_kind.sum()
        others = np.where(is_synthetic, SYNTHETIC_NEGATIVE_WEIGHT, weights) * ~is_alert.any(1)
        others *= [LOOK_ALIKE_WEIGHT if has_label(each, LOOK_ALIKES) else 1 for each in labels]
        odds: Samples = ALERT_SHARE * alerts / alerts.sum() + (1 - ALERT_SHARE) * others / others.sum()
        return odds


def _normalise(wave: Samples) -> Samples:
    """So that its loudest eighth has a standard deviation of one."""
    normalised: Samples = wave / max(wave.reshape(8, -1).std(1).max(), 1e-9)
    return normalised


def _vary(wave: Samples, random: Generator) -> Samples:
    """Another pitch and tone colour, since the corpus has few recordings of each sound."""
    speed = np.exp(random.uniform(-0.2, 0.2)) if random.random() < 0.8 else 1
    wave = soxr.resample(np.pad(wave, (0, WINDOW_SAMPLES // 4)), RATE_HZ * speed, RATE_HZ, quality="LQ")
    return randomly_tilted(wave, random) if random.random() < 0.5 else wave


def _augment(wave: Samples, random: Generator) -> Samples:
    if random.random() < 0.35:
        wave = wave[onset_of(wave) :][: round(1.2 * WINDOW_SAMPLES)]
    else:
        wave = loud_crop(wave, round(1.2 * WINDOW_SAMPLES), random)
    wave = _vary(wave, random)
    room = random.random()
    if room < 0.17:
        return from_another_room(wave, random)
    if room < 0.45:
        return add_reverb(wave, random.uniform(0.15, 1.2), random.uniform(0.2, 2), random)
    return wave


def _place(wave: Samples, random: Generator, *, is_alert: bool) -> Samples:
    """Many sounds begin within the window, because an alert must come early.

    Other sounds also just enter or leave it, since a scrap of anything can resemble an alert sound.
    """
    position = random.random()
    if position < 0.4:
        delay = int(random.uniform(0, 0.78 if is_alert else 0.97) * WINDOW_SAMPLES)
        wave = np.pad(wave[onset_of(wave[:WINDOW_SAMPLES]) :], (delay, 0))
    elif position < 0.5 and not is_alert:
        wave = wave[int(random.uniform(0.05, 0.75) * len(wave)) :]
    wave = wave[:WINDOW_SAMPLES]
    return np.pad(wave, (0, WINDOW_SAMPLES - len(wave)))
