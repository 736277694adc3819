"""Where a voice sounds, to a thirtieth of a second, by Silero's detector. Tags are too coarse to cut by."""

from typing import NamedTuple

import numpy as np
from faster_whisper.vad import get_vad_model

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.runtime.process import disable_telemetry
from act_core.speech import RATE_HZ

FRAME = 512
ONSET, SUSTAIN = 0.5, 0.3
SHORTEST_S = 0.15
CLEAR, CLEAR_S, UTTERANCE_GAP_S = 0.88, 0.12, 1.2


class Span(NamedTuple):
    start: float
    end: float


def find_voice(wave: Samples) -> list[Span]:
    if level.is_silent(wave):
        return []
    disable_telemetry()  # the detector imports ONNX Runtime on first use
    odds = get_vad_model()(np.pad(level.normalise(wave), (0, -len(wave) % FRAME))).ravel()
    voiced, frame_s = np.flatnonzero(odds >= SUSTAIN), FRAME / RATE_HZ
    runs = [
        run
        for run in np.split(voiced, np.flatnonzero(np.diff(voiced) > 1) + 1)
        if len(run) * frame_s >= SHORTEST_S and odds[run].max() >= ONSET
    ]
    spans = [
        Span(float(run[0] * frame_s), min(float((run[-1] + 1) * frame_s), len(wave) / RATE_HZ))
        for run in runs
    ]
    # Animals, coughs and crying pass for a doubtful voice, and Whisper then makes words of them.
    clear_s = np.flatnonzero(odds >= CLEAR) * frame_s
    utterances = [
        one
        for one in joined(spans, UTTERANCE_GAP_S)
        if ((one.start <= clear_s) & (clear_s < one.end)).sum() * frame_s >= CLEAR_S
    ]
    return [span for span in spans if any(one.start <= span.start < one.end for one in utterances)]


def joined(spans: list[Span], gap_s: float) -> list[Span]:
    """Spans in order, of which those less than `gap_s` apart have become one."""
    merged: list[Span] = []
    for span in spans:
        if merged and span.start - merged[-1].end < gap_s:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
