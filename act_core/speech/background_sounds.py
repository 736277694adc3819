"""Caption the sounds between and behind spoken lines, which "a man speaks" would hide."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from act_core import class_ids as ids
from act_core.audio import level
from act_core.audio.mono import MonoAudio
from act_core.audio.windows import WINDOW_S
from act_core.captioning.analysis import merge_equal_captions
from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.pauses import FAINT_DB, silenced, step_levels_db
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import Ontology
from act_core.options import Options
from act_core.speech.classes import speech_classes
from act_core.speech.masked_sounds import MaskedSoundFinder
from act_core.tagging.alert_head import WINDOW_S as MASKED_WINDOW_S
from act_core.tagging.fusion import TaggerGroup
from act_core.timeline import Segment, Speech, tells_of_speech

SHORTEST_PAUSE_S = 0.4
MARGIN_S = 0.1
PAUSE_SCORE = 0.4  # what a sound must score in a pause; behind speech it must be sure

ReadAudio = Callable[[float, float], MonoAudio]  # from a start and an end time


class _Stretch(NamedTuple):
    start: float
    end: float
    is_spoken: bool


class BackgroundCaptioner:
    def __init__(self, taggers: TaggerGroup, generator: CaptionGenerator, ontology: Ontology) -> None:
        self._taggers = taggers
        self._generator = generator
        self._masked = MaskedSoundFinder(taggers)
        self._speech_classes = [*speech_classes(ontology), ids.BREATHING]

    def divide(
        self, segments: Sequence[Segment], speech: Sequence[Speech], read: ReadAudio, options: Options
    ) -> list[Segment]:
        """The segments, with those about speech divided wherever another sound can be named."""
        divided: list[Segment] = []
        for segment in segments:
            lines = [line for line in speech if line.start < segment.end and line.end > segment.start]
            if lines and tells_of_speech(segment.caption):
                divided += self._parts(segment, lines, read, options)
            else:
                divided.append(segment)
        return merge_equal_captions(divided)

    def _parts(
        self, segment: Segment, lines: Sequence[Speech], read: ReadAudio, options: Options
    ) -> Iterator[Segment]:
        stretches = list(_stretches(segment, lines))
        # A pause before the first words is judged against them.
        start, end, _ = next((one for one in stretches if one.is_spoken), stretches[0])
        voice_db: float = step_levels_db(read(start, end)).max(initial=level.SILENCE_DB)
        for start, end, is_spoken in stretches:
            audio = read(start, end)
            levels_db = step_levels_db(audio)
            if is_spoken:
                voice_db = levels_db.max(initial=level.SILENCE_DB)
            is_faint = levels_db < voice_db - FAINT_DB
            span = None
            if not is_faint.all():
                # Or the last syllable's tail would let the room be heard at full level.
                span = self._tag_without_speech(audio if is_spoken else silenced(audio, is_faint))
            if span and _is_worth_naming(span, behind_speech=is_spoken):
                yield Segment(start, end, self._generator.best_caption(span, options), span.confidence)
            elif is_spoken and (masked := list(self._masked.find(audio))):
                sound = max(masked, key=lambda sound: sound.confidence)
                onset, offset = start + sound.start, min(end, start + sound.start + MASKED_WINDOW_S)
                parts = (
                    replace(segment, start=start, end=onset),
                    Segment(
                        onset, offset, self._generator.best_caption(sound.span, options), sound.confidence
                    ),
                    replace(segment, start=offset, end=end),
                )
                yield from (part for part in parts if part.start < part.end)
            else:
                yield replace(segment, start=start, end=end)

    def _tag_without_speech(self, audio: MonoAudio) -> TaggedSpan:
        [tags] = self._taggers.tag([audio])
        return replace(TaggedSpan.of(tags), scores=tags.scores.without(self._speech_classes))


def _is_worth_naming(span: TaggedSpan, *, behind_speech: bool) -> bool:
    return not span.uncertain if behind_speech else span.scores.max() >= PAUSE_SCORE


def _stretches(segment: Segment, lines: Sequence[Speech]) -> Iterator[_Stretch]:
    """The segment as speech and pauses in turn, none longer than a window."""
    pause_starts = [segment.start, *(line.end + MARGIN_S for line in lines)]
    pause_ends = [*(line.start - MARGIN_S for line in lines), segment.end]
    speech_start = segment.start
    for start, end in zip(pause_starts, pause_ends, strict=True):
        if end - start >= SHORTEST_PAUSE_S:
            yield from _in_windows(_Stretch(speech_start, start, is_spoken=True))
            yield from _in_windows(_Stretch(start, end, is_spoken=False))
            speech_start = end
    yield from _in_windows(_Stretch(speech_start, segment.end, is_spoken=True))


def _in_windows(stretch: _Stretch) -> Iterator[_Stretch]:
    count = max(0, math.ceil((stretch.end - stretch.start) / WINDOW_S))
    for start, end in pairwise(np.linspace(stretch.start, stretch.end, count + 1).tolist()):
        yield _Stretch(start, end, stretch.is_spoken)
