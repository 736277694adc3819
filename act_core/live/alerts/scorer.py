"""Score the latest seconds of live sound for every alert sound."""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import torch

from act_core import class_ids as ids
from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import MonoAudio
from act_core.audio.stream import Samples
from act_core.captioner import Captioner
from act_core.live.alerts.keys import CO_ALARM, SMOKE_ALARM, AlertKey, Trigger
from act_core.live.alerts.patterns import HISTORY_S, AlarmPatterns, Match, find_patterns
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.templates import HEARD_S, Spectrum, Template
from act_core.ontology import ClassId, Ontology, audioset
from act_core.tagging.alert_head import ENCODER_HASH, WINDOW_S, AlertHead, AnswerHead
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS, MUSICAL_KINDS
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores, Floats
from act_core.tagging.taught.head import TaughtHead

SILENCE_DB = -55  # quieter sound is muted, or a tagger would amplify a room's noise into an event
TAGGER_WEIGHT = 0.25  # the taggers and the head make different mistakes, so their logits are blended
LEAST_SCORE = 1e-3  # a tagger misses much under music, so its doubt counts only this far
MUSIC_BIAS = (
    2.5  # times the score for music, which weakens the evidence for the sounds that it does not imitate
)
CLASS_BIAS = 1.0  # a class alerts at once from a score of 0.73, and from 0.38 if it lasts
# An alarm that is known by its pattern is none of these, which it resembles.
ALARM_LOOK_ALIKES = tuple(map(AlertKey.builtin, ("alarm-clock", "beep", "phone")))


class ScoredWindow(NamedTuple):
    end_s: float
    scores: ClassScores  # fused
    alert_logits: Mapping[AlertKey, float]  # evidence, which adds up over time; empty for silence
    embedding: Floats | None = None  # the built-in tagger's; None for silence
    margins: Mapping[AlertKey, float] = {}  # of patterns and templates: one match above zero is enough
    chirp: Match = Match()

    def logit(self, key: AlertKey) -> float:
        logit = self.alert_logits.get(key)
        if key.trigger is Trigger.CLASS:  # it has a logit only if the user's answers correct it
            return (logit or 0) + _logit(self.scores.max(kinds_of(key.name))) + CLASS_BIAS
        return -math.inf if logit is None else logit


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
        self.templates: Mapping[AlertKey, Template] = {}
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
        """The taggers hear the `WINDOW_S` that end at `end_s`. Patterns and templates reach further back."""
        audio = ring.audio(end_s - WINDOW_S, end_s, self.taggers.rates_hz)
        if level.peak_db(audio.at(self.tagger.rate_hz)) < SILENCE_DB:
            audio = MonoAudio({rate_hz: 0 * wave for rate_hz, wave in audio.waves.items()})
        [tags] = self.taggers.tag([audio])
        history = ring.wave(end_s - HISTORY_S, end_s, RATE_HZ)
        return self.judge(end_s, tags.scores, tags.embedding, find_patterns(history), self.match(history))

    def match(self, history: Samples) -> dict[AlertKey, float]:
        """The margin of each taught sound that has a template."""
        if not (templates := self.templates):
            return {}
        heard = Spectrum.of(history[-round(HEARD_S * RATE_HZ) :])
        return {key: template.margin(heard) for key, template in templates.items()}

    @torch.inference_mode()
    def judge(
        self,
        end_s: float,
        scores: ClassScores,
        embedding: Floats | None,
        patterns: AlarmPatterns,
        template_margins: Mapping[AlertKey, float],
    ) -> ScoredWindow:
        logits = {} if embedding is None else self._logits(scores, torch.from_numpy(embedding)[None])
        margins = {
            **template_margins,
            SMOKE_ALARM: patterns.smoke.margin_db,
            CO_ALARM: patterns.carbon_monoxide.margin_db,
        }
        if max(margins[SMOKE_ALARM], margins[CO_ALARM], patterns.short_pulses.margin_db) > 0:
            logits |= dict.fromkeys(ALARM_LOOK_ALIKES, -math.inf)
        if max(margins[CO_ALARM], patterns.short_pulses.margin_db) > 0:
            logits[SMOKE_ALARM] = -math.inf  # the head cannot tell the two apart; the patterns will
        if embedding is not None:
            for key, head in self.answer_heads.items():
                correction = head.correction(torch.from_numpy(embedding)[None], is_urgent=key.is_urgent)
                if key in logits or key.trigger is Trigger.CLASS:
                    logits[key] = logits.get(key, 0) + correction
                if key in template_margins:  # but no answer can silence a standard alarm's pattern
                    margins[key] += min(0, correction)
        return ScoredWindow(end_s, scores, logits, embedding, margins, patterns.chirp)

    def _logits(self, scores: ClassScores, embedding: torch.Tensor) -> dict[AlertKey, float]:
        logits = {key: float(head(embedding)) for key, head in self.taught_heads.items()}
        music_bias = MUSIC_BIAS * scores.max(kinds_of(ids.MUSIC))
        for (name, kind), logit in zip(LEARNED_KINDS.items(), self.head(embedding)[0].tolist(), strict=True):
            tagger_logit = _logit(scores.max(kinds_of(*kind.class_ids)))
            blended = logit + TAGGER_WEIGHT * (tagger_logit - logit)
            logits[AlertKey.builtin(name)] = blended + BIASES[name] + music_bias * (name not in MUSICAL_KINDS)
        return logits


@cache
def kinds_of(*class_ids: ClassId) -> tuple[ClassId, ...]:
    """The classes and those below them: an alert to a bird is raised by a crow."""
    return (*class_ids, *audioset().with_descendants(class_ids))


def _logit(score: float) -> float:
    score = float(np.clip(score, LEAST_SCORE, 1 - LEAST_SCORE))
    return math.log(score / (1 - score))
