"""Where in time the decoder attended for each word, from its attention to the tokens of its memory."""

from collections.abc import Sequence

import numpy as np

from act_core.captioning.cues import tracks_of
from act_core.captioning.spans import TaggedSpan
from act_core.models.bridges import Cue
from act_core.models.spelling import is_mark
from act_core.tagging.scores import Floats
from act_core.timeline import FUNCTION_WORDS, STEP_S, WordAttention

UNTIMED_WEIGHT = 0.01  # of a category or an attribute, beside a tag


def through_cues(
    words: Sequence[str], by_token: Floats, span: TaggedSpan, cues: Sequence[Cue]
) -> list[WordAttention]:
    """`by_token` is [words, cues]. The attention to a tag is spread over the time that it is heard."""
    tracks = _peak_normalised(tracks_of([cue.name for cue in cues if cue.name in span.scores], span))
    untimed = UNTIMED_WEIGHT * by_token[:, len(tracks) :].sum(1, keepdims=True)
    return _of_content_words(
        words, by_token[:, : len(tracks)] @ tracks + untimed * tracks[0], span.steps.start
    )


def through_patches(words: Sequence[str], by_token: Floats, span: TaggedSpan) -> list[WordAttention]:
    """`by_token` is [words, the class token and the patches]."""
    assert span.patch_logits is not None
    first_patches = np.arange(1, by_token.shape[1], span.patch_logits.patches_per_step)
    by_step = np.add.reduceat(by_token, first_patches, axis=1)
    first_step = span.patch_logits_step
    return _of_content_words(words, by_step[:, : span.steps.stop - first_step], first_step)


def _of_content_words(words: Sequence[str], by_step: Floats, first_step: int) -> list[WordAttention]:
    return [
        WordAttention(word, first_step * STEP_S, weights.tobytes())
        for word, weights in zip(words, _peak_normalised(by_step).astype("<f2"), strict=True)
        if word not in FUNCTION_WORDS and not is_mark(word)
    ]


def _peak_normalised(rows: Floats) -> Floats:
    normalised: Floats = rows / np.maximum(rows.max(1, keepdims=True), 1e-9)
    return normalised
