"""A tagger that tells a few classes apart by the pitch of a tone, for tests that are not about the model.

It is added as a real tagger is: a config, a network, and an entry in the registry.
"""

import math
import tempfile
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from act_core import Captioner
from act_core.model_store.folder import builtin_writer, save_model
from act_core.model_store.model import Model, ModelConfig
from act_core.models.config import TaggerConfig
from act_core.ontology import audioset
from act_core.tagging.network import NetworkOutput, TaggerNetwork
from act_core.tagging.registry import NETWORKS
from act_core.timeline import STEP_S

DOG_HZ = 300
CAT_HZ = 600
RAIN_HZ = 900
SIREN_HZ = 1_200
SPEECH_HZ = 1_500
KNOCK_HZ = 1_800
CLASSES = {  # by pitch: the class, and what a pure tone scores
    DOG_HZ: ("Bark", 0.9),
    CAT_HZ: ("Meow", 0.4),
    RAIN_HZ: ("Rain", 0.7),
    SIREN_HZ: ("Siren", 0.9),
    SPEECH_HZ: ("Speech", 0.9),
    KNOCK_HZ: ("Knock", 0.8),
}
BAND_HZ = 300


def tone(pitch_hz, seconds, rate_hz=8_000):
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    return (0.5 * np.sin(2 * np.pi * pitch_hz * times)).astype(np.float32)


class PitchConfig(TaggerConfig):
    kind: Literal["pitch"] = "pitch"


class PitchTagger(TaggerNetwork):
    config_type = PitchConfig
    rate_hz = 8_000
    normalises_level = True
    embedding_width = len(CLASSES)

    def __init__(self, config, classes):
        super().__init__(config, classes)
        self.front_end = torch.nn.Identity()
        self._step = round(STEP_S * self.rate_hz)
        hertz = torch.fft.rfftfreq(self._step, 1 / self.rate_hz)
        self._bands = ((hertz[:, None] - torch.tensor(list(CLASSES))).abs() < BAND_HZ / 2).float()
        self.register_buffer("class_scores", torch.zeros(len(CLASSES), classes))
        for band, (name, score) in enumerate(CLASSES.values()):
            self.class_scores[band, audioset().ids.index(audioset().find(name).mid)] = score

    def pad(self, wave):
        return np.pad(wave, (0, math.ceil(len(wave) / self._step) * self._step - len(wave)))

    def analyse(self, features):
        power = torch.fft.rfft(features.unflatten(1, (-1, self._step))).abs().square() @ self._bands
        by_step = power / power.amax(2, keepdim=True).clamp(min=1)
        whole = power.sum(1, keepdim=True)
        embedding = torch.cat([whole / whole.amax(2, keepdim=True).clamp(min=1), by_step], dim=1)
        return NetworkOutput((embedding @ self.class_scores).logit(eps=1e-4), embedding)


NETWORKS["pitch"] = PitchTagger


def save_fake_model(folder):
    """It borrows the built-in decoder."""
    model = Model(ModelConfig(tagger=PitchConfig(), decoder=None), audioset(), builtin_writer())
    save_model(model, folder, card="# Tells sounds by their pitch")
    return folder


@cache
def _scratch():
    """It is deleted when the tests end."""
    return tempfile.TemporaryDirectory()


@cache
def fake_model_folder(name="pitch"):
    return save_fake_model(Path(_scratch().name, name))


def fake_captioner(name="pitch"):
    return Captioner(fake_model_folder(name), device="cpu")
