"""Repeating a short sound for EfficientAT, against padding it: python -m benchmarks.padding CORPUS."""

import argparse
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_training.data.check import read_wave
from act_training.finetune.augmentation import loudest
from benchmarks.esc50 import Esc50

DURATIONS_S = (0.3, 1, 3)


def repeat(wave: Samples, length: int) -> Samples:
    return np.resize(wave, length)


def pad_with_zeros(wave: Samples, length: int) -> Samples:
    return np.pad(wave, (0, length - len(wave)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    esc50 = Esc50(parser.parse_args().corpus)
    tagger = Captioner("efficientat").pipeline.tagger
    waves = [read_wave(clip.path, tagger.rate_hz, seconds=WINDOW_S) for clip in esc50.clips]
    for duration_s in DURATIONS_S:
        excerpts = [loudest(wave, round(duration_s * tagger.rate_hz)) for wave in waves]
        for name, extend in (("repeated", repeat), ("zeros", pad_with_zeros)):
            windows = (extend(excerpt, WINDOW_S * tagger.rate_hz) for excerpt in excerpts)
            is_right = esc50.top_1_of_scores(tagger.tag([window])[0].scores for window in windows)
            print(f"{duration_s} s, {name}: top-1 {np.mean(is_right):.1%}", flush=True)


if __name__ == "__main__":
    main()
