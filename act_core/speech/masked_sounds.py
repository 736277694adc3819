"""Find doorbells, knocks and alarms under speech. Taggers miss them there; the alert head learnt not to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from act_core.audio.mono import MonoAudio
from act_core.captioning.spans import TaggedSpan
from act_core.tagging.alert_head import ENCODER_HASH, WINDOW_S, AlertHead
from act_core.tagging.alert_kinds import BIASES, LEARNED_KINDS
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S

HOP_S = 2 * STEP_S
SURE_LOGIT = 3.0  # above a live alert's, at which a bump of the microphone can be a knock

# In the order of the head's outputs. Only the sounds that raise an alert at once by default are looked for.
_CLASS_IDS = [kind.class_ids[0] for kind in LEARNED_KINDS.values()]
_BIASES = torch.tensor(
    [
        BIASES[name].quiet if kind.is_default and not kind.lasts_s else -torch.inf
        for name, kind in LEARNED_KINDS.items()
    ]
)


class MaskedSound(NamedTuple):
    start: float  # from the start of the audio
    span: TaggedSpan  # as if only this sound had been heard
    confidence: float


class MaskedSoundFinder:
    def __init__(self, taggers: TaggerGroup) -> None:
        self._tagger = taggers.taggers[0]  # the head reads only its embedding
        self._head: AlertHead | None = None

    def find(self, audio: MonoAudio) -> Iterator[MaskedSound]:
        """The windows that surely hold such a sound. There are none unless the encoder is the built-in."""
        if self._tagger.encoder_hash != ENCODER_HASH:
            return
        starts = np.arange(0, float(audio.duration_s) - HOP_S, HOP_S).tolist()
        windows = self._tagger.tag([audio.cut(at, at + WINDOW_S).at(self._tagger.rate_hz) for at in starts])
        for start, tags in zip(starts, windows, strict=True):
            if tags.embedding is None:
                continue
            self._head = self._head or AlertHead.load(len(tags.embedding))
            logits = self._head(torch.from_numpy(tags.embedding)[None])[0]
            logit, index = (logits + _BIASES).max(0)
            if logit >= SURE_LOGIT:
                confidence = float(logit.sigmoid())
                scores = ClassScores.of(tags.scores.class_ids, {_CLASS_IDS[index]: confidence})
                alone = replace(tags, scores=scores, track=np.tile(scores.vector, (len(tags.track), 1)))
                yield MaskedSound(start, replace(TaggedSpan.of(alone), categories=None), confidence)
