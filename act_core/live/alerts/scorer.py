"""Score a short window of live sound for every alert sound."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import MonoAudio
from act_core.captioner import Captioner
from act_core.live.alerts.head import AlertHead
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.kinds import KINDS
from act_core.model_store.catalogue import BUILTIN
from act_core.ontology import Ontology
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.tagging.taught.head import TaughtHead
from act_core.timeline import STEP_S

WINDOW_S = 4 * STEP_S
SILENCE_DB = -55  # live sound that peaks below this is a quiet room
TAGGER_WEIGHT = 0.35  # the taggers and the head make different mistakes, so their logits are blended


class ScoredWindow(NamedTuple):
    end_s: float
    scores: ClassScores
    alert_logits: Mapping[AlertKey, float]  # empty for silence


class AlertScorer:
    """Blends the group's fused scores with heads that read its first tagger's embedding."""

    def __init__(self, taggers: TaggerGroup, ontology: Ontology, head: AlertHead) -> None:
        self.taggers = taggers
        self.ontology = ontology
        self.head = head
        self.taught_heads: Mapping[AlertKey, TaughtHead] = {}

    @classmethod
    def for_captioner(cls, captioner: Captioner) -> Self:
        """Use the captioner's own taggers if the first has the built-in encoder, which the heads need.

        Any other model still writes the captions, and the built-in model scores the alerts.
        """
        pipeline = captioner.pipeline
        if captioner.name != BUILTIN:
            builtin = Captioner(BUILTIN, device=captioner.placement.device).pipeline
            if builtin.taggers.encoder_hash != pipeline.taggers.encoder_hash:
                pipeline = builtin
        head = AlertHead.load(pipeline.model.tagger.embedding_width)
        return cls(pipeline.taggers, pipeline.ontology, head)

    @torch.inference_mode()
    def score(self, ring: RingBuffer, end_s: float) -> ScoredWindow:
        """Score the `WINDOW_S` that end at `end_s`."""
        audio = ring.audio(end_s - WINDOW_S, end_s, self.taggers.rates_hz)
        [tags] = self.taggers.tag([mute_if_quiet(audio)])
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
        return ScoredWindow(end_s, tags.scores, logits)


def peak_db(audio: MonoAudio) -> float:
    """The peak at the first tagger's rate."""
    first_wave = next(iter(audio.waves.values()))
    return level.peak_db(first_wave)


def mute_if_quiet(audio: MonoAudio) -> MonoAudio:
    """Taggers amplify what they are given, and would find sounds in a quiet room's noise."""
    if peak_db(audio) >= SILENCE_DB:
        return audio
    return MonoAudio({rate_hz: 0 * wave for rate_hz, wave in audio.waves.items()})
