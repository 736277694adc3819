"""Train the joint head on the frozen encoders' tokens."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from act_core.ontology import audioset
from act_core.tagging.joint import JointConfig, JointHead, JointNetwork
from act_training.builtin.head_targets import HeadTargets
from act_training.builtin.head_tokens import TokenKind, Tokens
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.tagging_loss import BINARY_WEIGHT, ranking_loss
from act_training.schema import HeadSchedule
from act_training.trainer.objective import GENERATED_EXAMPLE_COUNT, Objective
from act_training.trainer.plan import Indices

SHARE_BY_KIND = {TokenKind.WHOLE_CLIP: 0.3, TokenKind.WHOLE_SCENE: 0.5, TokenKind.SCENE_STEP: 0.2}
# The encoders have memorised their own clips, so the head learns more from the clips that are new to them.
NEW_CLIP_WEIGHT = 2.5
INITIAL_CLASS_BIAS = -3


class HeadObjective(Objective):
    example_count = GENERATED_EXAMPLE_COUNT

    def __init__(
        self,
        network: JointNetwork,
        config: JointConfig,
        schedule: HeadSchedule,
        tokens: Tokens,
        targets: HeadTargets,
        probabilities: NDArray[np.float64],
    ) -> None:
        super().__init__()
        torch.manual_seed(schedule.seed)
        self.head = JointHead(config, len(audioset()), dropout=schedule.dropout)
        self.targets = targets
        self._summed_logits = network.summed_logits
        self._tokens = tokens
        self._cumulative_probabilities = probabilities.cumsum()
        deviation, mean = torch.std_mean(tokens.vectors[tokens.kinds <= TokenKind.WHOLE_SCENE].float(), dim=0)
        self.head.token_mean.copy_(mean)
        self.head.token_deviation.copy_(deviation.clamp(min=1e-3))
        torch.nn.init.constant_(self.head.output.bias[: len(audioset())], INITIAL_CLASS_BIAS)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        device = self.head.token_mean.device
        rows = torch.from_numpy(
            np.searchsorted(self._cumulative_probabilities[:-1], random.random(len(batch)))
        )
        clip_numbers = self._tokens.clip_numbers[rows].to(device)
        logits, category_logits = self.logits(self._tokens.vectors[rows])
        targets, weights = self.targets.of_classes(clip_numbers)
        binary = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
        ranking = ranking_loss(logits, targets == 1, weights).sum()
        categories = -(self.targets.of_categories(clip_numbers) * category_logits.log_softmax(-1)).sum()
        return BINARY_WEIGHT * binary + ranking + categories

    def logits(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Of the classes and of the categories, as the whole tagger will give them."""
        vectors = vectors.to(self.head.token_mean)
        corrections, category_logits = self.head(vectors)
        with torch.no_grad():
            own_logits = self._summed_logits(vectors)
        return own_logits + corrections.float(), category_logits.float()


def token_probabilities(
    tokens: Tokens, pool: Sequence[PoolClip], *, new: Collection[int], held_out: Collection[int]
) -> NDArray[np.float64]:
    """How often to draw each token. One in which a `held_out` clip is audible is never drawn."""
    clip_numbers = tokens.clip_numbers.numpy()
    kinds = tokens.kinds.numpy()
    clip_probabilities = np.array([clip.probability for clip in pool])
    # Scenes were composed by these probabilities already.
    weights = np.where(kinds == TokenKind.WHOLE_CLIP, clip_probabilities[clip_numbers[:, 0]], 1)
    weights[np.isin(clip_numbers, list(new)).any(1)] *= NEW_CLIP_WEIGHT
    weights[np.isin(clip_numbers, list(held_out)).any(1)] = 0
    for kind in TokenKind:
        if total := weights[kinds == kind].sum():
            weights[kinds == kind] *= SHARE_BY_KIND.get(kind, 0) / total
    probabilities: NDArray[np.float64] = weights / weights.sum()
    return probabilities
