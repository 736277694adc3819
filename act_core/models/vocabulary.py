"""Words to token ids and back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from act_core.models.spelling import is_mark, to_text, to_tokens
from act_core.options import Style

START = "<sos>"
END = "<eos>"
LABEL = "<label>"  # in place of START, it asks for a short label
_PUNCTUATION = str.maketrans(dict.fromkeys(',.!?;:"', " "))


def split_words(caption: str) -> list[str]:
    return caption.lower().translate(_PUNCTUATION).split()


def tokens_of(text: str, style: Style = "sentence") -> list[str]:
    """The tokens from which `Vocabulary.text` gives this text."""
    return to_tokens(text, is_sentence=style == "sentence")


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(words)
        self.ids = {word: index for index, word in enumerate(self.words)}
        if START not in self.ids or END not in self.ids:
            raise ValueError(f"the vocabulary lacks {START} or {END}")
        self.start = self.ids[START]
        self.end = self.ids[END]
        self.starts = self.known([START, LABEL])
        self.marks = [index for index, word in enumerate(self.words) if is_mark(word)]  # tokens, but no words

    @classmethod
    def from_captions(cls, captions: Iterable[str], *, min_count: int = 1) -> Self:
        """The words in order of first appearance, as ACT's authors number them."""
        counts = Counter(word for caption in captions for word in (START, *split_words(caption), END))
        return cls(word for word, count in counts.items() if count >= min_count)

    def __len__(self) -> int:
        return len(self.words)

    def known(self, words: Iterable[str]) -> list[int]:
        return [self.ids[word] for word in words if word in self.ids]

    def can_write(self, style: Style) -> bool:
        return style == "sentence" or LABEL in self.ids

    def start_of(self, style: Style) -> int:
        """A decoder that never learnt labels writes its sentence."""
        return self.ids.get(LABEL, self.start) if style == "label" else self.start

    def encode(self, words: Iterable[str], style: Style = "sentence") -> list[int]:
        return [self.start_of(style), *(self.ids[word] for word in words), self.end]

    def text(self, tokens: Sequence[int], style: Style = "sentence") -> str:
        return to_text((self.words[token] for token in tokens), is_sentence=style == "sentence")
