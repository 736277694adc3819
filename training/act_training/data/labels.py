"""Turn labels, as people write them, into classes and captions."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from act_core.ontology import ClassId, SoundClass, audioset, plain_name, user_class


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


def caption_from(labels: Iterable[str]) -> str:
    """The caption of an example that has only labels: "stove_burner" gives "stove burner"."""
    return " and ".join(_as_words(label) for label in labels)


def _as_words(label: str) -> str:
    first_synonym = name_of(label).partition(",")[0]
    if " " not in first_synonym:  # its hyphens stand for spaces
        first_synonym = first_synonym.replace("-", " ")
    return plain_name(first_synonym)
