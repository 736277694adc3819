from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Consecutive slices of `size` items. The last may be shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
