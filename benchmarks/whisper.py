"""Whisper's runtimes and precisions: python -m benchmarks.whisper CORPUS.

It compares `transformers` if that is installed.
"""

from difflib import SequenceMatcher
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_core.audio.stream import Samples
from act_core.model_store.whispers import find_whisper
from act_core.options import Options
from act_core.runtime.threads import core_count
from act_core.speech import RATE_HZ
from act_core.speech.whisper import Whisper
from act_training.data.check import read_wave
from act_training.data.corpus import Clip, read_clips
from benchmarks.reporting import report, run_parts, seconds

SIZES = ("whisper-tiny", "whisper-base")
UNSPOKEN = ("emotify", "esc50", "fsdkaggle-instruments")


def english(corpus: Path) -> list[Clip]:
    clips = read_clips(corpus, "dev")
    return [
        clip for clip in clips if clip.source == "commonvoice" and clip.source_label in ("male", "female")
    ]


def measure_runtimes(corpus: Path) -> None:
    """One full window, greedily."""
    wave = np.concatenate([read_wave(clip.path, RATE_HZ, seconds=10) for clip in english(corpus)])[
        : 28 * RATE_HZ
    ]
    for size in SIZES:
        for precision in ("int8", "float32"):
            whisper = Whisper(find_whisper(size), threads=core_count(), precision=precision)
            work = partial(whisper.words, wave, [], language="en", translate=False, hurried=True)
            print(
                f"{size}, CTranslate2 in {precision}: {seconds(work):.2f} "
                f"s, with word times, for {len(work())} words"
            )
        if find_spec("transformers"):
            _measure_transformers(size, wave)


def _measure_transformers(size: str, wave: Samples) -> None:
    from transformers import pipeline

    work = partial(
        pipeline("automatic-speech-recognition", f"openai/{size}", device="cpu"),
        wave,
        generate_kwargs={"language": "en", "num_beams": 1},
    )
    print(f"{size}, transformers in float32: {seconds(work):.2f} s, for {len(str(work()).split()) - 1} words")


def measure_words(corpus: Path) -> None:
    """The corpus has no transcripts, so float32's words stand for the truth."""
    clips = english(corpus)
    exact, reduced = (_words(clips, precision) for precision in ("float32", "auto"))
    report("Clips of speech that get words", map(bool, reduced))
    report(
        "Words on which int8 agrees with float32",
        (SequenceMatcher(None, a, b).ratio() for a, b in zip(exact, reduced, strict=True)),
    )
    others = [clip for clip in read_clips(corpus, "dev") if clip.source in UNSPOKEN]
    found = dict(zip(others, _words(others, "auto"), strict=True))
    report("Clips of music and other sounds that get words", map(bool, found.values()))
    print(*(f"  {clip.source_label}: {' '.join(words)}" for clip, words in found.items() if words), sep="\n")


def _words(clips: list[Clip], precision: str) -> list[list[str]]:
    options = Options(speech=True, speech_model=SIZES[-1])
    results = Captioner("builtin", precision=precision).caption_each(
        (str(clip.path) for clip in clips), options
    )
    texts = (" ".join(line.text for line in one.speech) for one in results if isinstance(one, Timeline))
    return [[word.strip('.,?!"') for word in text.lower().split()] for text in texts]


if __name__ == "__main__":
    run_parts(__doc__, {"runtimes": measure_runtimes, "words": measure_words})
