"""Turn labels, as people write them, into classes and captions."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from act_core.ontology import ClassId, SoundClass, audioset, find_category, plain_name, user_class
from act_core.text import uncapitalised

NON_EVENTS = frozenset(["noise", "other", "background", "silence"])  # as in BirdNET


def class_of(label: str) -> SoundClass:
    """AudioSet's class of that name, or else a new one."""
    return audioset().find(label) or user_class(label)


def class_ids_of(labels: Iterable[str]) -> set[ClassId]:
    return {class_of(label).mid for label in labels}


def classes_for(labels: Iterable[str]) -> tuple[SoundClass, ...]:
    """AudioSet's, followed by any others that these labels name."""
    named = [class_of(label) for label in sorted(set(labels))]
    return tuple(dict.fromkeys([*audioset(), *named]))


def multi_hot(labels_by_clip: Sequence[Iterable[str]], classes: Sequence[SoundClass]) -> NDArray[np.bool_]:
    """[clips, classes]: whether each clip has each class."""
    ids_by_clip = [class_ids_of(labels) for labels in labels_by_clip]
    return np.array([[sound_class.mid in ids for sound_class in classes] for ids in ids_by_clip])


def name_of(label: str) -> str:
    """The display name for an AudioSet id. Any other label is its own name."""
    return class_of(label).label if label.startswith("/") else label


def is_counter_label(label: str) -> bool:
    """It says what a clip is not: "-growl" is no growl, and "noise" is none of the user's sounds."""
    return label.startswith("-") or label.casefold() in NON_EVENTS


def category_in(label: str) -> str | None:
    """A label may begin as a UCS file name does: "CREAMnstr_growl". The case tells "RAIN_x" from "rain_x"."""
    cat_id, _, name = label.partition("_")
    category = find_category(cat_id)
    return cat_id if name and category and category.cat_id == cat_id else None


def without_category(label: str) -> str:
    return label.partition("_")[2] if category_in(label) else label


def caption_from(labels: Iterable[str]) -> str:
    """The caption of an example that has only labels: "stove_burner" gives "stove burner"."""
    return " and ".join(_as_words(label) for label in labels)


def _as_words(label: str) -> str:
    name = name_of(label)
    is_audiosets = audioset().find(name) is not None
    if is_audiosets:  # its commas join synonyms, unlike those of "Door, open"
        name = name.partition(",")[0]
    if " " not in name:  # its hyphens stand for spaces
        name = name.replace("-", " ")
    return plain_name(name) if is_audiosets else uncapitalised(" ".join(name.replace("_", " ").split()))
