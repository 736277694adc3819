"""Score the latest seconds of live sound for every alert sound."""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import torch

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import MonoAudio
from act_core.captioner import Captioner
from act_core.live.alerts.exact_sounds import ExactSound, match
from act_core.live.alerts.keys import CO_ALARM, SMOKE_ALARM, AlertKey, Trigger
from act_core.live.alerts.patterns import HISTORY_S, AlarmPatterns, Match, find_patterns
from act_core.live.alerts.recordings import RATE_HZ
from act_core.ontology import ClassId, Ontology, audioset
from act_core.tagging.alert_head import ENCODER_HASH, WINDOW_S, AlertHead, AnswerHead
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores, Floats
from act_core.tagging.taught.head import TaughtHead

SILENCE_DB = -55  # quieter sound is muted, or a tagger would amplify a room's noise into an event
TAGGER_WEIGHT = 0.25  # the taggers and the head make different mistakes, so their logits are blended
LEAST_SCORE = 1e-3  # a tagger misses much under music, so its doubt counts only this far
CLASS_BIAS = 1.0  # a class alerts at once from a score of 0.73, and from 0.38 if it lasts
# An alarm that is known by its pattern is none of these, which it resembles.
ALARM_LOOK_ALIKES = tuple(map(AlertKey.builtin, ("alarm-clock", "beep", "phone")))


class ScoredWindow(NamedTuple):
    end_s: float
    scores: ClassScores  # fused
    alert_logits: Mapping[AlertKey, float]  # evidence, which adds up over time; empty for silence
    embedding: Floats | None = None  # the built-in tagger's; None for silence
    margins: Mapping[AlertKey, float] = {}  # of patterns and exact sounds: one match above zero is enough
    chirp: Match = Match()
    corrections: Mapping[AlertKey, float] = {}  # to the logits, learned from the user's answers

    def logit(self, key: AlertKey) -> float:
        if key.trigger is Trigger.CLASS:
            return _logit(self.scores.max(kinds_of(key.name))) + CLASS_BIAS
        return self.alert_logits.get(key, -math.inf)


class AlertScorer:
    """Blends the taggers' fused scores with heads that read the first one's embedding.

    Any thread may replace the mappings of what was learned about this home.
    """

    def __init__(self, taggers: TaggerGroup, ontology: Ontology, head: AlertHead) -> None:
        self.taggers = taggers
        self.tagger = taggers.taggers[0]
        self.ontology = ontology
        self.head = head
        self.taught_heads: Mapping[AlertKey, TaughtHead] = {}
        self.exact_sounds: Mapping[AlertKey, ExactSound] = {}
        self.answer_heads: Mapping[AlertKey, AnswerHead] = {}

    @classmethod
    def for_captioner(cls, captioner: Captioner) -> Self:
        """Share the captioner's taggers if the first has the built-in encoder, or else load the default."""
        pipeline = captioner.pipeline
        if pipeline.tagger.encoder_hash != ENCODER_HASH:
            pipeline = Captioner(device=captioner.choice.device).pipeline
        head = AlertHead.load(pipeline.model.tagger.embedding_width)
        return cls(pipeline.taggers, pipeline.ontology, head)

    def knows(self, class_id: ClassId) -> bool:
        known = (set(tagger.class_ids) - tagger.unreliable_ids for tagger in self.taggers.taggers)
        return any(class_ids.intersection(kinds_of(class_id)) for class_ids in known)

    def score(self, ring: RingBuffer, end_s: float) -> ScoredWindow:
        """The taggers hear the `WINDOW_S` that end at `end_s`. What is matched reaches further back."""
        audio = ring.audio(end_s - WINDOW_S, end_s, self.taggers.rates_hz)
        if level.peak_db(audio.at(self.tagger.rate_hz)) < SILENCE_DB:
            audio = MonoAudio({rate_hz: 0 * wave for rate_hz, wave in audio.waves.items()})
        [tags] = self.taggers.tag([audio])
        history = ring.wave(end_s - HISTORY_S, end_s, RATE_HZ)
        exact_margins = match(self.exact_sounds, history)
        return self.judge(end_s, tags.scores, tags.embedding, find_patterns(history), exact_margins)

    @torch.inference_mode()
    def judge(
        self,
        end_s: float,
        scores: ClassScores,
        embedding: Floats | None,
        patterns: AlarmPatterns,
        exact_margins: Mapping[AlertKey, float],
    ) -> ScoredWindow:
        logits = {} if embedding is None else self._logits(scores, torch.from_numpy(embedding)[None])
        margins = {
            **exact_margins,
            SMOKE_ALARM: patterns.smoke.margin_db,
            CO_ALARM: patterns.carbon_monoxide.margin_db,
        }
        if max(margins[SMOKE_ALARM], margins[CO_ALARM], patterns.short_pulses.margin_db) > 0:
            logits |= dict.fromkeys(ALARM_LOOK_ALIKES, -math.inf)
        if max(margins[CO_ALARM], patterns.short_pulses.margin_db) > 0:
            logits[SMOKE_ALARM] = -math.inf  # the head cannot tell the two apart; the patterns will
        corrections = {
            key: head.correction(torch.from_numpy(embedding)[None], is_urgent=key.is_urgent)
            for key, head in self.answer_heads.items()
            if embedding is not None
        }
        return ScoredWindow(end_s, scores, logits, embedding, margins, patterns.chirp, corrections)

    def _logits(self, scores: ClassScores, embedding: torch.Tensor) -> dict[AlertKey, float]:
        logits = {key: float(head(embedding)) for key, head in self.taught_heads.items()}
        for (name, kind), logit in zip(LEARNED_KINDS.items(), self.head(embedding)[0].tolist(), strict=True):
            tagger_logit = _logit(scores.max(kinds_of(*kind.class_ids)))
            blended = logit + TAGGER_WEIGHT * (tagger_logit - logit)
            logits[AlertKey.builtin(name)] = blended + BIASES[name].quiet
        return logits


@cache
def kinds_of(*class_ids: ClassId) -> tuple[ClassId, ...]:
    """The classes and those below them: an alert to a bird is raised by a crow."""
    return (*class_ids, *audioset().with_descendants(class_ids))


def _logit(score: float) -> float:
    score = float(np.clip(score, LEAST_SCORE, 1 - LEAST_SCORE))
    return math.log(score / (1 - score))
