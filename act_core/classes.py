"""The sounds that a tagger tells apart."""

from dataclasses import dataclass
from functools import cache

from act_resources import CLASS_TABLE


@dataclass(frozen=True)
class SoundClass:
    mid: str
    label: str
    implies: tuple[str, ...] = ()  # the mids of its ancestors: a bark implies a dog and an animal


def user_class(name: str) -> SoundClass:
    return SoundClass(f"user:{name}", name)


@cache
def audioset_classes() -> tuple[SoundClass, ...]:
    """AudioSet's 527 classes, in the order in which every published tagger scores them."""
    lines = CLASS_TABLE.read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return tuple(SoundClass(mid, label, tuple(filter(None, up.split(",")))) for mid, label, up in rows)
