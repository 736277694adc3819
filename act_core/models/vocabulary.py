"""Words to token ids and back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

START, END = "<sos>", "<eos>"
_PUNCTUATION = str.maketrans(dict.fromkeys(',.!?;:"', " "))


def split_words(caption: str) -> list[str]:
    return caption.lower().translate(_PUNCTUATION).split()


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(words)
        self.ids = {word: index for index, word in enumerate(self.words)}
        if START not in self.ids or END not in self.ids:
            raise ValueError(f"the vocabulary lacks {START} or {END}")
        self.start, self.end = self.ids[START], self.ids[END]

    @classmethod
    def from_captions(cls, captions: Iterable[str], *, min_count: int = 1) -> Self:
        """The words in order of first appearance, as ACT's authors number them."""
        counts = Counter(word for caption in captions for word in (START, *split_words(caption), END))
        return cls(word for word, count in counts.items() if count >= min_count)

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.start, *(self.ids[word] for word in words), self.end]

    def sentence(self, tokens: Sequence[int]) -> str:
        text = " ".join(self.words[token] for token in tokens)
        return text[:1].upper() + text[1:]
