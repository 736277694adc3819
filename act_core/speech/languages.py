"""Divide a passage where its language changes."""

from collections.abc import Mapping
from itertools import groupby

from act_core.speech.passages import Passage
from act_core.speech.voice import Span
from act_core.speech.whisper import Whisper

SHORTEST_S = 0.6  # of voice; less says nothing of its language
BRIEF_S = 2
# What a language must score to be believed. A few words are poor evidence.
SURE_PROBABILITY = 0.5
SURE_PROBABILITY_IF_BRIEF = 0.8


def split_by_language(passage: Passage, whisper: Whisper, previous: str | None) -> list[tuple[Passage, str]]:
    """Each utterance takes the likeliest of the languages that are sure here, or were spoken just before."""
    utterances = passage.utterances()
    scores = [
        whisper.language_probabilities(utterance.wave) if utterance.voiced_s >= SHORTEST_S else None
        for utterance in utterances
    ]
    candidates = {
        _likeliest(score)
        for utterance, score in zip(utterances, scores, strict=True)
        if score and _is_sure(score, utterance)
    }
    if not candidates:
        together = whisper.language_probabilities(passage.wave)
        keeps_language = previous and not _is_sure(together, passage)
        return [(passage, previous if previous and keeps_language else _likeliest(together))]

    if previous:
        candidates.add(previous)
    detected = [score and _likeliest({code: score.get(code, 0) for code in candidates}) for score in scores]
    language = previous or next(code for code in detected if code)
    labelled = []
    for utterance, code in zip(utterances, detected, strict=True):
        language = code or language
        labelled.append((utterance.span, language))

    parts = []
    for language, group in groupby(labelled, key=lambda pair: pair[1]):
        spans = [span for span, _ in group]
        if part := passage.within(Span(spans[0].start, spans[-1].end)):
            parts.append((part, language))
    return parts


def _likeliest(probabilities: Mapping[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _is_sure(probabilities: Mapping[str, float], passage: Passage) -> bool:
    needed = SURE_PROBABILITY if passage.voiced_s >= BRIEF_S else SURE_PROBABILITY_IF_BRIEF
    return max(probabilities.values()) >= needed
