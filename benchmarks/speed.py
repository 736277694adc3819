"""Seconds of audio captioned each second, in clips of 10 s: python -m benchmarks.speed CORPUS."""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path

import torch

from act_core import Captioner
from act_core.audio.windows import WINDOW_S
from act_core.evidence import Passage
from act_core.options import Options
from act_training.data.check import read_wave


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    paths = sorted((arguments.corpus / "audiocaps-dev").rglob("*.opus"))
    engine = captioner.engine
    waves = [read_wave(path, engine.model.tagger.rate_hz, seconds=WINDOW_S) for path in paths]
    heard_s = sum(map(len, waves)) / engine.model.tagger.rate_hz
    works: dict[str, Callable[[], object]] = {
        "The tagger": lambda: engine.hear(waves),
        "With the decoder": lambda: engine.describe(list(map(Passage.of, engine.hear(waves))), Options()),
        "From Opus files, one at a time": lambda: [captioner.caption(path) for path in paths],
    }
    captioner.caption(paths[0])
    for name, work in works.items():
        speed = heard_s / min(timeit.repeat(work, number=1, repeat=2))
        print(f"{name}: {speed:.0f} times real time, on {torch.get_num_threads()} threads")


if __name__ == "__main__":
    main()
