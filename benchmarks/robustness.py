"""ESC-50's dev clips cut, degraded and set in sequence: python -m benchmarks.robustness CORPUS."""

import argparse
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import fftconvolve, resample_poly

from act_core import Captioner
from act_core.audio.stream import Samples
from act_core.ontology import audioset
from act_training.data.check import read_wave
from act_training.finetune.augmentation import loudest
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

RATE_HZ = 16_000
PAIR_COUNT = 150

# These share no code with the training's augmentation, so a model cannot pass by learning its quirks.
Degradation = Callable[[Samples, np.random.Generator], tuple[Samples, int]]


def _quieter(wave: Samples, _: np.random.Generator) -> tuple[Samples, int]:
    quiet = wave * 10 ** (-30 / 20)
    in_16_bits = np.round(quiet * 2**15) / 2**15
    return in_16_bits.astype(np.float32), RATE_HZ


def _mp3(wave: Samples, _: np.random.Generator) -> tuple[Samples, int]:
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=RATE_HZ, layout="mono", bit_rate=64_000)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(wave[None], format="fltp", layout="mono")
        frame.sample_rate = RATE_HZ
        container.mux([*stream.encode(frame), *stream.encode()])
    return soundfile.read(io.BytesIO(file.getvalue()), dtype="float32")[0], RATE_HZ


def _echo(wave: Samples, random: np.random.Generator) -> tuple[Samples, int]:
    """A room that falls 60 dB in 0.6 s, and is as strong as the direct sound."""
    length = int(0.6 * RATE_HZ)
    tail = random.standard_normal(length) * np.logspace(0, -3, length)
    impulse_response = np.append(1, tail / np.linalg.norm(tail))
    return fftconvolve(wave, impulse_response)[: len(wave)] / 2, RATE_HZ


def _noisy(wave: Samples, random: np.random.Generator) -> tuple[Samples, int]:
    noise = random.normal(0, wave.std() * 10 ** (-15 / 20), len(wave))
    return wave + noise.astype(np.float32), RATE_HZ


CONDITIONS: dict[str, Degradation] = {
    "as they are": lambda wave, _: (wave, RATE_HZ),
    "cut to the loudest second": lambda wave, _: (loudest(wave, RATE_HZ), RATE_HZ),
    "30 dB quieter": _quieter,
    "at 8 kHz": lambda wave, _: (resample_poly(wave, 1, 2), RATE_HZ // 2),
    "as 64 kbit/s MP3": _mp3,
    "with room echo": _echo,
    "with white noise 15 dB down": _noisy,
}


def measure_conditions(captioner: Captioner, esc50: Esc50, waves: Sequence[Samples]) -> None:
    for name, degrade in CONDITIONS.items():
        random = np.random.default_rng(0)
        degraded = (degrade(wave, random) for wave in waves)
        timelines = [
            captioner.caption(wave, rate_hz=rate_hz, top_tags=len(audioset()), max_words=1)
            for wave, rate_hz in degraded
        ]
        report(f"Top-1, {name}", esc50.top_1(timelines))


def measure_order(captioner: Captioner, esc50: Esc50, waves: Sequence[Samples]) -> None:
    def states_order(first: int, second: int) -> bool:
        caption = captioner.caption(np.concatenate([waves[first], waves[second]]), rate_hz=RATE_HZ).caption
        first_match = esc50.find(esc50.clips[first], caption)
        second_match = esc50.find(esc50.clips[second], caption)
        if not first_match or not second_match:
            return False
        between = caption[first_match.end() : second_match.start()]
        return bool(re.search(r"then|followed|before", between))

    categories = [clip.source_label for clip in esc50.clips]
    random_pairs = np.random.default_rng(0).permutation(len(waves)).reshape(-1, 2).tolist()
    pairs = [(one, other) for one, other in random_pairs if categories[one] != categories[other]][:PAIR_COUNT]
    both_ways = np.array([(states_order(one, other), states_order(other, one)) for one, other in pairs])
    report("Two in sequence: both named, in their order", both_ways.mean(1))
    report("  and again when they swap", both_ways.min(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    esc50 = Esc50(arguments.corpus)
    waves = [read_wave(clip.path, RATE_HZ, seconds=10) for clip in esc50.clips]
    measure_conditions(captioner, esc50, waves)
    measure_order(captioner, esc50, waves)


if __name__ == "__main__":
    main()
