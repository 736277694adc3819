"""The share of captioning's processor time that attributes and technical notes take."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import soxr

from act_core import Captioner
from act_core.attributes.accumulator import AttributeAccumulator
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.faults.finder import FaultFinder
from act_core.audio.loudness import LoudnessMeter, TruePeakMeter
from act_core.runtime.process import configure_process
from act_training.data.corpus import read_clips
from benchmarks.attributes.scenes import read
from benchmarks.reporting import run_parts

CLIPS = 40
METHODS: dict[str, list[tuple[object, str]]] = {
    "loudness and true peak": [(LoudnessMeter, "add"), (TruePeakMeter, "add")],
    "other attributes": [(AttributeAccumulator, "parts")],
    "technical notes": [(FaultFinder, "add"), (FaultFinder, "finish")],
}


def cost(corpus: Path) -> None:
    """On dev clips as 48 kHz stereo."""
    clips = read_clips(corpus, "dev")
    waves = [soxr.resample(read(clip.path), RATE_HZ, 48_000) for clip in clips[:: len(clips) // CLIPS]]
    captioner = Captioner()
    captioner.caption(waves[0], rate_hz=48_000)
    spent_ns = Counter[str]()

    def timed(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start_ns = time.thread_time_ns()
            result = method(*arguments)
            spent_ns[name] += time.thread_time_ns() - start_ns
            return result

        return run

    with ExitStack() as patches:
        for name, methods in METHODS.items():
            for owner, method in methods:
                patches.enter_context(patch.object(owner, method, timed(name, getattr(owner, method))))
        start_ns = time.process_time_ns()
        for wave in waves:
            captioner.caption(np.column_stack([wave, wave]), rate_hz=48_000)
        total_ns = time.process_time_ns() - start_ns
    audio_s = sum(map(len, waves)) / 48_000
    for name, time_ns in spent_ns.items():
        print(f"{name:25} {time_ns / total_ns:.1%}  ({time_ns / 1e6 / audio_s:.2f} ms for each second)")


if __name__ == "__main__":
    configure_process()
    run_parts(__doc__, {"cost": cost})
