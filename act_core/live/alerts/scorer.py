"""Score a short window of live sound for every alert sound."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.captioner import Captioner
from act_core.live.alerts.head import ENCODER_HASH, AlertHead
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.kinds import KINDS
from act_core.model_store.catalogue import BUILTIN
from act_core.ontology import Ontology
from act_core.tagging.scores import ClassScores, Floats
from act_core.tagging.tagger import Tagger
from act_core.tagging.taught.head import TaughtHead
from act_core.timeline import STEP_S

WINDOW_S = 4 * STEP_S
SILENCE_DB = -55  # quieter sound is muted, or a tagger would amplify a room's noise into an event
TAGGER_WEIGHT = 0.35  # the tagger and the head make different mistakes, so their logits are blended


class ScoredWindow(NamedTuple):
    end_s: float
    scores: ClassScores
    alert_logits: Mapping[AlertKey, float]  # empty for silence
    embedding: Floats | None = None  # the built-in tagger's; None for silence


class AlertScorer:
    """Blends one tagger's scores with heads that read its embedding.

    It never uses fused scores: the thresholds were tuned on the built-in tagger, and a larger one is too
    slow to run at every step.
    """

    def __init__(self, tagger: Tagger, ontology: Ontology, head: AlertHead) -> None:
        self.tagger = tagger
        self.ontology = ontology
        self.head = head
        self.taught_heads: Mapping[AlertKey, TaughtHead] = {}

    @classmethod
    def for_captioner(cls, captioner: Captioner) -> Self:
        """Share the captioner's first tagger if it has the built-in encoder, or else load that model."""
        pipeline = captioner.pipeline
        if pipeline.tagger.encoder_hash != ENCODER_HASH:
            pipeline = Captioner(BUILTIN, device=captioner.placement.device).pipeline
        head = AlertHead.load(pipeline.model.tagger.embedding_width)
        return cls(pipeline.tagger, pipeline.ontology, head)

    @torch.inference_mode()
    def score(self, ring: RingBuffer, end_s: float) -> ScoredWindow:
        """Score the `WINDOW_S` that end at `end_s`."""
        wave = ring.wave(end_s - WINDOW_S, end_s, self.tagger.rate_hz)
        if level.peak_db(wave) < SILENCE_DB:
            wave = 0 * wave
        [tags] = self.tagger.tag([wave])
        if tags.embedding is None:
            return ScoredWindow(end_s, tags.scores, {})

        embedding = torch.from_numpy(tags.embedding)[None]
        tagger_scores = torch.tensor([tags.scores.max(kind.class_ids) for kind in KINDS.values()])
        blended = torch.lerp(self.head(embedding)[0], tagger_scores.logit(eps=1e-4), TAGGER_WEIGHT)
        logits = {
            AlertKey.builtin(name): logit + kind.bias
            for (name, kind), logit in zip(KINDS.items(), blended.tolist(), strict=True)
        }
        for key, head in self.taught_heads.items():
            logits[key] = float(head(embedding))
        return ScoredWindow(end_s, tags.scores, logits, tags.embedding)
