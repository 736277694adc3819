"""Labels as people write them, to classes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from act_core.ontology import SoundClass, audioset, plain_name, user_class


def class_of(label: str) -> SoundClass:
    """AudioSet's class of that name, or else a new one."""
    return audioset().find(label) or user_class(label)


def mids_of(labels: Iterable[str]) -> set[str]:
    return {class_of(label).mid for label in labels}


def classes_for(labels: Iterable[str]) -> tuple[SoundClass, ...]:
    """AudioSet's, followed by any others that these labels name."""
    return tuple(dict.fromkeys([*audioset(), *map(class_of, sorted(set(labels)))]))


def truth_table(labels: Sequence[Iterable[str]], classes: Sequence[SoundClass]) -> NDArray[np.bool_]:
    return np.array([[sound.mid in mids for sound in classes] for mids in map(mids_of, labels)])


def name_of(label: str) -> str:
    """A mid's display name, and any other label as it is."""
    return class_of(label).label if label.startswith("/") else label


def caption_from(labels: Iterable[str]) -> str:
    """The wording of an example that has nothing but labels: "stove_burner" gives "stove burner"."""
    names = (name_of(label).partition(",")[0] for label in labels)
    return " and ".join(plain_name(name if " " in name else name.replace("-", " ")) for name in names)
