"""Fit the lines of `act_core.tagging.calibration`, on training sources that were held out in turn.

python -m benchmarks.calibration CORPUS RUN

RUN is the folder of a rebuild of the built-in model. EfficientAT must be installed.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from act_core import Captioner
from act_core.audio.windows import WINDOW_S
from act_core.class_ids import ENVIRONMENTS
from act_core.model_store.catalogue import FUSED
from act_core.ontology import ClassId, audioset
from act_core.tagging.calibration import SCORE_MARGIN
from act_core.tagging.fusion import FUSED_FROM_S
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_training.builtin.head_trainer import NEW_TABLES
from act_training.builtin.held_out import HELD_OUT_SCORES, HeldOutScores
from act_training.data.check import read_wave
from act_training.data.corpus import read_clips
from benchmarks.recognition import is_right

Trial = tuple[ClassScores, Sequence[ClassId]]  # a clip's scores, and its labels


def fit_line(trials: Sequence[Trial]) -> tuple[float, float]:
    """The slope and intercept, in logits, from the best score to whether that tag is right."""
    best_scores = []
    signs = []
    for scores, labels in trials:
        [(class_id, score)] = scores.without(ENVIRONMENTS).best(1).items()
        best_scores.append(score)
        signs.append(1 if is_right(class_id, labels) else -1)
    logits = logit(np.clip(best_scores, SCORE_MARGIN, 1 - SCORE_MARGIN))

    def cross_entropy(line: Sequence[float]) -> float:
        slope, intercept = line
        return float(np.logaddexp(0, -np.multiply(signs, slope * logits + intercept)).mean())

    slope, intercept = minimize(cross_entropy, [1, 0]).x
    return slope, intercept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    held_out = HeldOutScores.load(arguments.run / HELD_OUT_SCORES)
    vectors = {
        arguments.corpus / file: vector for file, vector in zip(held_out.files, held_out.scores, strict=True)
    }
    group = Captioner(FUSED, precision="float32").pipeline.taggers
    efficientat = group.taggers[1]

    trials: dict[str, list[Trial]] = {"joint": [], "efficientat": [], "joint and efficientat": []}
    clips = [
        clip for table in NEW_TABLES for clip in read_clips(arguments.corpus, "train", table) if clip.labels
    ]
    for clip in clips:
        vector = vectors[clip.path]
        builtin_tags = WindowTags(ClassScores(audioset().ids, vector), track=vector[None])
        wave = read_wave(clip.path, efficientat.rate_hz, seconds=WINDOW_S)
        [efficientat_tags] = efficientat.tag([wave])
        trials["joint"].append((builtin_tags.scores, clip.labels))
        trials["efficientat"].append((efficientat_tags.scores, clip.labels))
        if len(wave) >= FUSED_FROM_S * efficientat.rate_hz:
            trials["joint and efficientat"].append(
                (group.fuse([builtin_tags, efficientat_tags]).scores, clip.labels)
            )
    for kinds, own_trials in trials.items():
        slope, intercept = fit_line(own_trials)
        print(f"{kinds}: Calibration({slope:.2f}, {intercept:.2f}), from {len(own_trials):,} clips")


if __name__ == "__main__":
    main()
