"""Transcribe passages so that every clear voice gets its words, or is marked as unclear."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from act_core.options import Options
from act_core.speech import RATE_HZ
from act_core.speech.languages import split_by_language
from act_core.speech.lines import UNCLEAR
from act_core.speech.passages import MARGIN_S, Passage
from act_core.speech.voice import Clarity, Span, clarity_of
from act_core.speech.whisper import (
    LEAST_LOG_PROBABILITY,
    MOST_NO_SPEECH_PROBABILITY,
    Transcription,
    Whisper,
    Word,
)

# A voice that is not clear has to pass stricter tests than Whisper's own.
SPOKEN_NO_SPEECH_PROBABILITY = 0.3  # singing scores more
LEAST_CERTAINTY = -0.85  # the log-probability, less the probability of no speech

CALL_S = 1.5  # of voice
SURE_CALL_LOG_PROBABILITY = -0.7
CONTEXT_S = 10  # a call that is less sure is heard again, after the speech of so many seconds before it

SKIPPED_S = 1.0  # so much voice between two words means that Whisper skipped some
LONGEST_WORD_S = 1.2
SYLLABLE_S = 0.3
SHORTEST_WORD_S = 0.1  # a second attempt must have this much less to hear, or it would never end
MOST_CHARACTERS_PER_S = 30  # nobody speaks faster, so more is a search that loops


class Transcriber:
    def __init__(self, whisper: Whisper, options: Options, language: str | None = None) -> None:
        """`language` is the one to expect, until another is heard."""
        self._whisper = whisper
        self._translate = options.translate
        self._terms = options.terms
        self._chosen_language = options.language if whisper.is_multilingual else "en"
        self._language = language
        self._recent: list[Passage] = []

    def transcribe(self, passage: Passage) -> list[Word]:
        """Passages must come in order, though one may be a longer version of the last."""
        before = Span(passage.start_s - CONTEXT_S, passage.start_s + MARGIN_S)
        self._recent = [recent for recent in self._recent if recent.span.overlap(before) == recent.span]
        words = self._hear(passage)
        if spoken := [word for word in words if word.text != UNCLEAR]:
            self._language = spoken[-1].language
            self._recent.append(passage)
        return words

    def text_scorer(self, passage: Passage) -> Callable[[str], float]:
        """One word says little of its language, so unless one was chosen, English is tried too."""
        languages = {self._chosen_language} if self._chosen_language else {self._language or "en", "en"}
        return self._whisper.text_scorer(passage.wave, languages)

    def _hear(self, passage: Passage) -> list[Word]:
        if self._chosen_language:
            parts = [(passage, self._chosen_language)]
        else:
            parts = split_by_language(passage, self._whisper, self._language)
        return [word for part, language in parts for word in self._words(part, language)]

    def _words(self, passage: Passage, language: str) -> list[Word]:
        clarity = clarity_of(passage.wave)
        is_clear = clarity is Clarity.CLEAR
        terms = self._terms if is_clear else None  # or Whisper would hear them in any noise
        result = self._whisper.transcribe(passage.wave, language, translate=self._translate, terms=terms)
        # Long pauses raise Whisper's probability of no speech, whatever is said between them.
        is_mostly_pauses = passage.voiced_s < passage.voice_span.duration / 2
        may_be_speech = (
            is_clear or is_mostly_pauses or result.no_speech_probability <= SPOKEN_NO_SPEECH_PROBABILITY
        )
        if may_be_speech and result.is_repetitive and passage.pauses:
            # Only hearing the parts separately tells a real repeat from a search that loops.
            return self._words_by_halves(passage, language)

        if is_clear:
            believed = self._believe_clear_voice(result, passage, language)
        else:
            believed = self._believe_other_voice(result, passage, language, clarity)
        if believed is None:
            if may_be_speech and len(passage.utterances()) > 1:
                return self._words_by_halves(passage, language)
            return [Word(*passage.voice_span, UNCLEAR, language)] if is_clear else []

        words = [_placed(word, passage, is_last=word is believed.words[-1]) for word in believed.words]
        recovered = [word for skipped in _skipped(passage, words) for word in self._words(skipped, language)]
        if believed.is_repetitive:
            # Whisper can give one take the time of the next, which leaves a gap, and words with no duration.
            timed = [word for word in words if word.end > word.start]
            if len(timed) + len(recovered) >= len(words):
                words = timed
        return sorted(words + recovered, key=lambda word: word.start)

    def _believe_clear_voice(
        self, result: Transcription, passage: Passage, language: str
    ) -> Transcription | None:
        """The result, or a better one. None if Whisper itself doubts it."""
        if _loops(result, passage):
            result = self._whisper.transcribe(passage.wave, language, translate=self._translate, sample=True)
        elif passage.voiced_s < CALL_S and result.log_probability < SURE_CALL_LOG_PROBABILITY:
            result = self._in_context(passage, language) or result
        is_doubted = (
            result.no_speech_probability > MOST_NO_SPEECH_PROBABILITY
            and result.log_probability < LEAST_LOG_PROBABILITY
        )
        return None if is_doubted or _loops(result, passage) else result

    def _believe_other_voice(
        self, result: Transcription, passage: Passage, language: str, clarity: Clarity
    ) -> Transcription | None:
        """Whisper makes words of barks and music too, but in its full window it is seldom sure of them."""
        is_promising = result.no_speech_probability <= SPOKEN_NO_SPEECH_PROBABILITY or _is_sure(
            result, clarity
        )
        if self._whisper.is_live and is_promising:
            result = self._whisper.transcribe(passage.wave, language, translate=self._translate, careful=True)
        if self._recent and result.log_probability >= LEAST_LOG_PROBABILITY:
            clarity = Clarity.BRIEF  # just after speech, a doubtful voice is likely to be more of it
        return result if _is_sure(result, clarity) else None

    def _in_context(self, passage: Passage, language: str) -> Transcription | None:
        """A word on its own is easily misheard."""
        if not self._recent or language != self._language:
            return None
        wave = np.concatenate([part.wave for part in (*self._recent, passage)])
        context_s = (len(wave) - len(passage.wave)) / RATE_HZ
        result = self._whisper.transcribe(wave, language, translate=self._translate, terms=self._terms)
        words = [
            word._replace(start=max(0, word.start - context_s), end=word.end - context_s)
            for word in result.words
            if word.end > context_s + MARGIN_S and Span(word.start, word.end).middle > context_s
        ]
        return replace(result, words=words) if words and not result.is_repetitive else None

    def _words_by_halves(self, passage: Passage, language: str) -> list[Word]:
        return [word for half in passage.halves() for word in self._words(half, language)]


def _loops(result: Transcription, passage: Passage) -> bool:
    characters = sum(len(word.text) for word in result.words)
    return result.is_repetitive and characters > MOST_CHARACTERS_PER_S * passage.span.duration


def _is_sure(result: Transcription, clarity: Clarity) -> bool:
    if result.is_repetitive:
        return False
    if clarity is Clarity.BRIEF and result.no_speech_probability <= SPOKEN_NO_SPEECH_PROBABILITY:
        return True
    return result.log_probability - result.no_speech_probability >= LEAST_CERTAINTY


def _placed(word: Word, passage: Passage, *, is_last: bool) -> Word:
    """In the recording's time. Whisper stretches a word over any pause or skipped speech beside it."""
    span = Span(passage.start_s + word.start, passage.start_s + word.end)
    voiced = [part for voice in passage.voice if (part := span.overlap(voice)).duration > 0]
    possible = [part for part in voiced if part.duration <= LONGEST_WORD_S] or voiced or [span]
    if is_last:
        start, end = max(possible, key=lambda part: min(part.duration, SYLLABLE_S))  # the first, of equals
        return word._replace(start=start, end=min(end, start + LONGEST_WORD_S))
    start, end = max(possible, key=lambda part: part.duration)
    return word._replace(start=max(start, end - LONGEST_WORD_S), end=end)


def _skipped(passage: Passage, words: Sequence[Word]) -> Iterator[Passage]:
    """The stretches of voice that no word covers."""
    utterances = [utterance.voice_span for utterance in passage.utterances()]
    gap_starts = [passage.span.start, *(word.end for word in words)]
    gap_ends = [*(word.start for word in words), passage.span.end]
    for gap in map(Span, gap_starts, gap_ends):
        part = passage.within(gap)
        if part is None or part.voiced_s > passage.voiced_s - SHORTEST_WORD_S:
            continue
        holds_utterance = any(utterance.overlap(gap) == utterance for utterance in utterances)
        if holds_utterance or part.voiced_s >= SKIPPED_S:
            yield part
