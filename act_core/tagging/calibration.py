"""From a model's best score to the probability that its best tag is right, by Platt scaling."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

UNTAGGED = "untagged"  # stands for the kind of a tagger that was trained on captions alone
SCORE_MARGIN = 1e-4  # keeps the logits of 0 and 1 finite


@dataclass(frozen=True)
class Calibration:
    """A line in logits. The default leaves scores as they are."""

    slope: float = 1.0
    intercept: float = 0.0

    def probability(self, score: float) -> float:
        if self == Calibration():
            return score
        score = min(max(score, SCORE_MARGIN), 1 - SCORE_MARGIN)
        logit = self.slope * math.log(score / (1 - score)) + self.intercept
        return 1 / (1 + math.exp(-logit))


# By the kinds of a model's taggers. `python -m benchmarks.calibration` fits them, on sources that the tagger
# was not trained on. EfficientAT's were fitted with mn04.
_CALIBRATIONS: dict[tuple[str, ...], Calibration] = {
    ("joint",): Calibration(0.69, 0.08),
    ("efficientat",): Calibration(0.86, -0.01),
    ("joint", "efficientat"): Calibration(1.04, 0.74),
    ("ensemble",): Calibration(0.80, -0.42),  # a model that was fine-tuned with version 0.1.0
    (UNTAGGED,): Calibration(0, -math.inf),
}


def calibration_of(kinds: Iterable[str]) -> Calibration:
    return _CALIBRATIONS.get(tuple(kinds), Calibration())
