"""A model's accuracy on the corpus's dev clips: python -m benchmarks.accuracy CORPUS [--model MODEL]."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner, Timeline
from act_training.data.corpus import class_index, read_clips
from act_training.data.examples import find_examples
from act_training.metrics.captions import cider_by_clip
from act_training.schema import Source
from benchmarks.esc50 import Esc50

# What a caption must say, and the sources whose dev clips are all of that kind.
KINDS = {
    "voices captioned as speech": (r"speak|talk|speech", ("commonvoice", "speechocean-kids")),
    "songs captioned as music": (r"music|\bsing|\bsong|\bplays?\b|\bplaying", ("emotify",)),
}


def report(name: str, values: Sequence[float], form: str = ".1%") -> None:
    """The mean, with a 95% bootstrap interval over clips."""
    means = np.random.default_rng(0).choice(np.array(values, float), (2_000, len(values))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5])
    print(
        f"{name:44}{np.mean(values):{form}}  ({low:{form}} to {high:{form}}; {len(values)} clips)", flush=True
    )


def scores_of(timeline: Timeline) -> np.typing.NDArray[np.float32]:
    scores = np.zeros(len(timeline.tags), np.float32)
    scores[[class_index()[tag.mid] for tag in timeline.tags]] = [tag.score for tag in timeline.tags]
    return scores


def measure_esc50(captioner: Captioner, corpus: Path) -> None:
    esc50 = Esc50(corpus)
    timelines = [captioner.caption(clip.path, top_tags=527) for clip in esc50.clips]
    own, others = esc50.named([timeline.caption for timeline in timelines])
    report("ESC-50 top-1", esc50.top_1([scores_of(timeline) for timeline in timelines]))
    report("ESC-50 captions that name the right sound", own)
    for name, uncertain in (
        ("  of those not marked uncertain", False),
        ("  of those marked uncertain", True),
    ):
        if part := [right for right, t in zip(own, timelines, strict=True) if t.uncertain == uncertain]:
            report(name, part)
    report("ESC-50 other categories named, each", others, ".2f")


def measure_audiocaps(captioner: Captioner, corpus: Path) -> None:
    folder = corpus / "audiocaps-dev"
    clips = find_examples(Source(path=folder / "captions.csv")).examples
    captions = [captioner.caption(clip.path).caption for clip in clips]
    report("audiocaps-dev CIDEr-D", cider_by_clip(captions, [clip.captions for clip in clips]), ".2f")


def measure_kinds(captioner: Captioner, corpus: Path) -> None:
    for name, (pattern, sources) in KINDS.items():
        clips = [clip for clip in read_clips(corpus, "dev") if clip.source in sources]
        report(
            name, [bool(re.search(pattern, captioner.caption(clip.path).caption.lower())) for clip in clips]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model, precision="float32")
    for measure in (measure_esc50, measure_audiocaps, measure_kinds):
        measure(captioner, arguments.corpus)


if __name__ == "__main__":
    main()
