"""One window of a voice to timed words. CTranslate2 runs the network, and `words` encodes it once."""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import merge_punctuations

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.errors import ModelError
from act_core.speech import RATE_HZ
from act_core.speech.voice import Span

WINDOW_S = 30
HURRIED_WINDOW_S = 14  # less than Whisper learnt from, which it bears, and a third of the work
FRAMES_PER_S = 100
TOKENS_PER_S = 35  # enough for the scripts that Whisper spells out; it ends a search that runs in circles
MOST_TOKENS, LEAST_DIVIDED_S = 224, 4
BRIEF_S = 3
LOYALTY = 20  # a few words are poor evidence, so the last language heard is this much likelier
# The more that it doubts there being speech, the surer it must be of the words: (doubt, log-probability).
DOUBTS = ((0.1, -1.5), (0.3, -1.0), (0.6, -0.3))
MOST_COMPRESSION = 2.4  # Whisper's own test of a search that ran in circles
_OPENING, _CLOSING = "\"'“¿¡([{-", "\"'.。,\uff0c!\uff01?\uff1f:\uff1a”)]}、"


class Word(NamedTuple):
    start: float
    end: float
    text: str  # with the space before it, in a script that has spaces
    language: str


class Whisper:
    def __init__(
        self, folder: Path, device: str = "cpu", *, threads: int = 0, precision: str = "auto"
    ) -> None:
        self.notices: list[str] = []
        if not (folder / "tokenizer.json").is_file():  # or the runtime would fetch one
            raise ModelError(f"{folder}: damaged speech model: it has no tokenizer.json")
        if device == "cuda":
            try:
                self._load(folder, "cuda", "float32" if precision == "float32" else "float16", threads)
                self._encode(np.zeros(RATE_HZ, np.float32), WINDOW_S)  # its CUDA libraries load on first use
                return
            except (RuntimeError, ValueError) as error:
                self.notices.append(f"Whisper runs on the CPU, since it could not use the GPU ({error})")
        try:
            self._load(folder, "cpu", "float32" if precision == "float32" else "int8", threads)
        except Exception as error:  # the tokeniser's reader raises nothing narrower
            raise ModelError(
                f"{folder}: damaged speech model ({error}); remove it, and fetch it again"
            ) from error

    def _load(self, folder: Path, device: str, precision: str, threads: int) -> None:
        self._runtime = WhisperModel(str(folder), device, compute_type=precision, cpu_threads=threads)

    def words(
        self,
        wave: Samples,
        voice: Sequence[Span],
        *,
        language: str | None,
        translate: bool,
        expected: str | None = None,
        hurried: bool = False,
    ) -> list[Word]:
        """Of up to 30 s. With no `language` it is detected, and `expected` is the likeliest."""
        seconds, network = len(wave) / RATE_HZ, self._runtime.model
        heard = self._encode(
            wave, min(WINDOW_S, max(HURRIED_WINDOW_S, round(seconds) + 4)) if hurried else WINDOW_S
        )
        if not network.is_multilingual:
            language = "en"
        elif language is None:
            odds = {token[2:-2]: chance for token, chance in network.detect_language(heard)[0]}
            language = max(odds, key=lambda code: odds[code] * (LOYALTY if code == expected else 1))
        task = "translate" if translate else "transcribe"
        tokenizer = Tokenizer(self._runtime.hf_tokenizer, network.is_multilingual, task, language)
        if not (tokens := self._search(heard, tokenizer, seconds, beams=1 if hurried else 3)):
            return []
        if len(tokens) >= MOST_TOKENS and seconds > LEAST_DIVIDED_S:  # it ran out of room before the end
            again = partial(self.words, language=language, translate=translate, hurried=hurried)
            at_s = _middle_pause(voice, seconds)
            first, second = np.split(wave, [round(at_s * RATE_HZ)])
            later = again(second, [Span(span.start - at_s, span.end - at_s) for span in voice])
            return [
                *again(first, voice),
                *(w._replace(start=w.start + at_s, end=w.end + at_s) for w in later),
            ]
        [aligned] = self._runtime.find_alignment(
            tokenizer, [tokens], heard, max(2, round(seconds * FRAMES_PER_S))
        )
        merge_punctuations(aligned, _OPENING, _CLOSING)
        return [
            Word(*_within(Span(float(one["start"]), float(one["end"])), voice), one["word"], language)
            for one in aligned
            if one["word"].strip()
        ]

    def odds(self, wave: Samples, languages: Collection[str]) -> Callable[[str], float]:
        """The log-probability that a brief wave begins with a text. It is encoded when first asked."""
        network, heard = self._runtime.model, cache(lambda: self._encode(wave, HURRIED_WINDOW_S))
        frames = max(2, len(wave) * FRAMES_PER_S // RATE_HZ)

        def odds_in(language: str, text: str) -> float:
            tokenizer = Tokenizer(self._runtime.hf_tokenizer, network.is_multilingual, "transcribe", language)
            tokens = tokenizer.encode(f" {text[:1].upper()}{text[1:]}")[:MOST_TOKENS]
            [aligned] = network.align(heard(), tokenizer.sot_sequence, [tokens], frames)
            return float(np.log(np.maximum(aligned.text_token_probs, 1e-30)).sum())

        return lambda text: max(odds_in(language, text) for language in languages)

    def _encode(self, wave: Samples, window_s: int) -> Any:
        padded = np.pad(level.normalise(wave), (0, max(0, window_s * RATE_HZ - len(wave))))
        return self._runtime.encode(self._runtime.feature_extractor(padded)[:, : window_s * FRAMES_PER_S])

    def _search(self, heard: Any, tokenizer: Tokenizer, seconds: float, *, beams: int) -> list[int]:
        """No tokens, if Whisper itself doubts that it heard speech."""
        for result in self._attempts(heard, tokenizer, seconds, beams):
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens)
            if any(result.no_speech_prob > doubt and result.scores[0] < least for doubt, least in DOUBTS):
                return []
            if not _runs_in_circles(text):
                break
            if seconds < BRIEF_S:  # it had nothing to go on
                return []
        return tokens if any(map(str.isalnum, text)) else []

    def _attempts(self, heard: Any, tokenizer: Tokenizer, seconds: float, beams: int) -> Iterator[Any]:
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        special = range(tokenizer.eot + 1, tokenizer.timestamp_begin)
        for forbidden_repeat in (0, 4):
            yield self._runtime.model.generate(
                heard,
                [prompt],
                beam_size=beams,
                # CTranslate2 writes at most half of this.
                max_length=2 * min(MOST_TOKENS, round(10 + TOKENS_PER_S * seconds)),
                no_repeat_ngram_size=forbidden_repeat,
                suppress_tokens=[*tokenizer.non_speech_tokens, *special],
                return_scores=True,
                return_no_speech_prob=True,
            )[0]


def _runs_in_circles(text: str) -> bool:
    stutters = re.search(r"([^\d\s])\1{7}", text)
    return bool(stutters) or len(text.encode()) / len(zlib.compress(text.encode())) > MOST_COMPRESSION


def _middle_pause(voice: Sequence[Span], seconds: float) -> float:
    pauses = ((a.end + b.start) / 2 for a, b in pairwise(voice))
    central = (at_s for at_s in pauses if seconds / 5 < at_s < 4 * seconds / 5)
    return min(central, key=lambda at_s: abs(at_s - seconds / 2), default=seconds / 2)


def _within(word: Span, voice: Sequence[Span]) -> Span:
    """The alignment gives each pause to a word beside it.

    A word keeps the stretch of voice that holds most of it.
    """
    parts = [Span(max(word.start, span.start), min(word.end, span.end)) for span in voice]
    longest = max(parts, key=lambda part: part.end - part.start, default=word)
    return longest if longest.start < longest.end else word
