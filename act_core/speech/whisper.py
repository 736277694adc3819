"""A Whisper model, run by faster-whisper."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.errors import ModelError
from act_core.runtime.cublas import load_cublas
from act_core.speech import RATE_HZ, WINDOW_S

FRAMES_PER_S = 100
# Windows shorter than Whisper was trained on are faster, and about as good for these uses.
LIVE_WINDOW_S = 14
LANGUAGE_WINDOW_S = 8
LIVE_PADDING_S = 4
LIVE_BEAM_S = 2  # up to this length there are few tokens, so a beam search costs little

BEAM_SIZE = 5
TEMPERATURES = (0.2, 0.4, 0.6, 0.8, 1.0)
MOST_TOKENS = 440
MOST_PROMPT_TOKENS = 224  # faster-whisper cuts a prompt here
TOKENS_PER_S = 70  # ample for scripts that Whisper spells byte by byte; it ends a search that loops
# Whisper doubts a stretch that fails both of these. They are its own thresholds.
MOST_NO_SPEECH_PROBABILITY = 0.6
LEAST_LOG_PROBABILITY = -1.0
MOST_COMPRESSION = 2.4  # Whisper's own test of a search that loops

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Word(NamedTuple):
    start: float
    end: float
    text: str  # with the space before it, in a script that has spaces
    language: str
    probability: float = 0
    speaker: str | None = None


@dataclass(frozen=True)
class Transcription:
    """What Whisper wrote, and how sure it was."""

    words: Sequence[Word] = ()
    log_probability: float = -np.inf  # the mean over its tokens
    no_speech_probability: float = 1
    is_repetitive: bool = False


class _Runtime(WhisperModel):  # type: ignore[misc]
    """faster-whisper, with a window that can be shortened. Detecting and transcribing share an encoding."""

    window_s = WINDOW_S
    _features: Any = None
    _encoded: Any = None

    def encode(self, features: Any) -> Any:
        features = features[..., : self.window_s * FRAMES_PER_S]
        if not np.array_equal(features, self._features):
            self._encoded = super().encode(features)
            self._features = features
        return self._encoded

    def features_of(self, wave: Samples) -> Any:
        """As `transcribe` makes them for its first window."""
        return pad_or_trim(self.feature_extractor(level.normalise(wave))[:, :-1])


def _retried_on_cpu(
    method: Callable[Concatenate["Whisper", Arguments], Result],
) -> Callable[Concatenate["Whisper", Arguments], Result]:
    @wraps(method)
    def retried(whisper: "Whisper", /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return method(whisper, *arguments, **keywords)
        except RuntimeError as error:  # CTranslate2's type for every error of CUDA and cuBLAS
            if whisper.device == "cpu":
                raise
            whisper._leave_gpu(str(error))
        return method(whisper, *arguments, **keywords)

    return retried


class Whisper:
    """For one thread at a time. A `live` one saves time with a shorter window and a greedy search."""

    def __init__(
        self,
        folder: Path,
        device: str = "cpu",
        *,
        threads: int = 0,
        precision: str = "auto",
        live: bool = False,
        warnings: list[str] | None = None,
    ) -> None:
        """If the GPU cannot be used, now or later, the CPU takes over and `warnings` gets the reason."""
        self.warnings = [] if warnings is None else warnings
        self.is_live = live
        self.device = "cuda" if device == "cuda" else "cpu"
        self._folder = folder
        self._threads = threads
        self._precision = precision
        self._runtimes: list[_Runtime] = []  # one that failed is kept, since freeing it calls the GPU again
        if not (folder / "tokenizer.json").is_file():  # or the runtime would fetch one
            raise ModelError(f"{folder}: damaged speech model: it has no tokenizer.json")
        if self.device == "cpu":
            self._load_on_cpu()
        elif problem := load_cublas() or self._try_gpu():
            self._leave_gpu(problem)

    def _try_gpu(self) -> str | None:
        try:
            self._load("float16")
            silence = self._runtime.features_of(np.zeros(RATE_HZ, np.float32))
            self._runtime.encode(silence)  # its CUDA libraries load on first use
        except Exception as error:  # if the fault is the model's, the CPU meets it too
            return str(error)
        return None

    def _leave_gpu(self, reason: str) -> None:
        self.device = "cpu"
        self._load_on_cpu()
        self.warnings.append(f"Whisper runs on the CPU, since it could not use the GPU ({reason})")

    def _load_on_cpu(self) -> None:
        try:
            self._load("int8")
        except Exception as error:  # the tokeniser's reader raises nothing narrower
            raise ModelError(
                f"{self._folder}: damaged speech model ({error}); remove it, and fetch it again"
            ) from error

    def _load(self, usual_precision: str) -> None:
        precision = "float32" if self._precision == "float32" else usual_precision
        runtime = _Runtime(str(self._folder), self.device, compute_type=precision, cpu_threads=self._threads)
        self._runtimes.append(runtime)

    @property
    def _runtime(self) -> _Runtime:
        return self._runtimes[-1]

    @property
    def is_multilingual(self) -> bool:
        return bool(self._runtime.model.is_multilingual)

    @_retried_on_cpu
    def language_probabilities(self, wave: Samples, *, quick: bool = False) -> dict[str, float]:
        """`quick` hears only the first seconds."""
        self._runtime.window_s = LANGUAGE_WINDOW_S if quick and not self.is_live else self._window_s(wave)
        _, _, probabilities = self._runtime.detect_language(features=self._runtime.features_of(wave))
        return dict(probabilities)

    @_retried_on_cpu
    def transcribe(
        self,
        wave: Samples,
        language: str,
        *,
        translate: bool,
        terms: str | None = None,
        careful: bool = False,
        sample: bool = False,
    ) -> Transcription:
        """Times are from the wave's start. `careful` takes no live shortcut, and `sample` escapes a loop.

        Whisper reads `terms` as the text before the wave, and so tends to spell them that way.
        """
        prompt = f"{terms}." if terms else None
        prompt_tokens = len(self._runtime.hf_tokenizer.encode(f" {prompt}").ids) if prompt else 0
        most_tokens = MOST_TOKENS - min(prompt_tokens, MOST_PROMPT_TOKENS)
        duration_s = len(wave) / RATE_HZ
        fits_window = duration_s <= WINDOW_S
        is_greedy = self.is_live and not careful and duration_s > LIVE_BEAM_S
        self._runtime.window_s = WINDOW_S if careful else self._window_s(wave)
        windows, _ = self._runtime.transcribe(
            level.normalise(wave),
            language=self._known_code(language),
            task="translate" if translate else "transcribe",
            beam_size=1 if is_greedy else BEAM_SIZE,
            # Its fallback to sampling would reword a sentence that really is repeated.
            temperature=TEMPERATURES if sample else 0,
            hotwords=prompt,
            condition_on_previous_text=False,
            no_speech_threshold=None,
            without_timestamps=fits_window,
            word_timestamps=True,
            max_new_tokens=min(most_tokens, round(TOKENS_PER_S * duration_s) + 20),
        )
        # It would go on to the silence after the last word, and invent words there.
        segments = list(islice(windows, 1) if fits_window else windows)
        pieces = (
            Word(float(word.start), float(word.end), word.word, language, float(word.probability))
            for segment in segments
            for word in segment.words
        )
        words = whole_words(pieces, is_english=translate)
        if not any(character.isalnum() for word in words for character in word.text):
            return Transcription()
        return Transcription(
            words,
            log_probability=fmean(segment.avg_logprob for segment in segments),
            no_speech_probability=fmean(segment.no_speech_prob for segment in segments),
            is_repetitive=any(segment.compression_ratio > MOST_COMPRESSION for segment in segments),
        )

    def text_scorer(self, wave: Samples, languages: Collection[str]) -> Callable[[str], float]:
        """Gives the log-probability that a brief wave begins with a text, in the likeliest of `languages`."""
        return lambda text: max(self._log_probability(wave, text, language) for language in languages)

    @_retried_on_cpu
    def _log_probability(self, wave: Samples, text: str, language: str) -> float:
        runtime = self._runtime
        runtime.window_s = self._window_s(wave)
        encoded = runtime.encode(runtime.features_of(wave))
        code = self._known_code(language)
        tokenizer = Tokenizer(runtime.hf_tokenizer, self.is_multilingual, "transcribe", code)
        tokens = tokenizer.encode(f" {text[:1].upper()}{text[1:]}")[:MOST_TOKENS]
        frames = max(2, len(wave) * FRAMES_PER_S // RATE_HZ)
        [aligned] = runtime.model.align(encoded, tokenizer.sot_sequence, [tokens], frames)
        return float(np.log(np.maximum(aligned.text_token_probs, 1e-30)).sum())

    def _window_s(self, wave: Samples) -> int:
        if not self.is_live:
            return WINDOW_S
        return min(WINDOW_S, max(LIVE_WINDOW_S, round(len(wave) / RATE_HZ) + LIVE_PADDING_S))

    def _known_code(self, language: str) -> str:
        """Models before large-v3 learnt Cantonese as Chinese."""
        lacks_cantonese = self._runtime.hf_tokenizer.token_to_id("<|yue|>") is None
        return "zh" if language == "yue" and lacks_cantonese else language


def whole_words(pieces: Iterable[Word], *, is_english: bool) -> list[Word]:
    """Join the pieces of a word.

    For a language without spaces faster-whisper gives every token as a word, even in a translation.
    """
    words: list[Word] = []
    for piece in pieces:
        if words and _continues(words[-1].text, piece.text, is_english=is_english):
            begun = words[-1]
            probability = min(begun.probability, piece.probability)
            words[-1] = begun._replace(end=piece.end, text=begun.text + piece.text, probability=probability)
        else:
            words.append(piece)
    return [word for word in words if word.text.strip()]


def _continues(word: str, piece: str, *, is_english: bool) -> bool:
    if piece[0].isspace():
        return False
    is_latin = word[-1].isascii() and piece[0].isascii()
    is_mark = unicodedata.category(piece[0]).startswith("M")
    return is_english or is_latin or is_mark
