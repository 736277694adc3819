"""What the joint head should say of each clip in the pool."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.ontology import Category, audioset, find_category
from act_training.builtin.head_tokens import NO_CLIP
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.tagging_loss import MAX_PLAUSIBILITY
from act_training.data.corpus import ancestors, columns_of

ANCESTOR_TARGET = 0.2  # low, so that a second guess outranks the "Animal" that the first implies
MIN_CATEGORY_CLIPS = 4
CATEGORY_SMOOTHING = 0.2  # of a CatID's target is spread over its whole Category
INFERRED_CATEGORY_WEIGHT = 0.3  # for a clip whose category is only that of its label
MAX_SUMMED_PLAUSIBILITY = 0.9


def trainable_cat_ids(pool: Sequence[PoolClip]) -> tuple[str, ...]:
    counts = Counter(category.cat_id for clip in pool if (category := _category_of(clip)))
    return tuple(sorted(cat_id for cat_id, count in counts.items() if count >= MIN_CATEGORY_CLIPS))


class HeadTargets(nn.Module):
    """Each table has a row for each clip, and a last row of zeros for `NO_CLIP`."""

    labelled: Tensor
    implied: Tensor
    plausible: Tensor
    categories: Tensor

    def __init__(self, pool: Sequence[PoolClip], cat_ids: Sequence[str], plausibility: Tensor) -> None:
        super().__init__()
        labelled, implied, plausible = torch.zeros(3, len(pool) + 1, len(audioset()))
        categories = torch.zeros(len(pool) + 1, len(cat_ids))
        class_categories = [audioset().category(class_id) for class_id in audioset().ids]
        scored = list(map(find_category, cat_ids))
        for row, clip in enumerate(pool):
            category = _category_of(clip)
            labelled[row, columns_of(clip.labels)] = 1
            implied[row, columns_of(ancestors(clip.labels))] = 1
            if clip.labels:
                plausible[row] = plausibility[columns_of(clip.labels)].sum(0).clamp(max=MAX_PLAUSIBILITY)
            else:  # an effect that AudioSet has no name for: no class of another Category should claim it
                plausible[row] = _in_category_of(category, class_categories)
            if category and category.cat_id in cat_ids:
                target = CATEGORY_SMOOTHING * functional.normalize(
                    _in_category_of(category, scored), 1, dim=0
                )
                target[cat_ids.index(category.cat_id)] += 1 - CATEGORY_SMOOTHING
                categories[row] = target if clip.cat_id else INFERRED_CATEGORY_WEIGHT * target
        tables = {"labelled": labelled, "implied": implied, "plausible": plausible, "categories": categories}
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def of_classes(self, clip_numbers: Tensor) -> tuple[Tensor, Tensor]:
        """For mixtures of these clips, [tokens, layers]: each class's target, and the weight of its loss."""
        targets = torch.maximum(
            _summed(self.labelled, clip_numbers).clamp(max=1),
            _summed(self.implied, clip_numbers).clamp(max=1) * ANCESTOR_TARGET,
        )
        plausibility = _summed(self.plausible, clip_numbers).clamp(max=MAX_SUMMED_PLAUSIBILITY)
        return targets, torch.where(targets > 0, 1, 1 - plausibility)

    def of_categories(self, clip_numbers: Tensor) -> Tensor:
        return _summed(self.categories, clip_numbers) / (clip_numbers != NO_CLIP).sum(1, keepdim=True)


def _category_of(clip: PoolClip) -> Category | None:
    if clip.cat_id:
        return find_category(clip.cat_id)
    return next(filter(None, map(audioset().category, clip.labels)), None)


def _in_category_of(category: Category | None, others: Sequence[Category | None]) -> Tensor:
    """1 for each of `others` that has the same top-level Category."""
    return torch.tensor(
        [bool(category and other and other.category == category.category) for other in others]
    ).float()


def _summed(table: Tensor, clip_numbers: Tensor) -> Tensor:
    return functional.embedding_bag(clip_numbers % len(table), table, mode="sum", padding_idx=len(table) - 1)
