"""Should EfficientAT hear a short sound repeated, or with zeros? python -m benchmarks.padding CORPUS."""

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from act_core import Captioner
from act_training.finetune.augmentation import loudest
from benchmarks.esc50 import Esc50

RATE_HZ = 32_000


def main(corpus: Path) -> None:
    tagger, esc50 = Captioner("efficientat").pipeline.tagger, Esc50(corpus)
    waves = [soxr.resample(*soundfile.read(clip.path, dtype="float32"), RATE_HZ) for clip in esc50.clips]
    for seconds in (0.3, 1, 3):
        cuts = [loudest(wave, round(seconds * RATE_HZ)) for wave in waves]
        for name, padded in (
            ("repeated", (np.resize(cut, 10 * RATE_HZ) for cut in cuts)),
            ("zeros", (np.pad(cut, (0, 10 * RATE_HZ - len(cut))) for cut in cuts)),
        ):
            right = esc50.top_1_of_scores([tagger.tag([wave])[0].scores.vector for wave in padded])
            print(f"{seconds} s, {name}: top-1 {np.mean(right):.1%}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
