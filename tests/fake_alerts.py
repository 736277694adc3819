"""Alerts for the fake tagger, which the shipped alert head cannot read."""

import torch
from fake_tagger import CLASSES, DOG_HZ, KNOCK_HZ, RAIN_HZ, SIREN_HZ

from act_core.live.alerts import learner
from act_core.live.alerts.scorer import TAGGER_WEIGHT, AlertScorer
from act_core.tagging.alert_head import AlertHead
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS

PITCHES_HZ = {"siren": SIREN_HZ, "dog": DOG_HZ, "knock": KNOCK_HZ, "water": RAIN_HZ}


class PitchHead(AlertHead):
    """A kind's logit is 5 for a tone of its pitch, and -5 for anything else, whatever the kind's bias."""

    def __init__(self):
        super().__init__(len(CLASSES))

    def forward(self, embeddings):
        logits = torch.full((len(embeddings), len(LEARNED_KINDS)), -5.0)
        for kind, pitch_hz in PITCHES_HZ.items():
            logits[:, list(LEARNED_KINDS).index(kind)] += 10 * embeddings[:, list(CLASSES).index(pitch_hz)]
        return logits - torch.tensor([BIASES[kind].quiet for kind in LEARNED_KINDS]) / (1 - TAGGER_WEIGHT)


def fake_alert_scorer(captioner):
    return AlertScorer(captioner.pipeline.taggers, captioner.pipeline.ontology, PitchHead())


def use_fake_alerts(monkeypatch):
    """Every `Listener` then scores alerts with its own captioner, which must be a fake one."""
    monkeypatch.setattr(AlertScorer, "for_captioner", fake_alert_scorer)
    monkeypatch.setattr(learner, "fit_answer_head", lambda *_: None)
