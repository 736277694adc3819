"""Which words the decoder may use for each class."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from act_core.models.writer import NAMES, SUPPORTS
from act_core.ontology import ClassId
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.phrases import mentions, phrases
from act_training.data.corpus import ancestors
from act_training.data.stemming import stems

_FUNCTION_STEMS = stems(FUNCTION_WORDS)
# Any class allows these, because they say nothing about a sound.
_NEUTRAL_STEMS = _FUNCTION_STEMS | stems(
    ["someone", "something", "person", "sound", "noise", "make", "heard", "occur", "present"]
)
# These occur in the phrases of many unrelated classes.
_COMMON_STEMS = _NEUTRAL_STEMS | stems(
    ["plays", "runs", "people", "moves", "blows", "drives", "calls", "struck", "out", "released"]
)


class Lexicon:
    """A class allows the words of its phrases, and those that captions use for it or its ancestors."""

    def __init__(self, captions: Iterable[Sequence[str]] = ()) -> None:
        from_captions: dict[ClassId, set[str]] = {class_id: set() for class_id in phrases()}
        for words in captions:
            for class_id, positions in mentions(words).items():
                from_captions[class_id] |= stems(words[position] for position in positions)

        self._naming: dict[ClassId, set[str]] = {}
        self._allowed: dict[ClassId, set[str]] = {}
        for class_id, entry in phrases().items():
            own = from_captions[class_id] | stems(entry.words)
            inherited = [from_captions[ancestor] for ancestor in ancestors([class_id])]
            self._naming[class_id] = (own - _COMMON_STEMS) or (own - _FUNCTION_STEMS)
            self._allowed[class_id] = own.union(_NEUTRAL_STEMS, *inherited)

    def supports(self, class_ids: Iterable[ClassId], words: Iterable[str]) -> bool:
        """Whether each word is allowed by one of the classes."""
        unsupported = stems(words)
        for class_id in class_ids:
            unsupported -= self._allowed[class_id]
        return not unsupported

    def names(self, class_id: ClassId, words: Iterable[str]) -> bool:
        """Whether any of the words names the class."""
        return not self._naming[class_id].isdisjoint(stems(words))

    def table(self, class_ids: Sequence[ClassId], words: Sequence[str]) -> Tensor:
        """[classes, words]: a writer's lexicon."""
        return torch.tensor([[self._entry(class_id, word) for word in words] for class_id in class_ids])

    def _entry(self, class_id: ClassId, word: str) -> int:
        if self.names(class_id, [word]):
            return NAMES
        return SUPPORTS if self.supports([class_id], [word]) else 0


def distinctive_stems(words: Iterable[str]) -> set[str]:
    """The stems that tell one sound from another."""
    return stems(words) - _COMMON_STEMS
