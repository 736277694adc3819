"""The sounds between and behind spoken lines, which "a man speaks" would hide."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from act_core.audio import level
from act_core.audio.parts import Parts
from act_core.audio.windows import WINDOW_S
from act_core.captioning.engine import Engine
from act_core.captioning.evidence import SURE_SCORE, Passage
from act_core.options import Options
from act_core.speech.tagged import speech_classes
from act_core.timeline import Segment, Speech, tells_of_speech

SHORTEST_S = 0.4
MARGIN_S = 0.1
FAINT_DB = 20  # what is this far below the voice is its breath, or the room
BETWEEN_SCORE = 0.4


def retell(
    segments: Sequence[Segment], speech: Sequence[Speech], parts: Parts, engine: Engine, options: Options
) -> list[Segment]:
    """Segments about speech, divided where another sound can be named."""
    told: list[Segment] = []
    for segment in segments:
        lines = [line for line in speech if line.start < segment.end and line.end > segment.start]
        divisible = lines and tells_of_speech(segment.caption)
        for piece in _pieces(segment, lines, parts, engine, options) if divisible else [segment]:
            if told and told[-1].caption == piece.caption:
                told[-1] = replace(told[-1], end=piece.end)
            else:
                told.append(piece)
    return told


def _pieces(
    segment: Segment, lines: Sequence[Speech], parts: Parts, engine: Engine, options: Options
) -> Iterator[Segment]:
    voice_db = level.SILENCE_DB + FAINT_DB + 0.0
    for start, end, spoken in _stretches(segment, lines):
        wave, piece = parts.wave(start, end), replace(segment, start=start, end=end)
        voice_db = level.peak_db(wave) if spoken else voice_db
        if level.peak_db(wave) > voice_db - FAINT_DB:
            [hearing] = engine.hear([wave])
            scores = hearing.scores.copy()
            scores[speech_classes(engine.model.classes)] = 0
            passage = replace(Passage.of(hearing), scores=scores)
            if scores.max() >= (SURE_SCORE if spoken else BETWEEN_SCORE):
                caption = engine.describe([passage], options)[0][0].caption
                piece = Segment(start, end, caption, passage.confidence)
        yield piece


def _stretches(segment: Segment, lines: Sequence[Speech]) -> Iterator[tuple[float, float, bool]]:
    """Spoken and unspoken in turn, none longer than a window."""
    edges = [
        segment.start,
        *(t for line in lines for t in (line.start - MARGIN_S, line.end + MARGIN_S)),
        segment.end,
    ]
    gaps = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a >= SHORTEST_S]
    cuts = [segment.start, *(time for gap in gaps for time in gap), segment.end]
    for index, (start, end) in enumerate(pairwise(cuts)):
        times = np.linspace(start, end, 1 + max(0, math.ceil((end - start) / WINDOW_S))).tolist()
        yield from ((a, b, index % 2 == 0) for a, b in pairwise(times))
