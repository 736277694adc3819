"""Reduced precisions against float32: python -m benchmarks.precision CORPUS [PRECISION...]."""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from act_core import Captioner, Timeline
from act_core.ontology import audioset
from act_core.options import Options
from act_training.data.corpus import read_clips
from act_training.data.examples import find_examples
from act_training.metrics.captions import cider_by_clip
from act_training.schema import DataSource
from benchmarks.caption_checks import names_class
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report


def score(corpus: Path, precision: str, *, esc50_only: bool) -> dict[str, NDArray[np.float64]]:
    captioner, esc50 = Captioner("builtin", precision=precision), Esc50(corpus)

    def hear(paths: list[Path]) -> list[Timeline]:
        results = list(captioner.caption_each(map(str, paths), Options(top_tags=len(audioset()))))
        return [result for result in results if isinstance(result, Timeline)]

    clips = esc50.clips if esc50_only else [clip for clip in read_clips(corpus, "dev") if clip.labels]
    heard = dict(zip(clips, hear([clip.path for clip in clips]), strict=True))
    scenes = find_examples(DataSource(path=corpus / "audiocaps-dev" / "captions.csv")).examples
    captions = [timeline.caption for timeline in hear([scene.path for scene in scenes])]
    figures = {
        "ESC-50: top-1": esc50.top_1([heard[clip] for clip in esc50.clips]),
        "ESC-50: names the right sound": esc50.named([heard[clip].caption for clip in esc50.clips])[0],
        "Names a labelled sound": [
            any(names_class(label, heard[c].caption) for label in c.labels) for c in clips
        ],
        "audiocaps-dev: CIDEr-D": cider_by_clip(captions, [scene.captions for scene in scenes]),
    }
    return {name: np.array(each, float) for name, each in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("precisions", nargs="*", default=["int8"])
    parser.add_argument(
        "--esc50-only", action="store_true", help="for a precision that the CPU only emulates"
    )
    arguments = parser.parse_args()
    exact = score(arguments.corpus, "float32", esc50_only=arguments.esc50_only)
    for precision in arguments.precisions:
        for name, each in score(arguments.corpus, precision, esc50_only=arguments.esc50_only).items():
            report(f"{precision}, {name}: {exact[name].mean():.1%}", each - exact[name], "+.1%")


if __name__ == "__main__":
    main()
