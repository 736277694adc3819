"""Alerts to sounds.

Three times a second the built-in tagger takes a glance, whichever model writes captions.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.head import AlertHead
from act_core.live.alerts.kinds import KINDS, Sensitivity
from act_core.live.events import Line
from act_core.live.alerts.settings import TAUGHT, AlertSettings
from act_core.pipeline import Pipeline
from act_core.tagging.tagger import WindowTags
from act_core.tagging.taught.head import TaughtHead
from act_core.timeline import STEP_S

WINDOW_S = 4 * STEP_S
QUIET_ROOM_DB = -55  # a peak below this is "Silence"
TAGGER_SHARE = 0.35  # its own score errs on other sounds than the head does
OVER_S = 8  # a sound that has been gone this long is a new one when it comes again
REMIND_S = 60
# Logits are summed with a leak, so that a clear sound alerts at once, and a doubtful one if it lasts.
LEAK, ENOUGH = 0.75, 2.0
LENIENCE = {"low": -1.5, "normal": 0.0, "high": 1.5}


class Glance(NamedTuple):
    end_s: float
    hearing: WindowTags
    logits: Mapping[str, float]  # for each sound that can be watched for


class AlertScorer:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.head = pipeline, AlertHead.load(pipeline.model.tagger.embedding_width)
        self.taught: Mapping[str, TaughtHead] = {}  # by name
        self._classes = [kind.class_ids for kind in KINDS.values()]

    def glance(self, ring: RingBuffer, end_s: float) -> Glance:
        wave = ring.wave(end_s - WINDOW_S, end_s, self.pipeline.tagger.rate_hz)
        [hearing] = self.pipeline.tagger.tag([wave * (level.peak_db(wave) >= QUIET_ROOM_DB)])
        if hearing.embedding is None:
            return Glance(end_s, hearing, {})
        with torch.inference_mode():
            embedding = torch.from_numpy(hearing.embedding)[None]
            tagged = torch.tensor([hearing.scores.max(own) for own in self._classes]).logit(eps=1e-4)
            blend = self.head(embedding)[0].lerp(tagged, TAGGER_SHARE).tolist()
            logits = {key: own + kind.bias for (key, kind), own in zip(KINDS.items(), blend, strict=True)}
            logits |= {TAUGHT + name: float(head(embedding)) for name, head in self.taught.items()}
        return Glance(end_s, hearing, logits)


class Alerting:
    """Weighs one source's glances in turn."""

    def __init__(self) -> None:
        self._evidence = defaultdict[str, float](float)
        self._heard_s: dict[str, float] = {}
        self._told_s: dict[str, float] = {}

    def weigh(self, glance: Glance, watch: AlertSettings) -> Iterator[Line]:
        for key, sensitivity in watch.awake().items():
            if self._is_heard(key, glance.logits.get(key), sensitivity):
                now_s, gone_s = glance.end_s, glance.end_s - self._heard_s.get(key, -OVER_S)
                self._heard_s[key] = now_s
                if gone_s >= OVER_S or now_s - self._told_s[key] >= REMIND_S:
                    self._told_s[key] = now_s
                    name = KINDS[key].name if key in KINDS else key.removeprefix(TAUGHT)
                    yield Line("alert", name, now_s, now_s, alert=key)

    def _is_heard(self, key: str, logit: float | None, sensitivity: Sensitivity) -> bool:
        total = 0 if logit is None else LEAK * self._evidence[key] + logit + LENIENCE[sensitivity]
        self._evidence[key] = min(max(0, total), 2 * ENOUGH)
        return total >= ENOUGH
