"""A batch against the model alone: python -m benchmarks.batch CORPUS [--rows N] [--clips N]."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from act_core import Captioner, Library
from act_core.options import Options
from benchmarks.esc50 import Esc50
from benchmarks.library import fill
from benchmarks.reporting import report

ROUNDS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, default=100_000, help="that the library holds beforehand")
    parser.add_argument("--clips", type=int, default=400)
    arguments = parser.parse_args()
    clips = Esc50(arguments.corpus).clips[: arguments.clips]
    captioner = Captioner("builtin")
    alone_s = 0.0
    batch_s = 0.0
    peaks = []
    with tempfile.TemporaryDirectory() as home, Library(Path(home, "library.db")) as library:
        fill(library, arguments.rows)
        captioner.caption(clips[0].path)
        # The two alternate, so that a change in the machine's load affects both.
        for first in range(ROUNDS):
            paths = [clip.path for clip in clips[first::ROUNDS]]
            started = time.perf_counter()
            list(captioner.caption_each(map(str, paths), Options()))
            between = time.perf_counter()
            library.caption(captioner, library.add(*paths).ids)
            alone_s += between - started
            batch_s += time.perf_counter() - between
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        print(f"A batch takes {batch_s / alone_s:.2f} times as long as the model alone")
        print(f"Peak memory at the end is {peaks[-1] / peaks[0]:.2f} times that after the first round")
        categories = {library.ids_at(clip.path)[0]: clip.source_label for clip in clips}
        precisions = []
        for sound, category in categories.items():
            nearest = library.like(sound, 3)
            precisions.append(float(np.mean([categories[other.id] == category for other in nearest])))
        report("Of the three sounds most like one, the same kind", precisions)


if __name__ == "__main__":
    main()
