"""Divide a passage where its language changes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise

from act_core.speech.passages import UTTERANCE_PAUSE_S, Passage
from act_core.speech.whisper import LEAST_LOG_PROBABILITY, Whisper

SHORTEST_S = 0.6  # of voice; less says nothing of its language
BRIEF_S = 2
# What a language must score to be considered. A few words are poor evidence.
LIKELY_PROBABILITY = 0.5
LIKELY_PROBABILITY_IF_BRIEF = 0.8
CERTAIN_PROBABILITY = 0.9

Probabilities = Mapping[str, float]  # by language


def split_by_language(passage: Passage, whisper: Whisper, previous: str | None) -> list[tuple[Passage, str]]:
    """Each utterance takes the likeliest of the expected language and any that is proved in this passage."""
    utterances = passage.utterances()
    scores = [_detect(utterance, whisper) for utterance in utterances]
    expected = previous
    if expected is None:
        together = whisper.language_probabilities(passage.wave)
        expected = _likeliest(together, together)
    elif not any(scores):
        together = whisper.language_probabilities(passage.wave)
        expected = _proved(passage, together, expected, whisper) or expected

    candidates = [expected]
    for utterance, score in zip(utterances, scores, strict=True):
        is_new = score and _likeliest(score, score) not in candidates
        if is_new and (proved := _proved(utterance, score, expected, whisper)):
            candidates.append(proved)

    language = expected
    languages = []
    for utterance, score in zip(utterances, scores, strict=True):
        if score:
            language = _best_fit(utterance, score, candidates, whisper)
        languages.append(language)

    pauses = [pause for pause in passage.pauses if pause.duration >= UTTERANCE_PAUSE_S]
    changes = [pause for pause, (old, new) in zip(pauses, pairwise(languages), strict=True) if old != new]
    return list(zip(passage.split(changes), (code for code, _ in groupby(languages)), strict=True))


def _detect(utterance: Passage, whisper: Whisper) -> Probabilities:
    """Whisper's full window is slower, and is used where its short one leaves a sentence in doubt."""
    if utterance.voiced_s < SHORTEST_S:
        return {}
    score = whisper.language_probabilities(utterance.wave, quick=True)
    if utterance.voiced_s >= BRIEF_S and max(score.values()) < LIKELY_PROBABILITY:
        careful = whisper.language_probabilities(utterance.wave)
        if _likeliest(careful, careful) == _likeliest(score, score):  # with an accent they tend to differ
            return careful
    return score


def _likeliest(languages: Iterable[str], probabilities: Probabilities) -> str:
    return max(languages, key=lambda code: probabilities.get(code, 0))


def _best_fit(passage: Passage, score: Probabilities, candidates: Sequence[str], whisper: Whisper) -> str:
    """If detection favours none of the candidates, the one that transcribes best."""
    likeliest = _likeliest(candidates, score)
    if len(candidates) == 1 or score.get(likeliest, 0) >= LIKELY_PROBABILITY:
        return likeliest
    return max(
        candidates, key=lambda code: whisper.transcribe(passage.wave, code, translate=False).log_probability
    )


def _proved(passage: Passage, score: Probabilities, expected: str, whisper: Whisper) -> str | None:
    """The detected language, if it is believed. An accent can pass for a language, but transcribes worse."""
    language = _likeliest(score, score)
    if language == expected:
        return language
    if score[language] < (LIKELY_PROBABILITY if passage.voiced_s >= BRIEF_S else LIKELY_PROBABILITY_IF_BRIEF):
        return None
    as_detected = whisper.transcribe(passage.wave, language, translate=False)
    if score[language] >= CERTAIN_PROBABILITY and as_detected.log_probability >= LEAST_LOG_PROBABILITY:
        return language
    as_expected = whisper.transcribe(passage.wave, expected, translate=False)
    return language if as_detected.log_probability > as_expected.log_probability else None
