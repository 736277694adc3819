"""Which words each class gives the decoder the right to say."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from act_core.models.writer import NAMES, SUPPORTS
from act_core.ontology import ClassId, audioset
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.phrases import mentions, phrases
from act_training.data.corpus import ancestors
from act_training.data.stemming import stem

_NEUTRAL = "someone something person sound noise make heard occur present"
NEUTRAL = frozenset(map(stem, [*_NEUTRAL.split(), *FUNCTION_WORDS]))  # they claim nothing
_SHARED = NEUTRAL | frozenset(
    map(stem, ["plays", "runs", "people", "moves", "blows", "drives", "calls", "struck", "out", "released"])
)


class Lexicon:
    """A class has the words of its clauses and label, and those that people use for it or its ancestors."""

    def __init__(self, captions: Iterable[Sequence[str]] = ()) -> None:
        names: dict[ClassId, set[str]] = {label: set() for label in audioset().ids}
        for words in captions:
            for label, positions in mentions(words).items():
                names[label].update(stem(words[position]) for position in positions)
        owns = {
            label: names[label] | set(map(stem, " ".join([*entry.clauses, entry.label]).split()))
            for label, entry in phrases().items()
        }
        self._naming = {
            label: own - _SHARED or own - set(map(stem, FUNCTION_WORDS)) for label, own in owns.items()
        }
        self._all = {
            label: own.union(NEUTRAL, *(names[parent] for parent in ancestors([label])))
            for label, own in owns.items()
        }

    def supports(self, labels: Iterable[ClassId], words: Iterable[str]) -> bool:
        known = [self._all[label] for label in labels]
        return all(any(stem(word) in stems for stems in known) for word in words)

    def names(self, label: ClassId, words: Iterable[str]) -> bool:
        return not self._naming[label].isdisjoint(map(stem, words))

    def table(self, words: Sequence[str]) -> Tensor:
        """A writer's lexicon."""
        stems = list(map(stem, words))
        rows = [(self._all[label], self._naming[label]) for label in audioset().ids]
        return torch.tensor(
            [[NAMES if s in naming else SUPPORTS * (s in every) for s in stems] for every, naming in rows]
        )


def telling(words: Iterable[str]) -> set[str]:
    """The stems that tell one sound from another."""
    return set(map(stem, words)) - _SHARED
