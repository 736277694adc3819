"""Words missed and invented, beside plain faster-whisper: python -m benchmarks.whisper CORPUS.

It needs eSpeak NG, and real voices in a folder called `speech` beside the corpus. The part on runtimes
compares `transformers` if that is installed.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel

from act_core import Captioner
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.live.events import Line
from act_core.live.speech_thread import load_transcriber
from act_core.live.transcriber import LiveTranscriber
from act_core.model_store.whispers import find_whisper
from act_core.options import Options
from act_core.runtime.threads import core_count
from act_core.speech import RATE_HZ
from act_core.speech.lines import UNCLEAR
from act_core.speech.whisper import Whisper
from benchmarks.reporting import run_parts, seconds
from benchmarks.speech_scenes import NUMBERS, read_speech, sounds_without_speech, speech_scenes

SIZES = ("whisper-tiny", "whisper-base")
LIVE_BLOCK = RATE_HZ // 10

Transcribe = Callable[[Samples], str]


def measure_missed(corpus: Path) -> None:
    for size in SIZES:
        ways = _ways(size)
        print(f"{size}: words missed or wrong, and in brackets words written beyond the right ones")
        print("scene", "words", *ways, sep=" | ")
        for name, scenes in speech_scenes(corpus, partial(_plain, size)).items():
            cells = []
            for transcribe in ways.values():
                missed = wrong = 0
                for wave, text in scenes:
                    spoken, written = _words(text), _words(transcribe(wave))
                    right = _common_length(spoken, written)
                    missed += len(spoken) - right
                    wrong += len(written) - right
                cells.append(f"{missed} ({wrong})")
            total = sum(len(_words(text)) for _, text in scenes)
            print(name, total, *cells, sep=" | ", flush=True)


def measure_invented(corpus: Path) -> None:
    for size in SIZES:
        ways = _ways(size) | {"plain with vad_filter": partial(_plain, size, vad_filter=True)}
        print(f"{size}: words written, and in brackets stretches marked as unclear")
        print("sound", "clips", *ways, sep=" | ")
        for name, waves in sounds_without_speech(corpus).items():
            texts = [" ".join(map(transcribe, waves)) for transcribe in ways.values()]
            cells = [f"{len(_words(text))} ({text.count(UNCLEAR.strip())})" for text in texts]
            print(name, len(waves), *cells, sep=" | ", flush=True)


def measure_runtimes(corpus: Path) -> None:
    """One full window, greedily."""
    wave = np.concatenate(read_speech(corpus))[: 28 * RATE_HZ]
    for size in SIZES:
        for precision in ("int8", "float32"):
            whisper = Whisper(find_whisper(size), threads=core_count(), precision=precision, live=True)
            transcribe = partial(whisper.transcribe, language="en", translate=False)
            print(f"{size}, CTranslate2 in {precision}, with word times: {_time(transcribe, wave):.2f} s")
        if find_spec("transformers"):
            from transformers import pipeline

            recogniser = pipeline("automatic-speech-recognition", f"openai/{size}", device="cpu")
            recognise = partial(recogniser, generate_kwargs={"language": "en", "num_beams": 1})
            print(f"{size}, transformers in float32: {_time(recognise, wave):.2f} s")


def _time(transcribe: Callable[[Samples], object], wave: Samples) -> float:
    """Each run starts a sample later, since the last window's encoding is kept."""
    waves = (wave[offset:] for offset in range(RATE_HZ))
    return seconds(lambda: transcribe(next(waves)))


def _ways(size: str) -> dict[str, Transcribe]:
    return {
        "plain": partial(_plain, size),
        "files": partial(_as_file, Captioner("builtin", device="cpu"), size),
        "live": partial(_live, size),
    }


@cache
def _plain_model(size: str) -> WhisperModel:
    return WhisperModel(str(find_whisper(size)), "cpu", compute_type="int8", cpu_threads=core_count())


def _plain(size: str, wave: Samples, language: str | None = None, *, vad_filter: bool = False) -> str:
    segments, _ = _plain_model(size).transcribe(wave, language, vad_filter=vad_filter)
    return " ".join(segment.text for segment in segments)


def _as_file(captioner: Captioner, size: str, wave: Samples) -> str:
    return " ".join(line.text for line in captioner.caption(wave, rate_hz=RATE_HZ, speech_model=size).speech)


def _live(size: str, wave: Samples) -> str:
    """By the audio's clock, so a slow computer gives the same result."""
    lines: list[Line] = []
    ring = RingBuffer(RATE_HZ, 1)
    no_alerts = WordAlerts(lambda: AlertSettings({}), lines.append)
    live = LiveTranscriber(load_transcriber(Options(speech_model=size), "cpu"), ring, no_alerts)
    for start in range(0, len(wave), LIVE_BLOCK):
        ring.write(wave[start : start + LIVE_BLOCK, None])
        live.step()
    live.step(last=True)
    return " ".join(line.text for line in lines if line.final)


def _words(text: str) -> list[str]:
    digits = {str(number): name for number, name in enumerate(NUMBERS, start=1)}
    plain = text.replace(UNCLEAR.strip(), " ").replace("'", "").lower()
    return [digits.get(word, word) for word in re.findall(r"\w+", plain)]


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """Of the longest common subsequence. `difflib` finds a shorter one where a sentence is repeated."""
    lengths = np.zeros((len(first) + 1, len(second) + 1), int)
    for row, one in enumerate(first):
        for column, other in enumerate(second):
            with_both = lengths[row, column] + (one == other)
            lengths[row + 1, column + 1] = max(with_both, lengths[row, column + 1], lengths[row + 1, column])
    return int(lengths[-1, -1])


if __name__ == "__main__":
    run_parts(__doc__, {"missed": measure_missed, "invented": measure_invented, "runtimes": measure_runtimes})
