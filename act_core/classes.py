"""The sounds that a tagger tells apart."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from act_resources import CLASS_TABLE, read_rows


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
    rows = read_rows(CLASS_TABLE)
    return tuple(SoundClass(mid, label, tuple(filter(None, up.split(",")))) for mid, label, up in rows)


def find_class(name: str) -> SoundClass | None:
    """By its mid, its name, or any synonym in its name that no other class shares."""
    return _by_name().get(plain_name(name))


def implied_by(sound: SoundClass) -> list[SoundClass]:
    return [parent for parent in map(find_class, sound.implies) if parent]


def plain_name(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


@cache
def _by_name() -> dict[str, SoundClass]:
    synonyms = [(plain_name(part), sound) for sound in audioset_classes() for part in sound.label.split(",")]
    counts = Counter(word for word, _ in synonyms)
    unique = {word: sound for word, sound in synonyms if counts[word] == 1}
    return unique | {
        plain_name(key): sound for sound in audioset_classes() for key in (sound.mid, sound.label)
    }
