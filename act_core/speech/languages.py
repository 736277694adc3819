"""Divide a passage where its language changes."""

from collections.abc import Iterable, Mapping
from itertools import groupby, pairwise

from act_core.speech.passages import UTTERANCE_PAUSE_S, Passage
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
        whisper.language_probabilities(utterance.wave) if utterance.voiced_s >= SHORTEST_S else {}
        for utterance in utterances
    ]
    sure = [
        _likeliest(score, score)
        for utterance, score in zip(utterances, scores, strict=True)
        if score and _is_sure(score, utterance)
    ]
    if not sure:
        together = whisper.language_probabilities(passage.wave)
        if previous and not _is_sure(together, passage):
            return [(passage, previous)]
        return [(passage, _likeliest(together, together))]

    language = previous or sure[0]
    candidates = [language, *sure]
    languages = []
    for score in scores:
        if score:
            language = _likeliest(candidates, score)
        languages.append(language)

    pauses = [pause for pause in passage.pauses if pause.duration >= UTTERANCE_PAUSE_S]
    changes = [pause for pause, (old, new) in zip(pauses, pairwise(languages), strict=True) if old != new]
    return list(zip(passage.split(changes), (code for code, _ in groupby(languages)), strict=True))


def _likeliest(languages: Iterable[str], probabilities: Mapping[str, float]) -> str:
    return max(languages, key=lambda code: probabilities.get(code, 0))


def _is_sure(probabilities: Mapping[str, float], passage: Passage) -> bool:
    needed = SURE_PROBABILITY if passage.voiced_s >= BRIEF_S else SURE_PROBABILITY_IF_BRIEF
    return max(probabilities.values()) >= needed
