"""Compare reduced precisions with float32: python -m benchmarks.precision CORPUS [PRECISION...]."""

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
from benchmarks.caption_checks import names_any
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report


def score(corpus: Path, precision: str, *, esc50_only: bool) -> dict[str, NDArray[np.float64]]:
    """Each metric's value for each clip."""
    captioner = Captioner("builtin", precision=precision)
    esc50 = Esc50(corpus)

    def caption_all(paths: list[Path]) -> list[Timeline]:
        results = captioner.caption_each(map(str, paths), Options(top_tags=len(audioset())))
        return [result for result in results if isinstance(result, Timeline)]

    clips = esc50.clips if esc50_only else [clip for clip in read_clips(corpus, "dev") if clip.labels]
    timelines = dict(zip(clips, caption_all([clip.path for clip in clips]), strict=True))
    esc50_captions = [timelines[clip].caption for clip in esc50.clips]
    scenes = find_examples(DataSource(path=corpus / "audiocaps-dev" / "captions.csv")).examples
    scene_captions = [timeline.caption for timeline in caption_all([scene.path for scene in scenes])]
    metrics = {
        "ESC-50: top-1": esc50.top_1(timelines[clip] for clip in esc50.clips),
        "ESC-50: names the right sound": esc50.names_own_category(esc50_captions),
        "Names a labelled sound": [names_any(clip.labels, timelines[clip].caption) for clip in clips],
        "audiocaps-dev: CIDEr-D": cider_by_clip(scene_captions, [scene.captions for scene in scenes]),
    }
    return {name: np.array(values, float) for name, values in metrics.items()}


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
        for name, values in score(arguments.corpus, precision, esc50_only=arguments.esc50_only).items():
            report(f"{precision}, {name}: {exact[name].mean():.1%}", values - exact[name], "+.1%")


if __name__ == "__main__":
    main()
