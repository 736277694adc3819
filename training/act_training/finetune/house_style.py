"""What a user's captions have in common, and the model's own captions rewritten to have it too.

A few hundred captions cover few of the sounds that a model knows. Rewritten captions cover the rest, so the
decoder learns the style for every sound without forgetting what any is called.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Self

from act_core.models.spelling import capitalised
from act_core.models.vocabulary import split_words
from act_core.options import Style
from act_core.text import uncapitalised
from act_core.timeline import FUNCTION_WORDS
from act_training.data.stemming import stem, stems

# The share of captions that must begin or end alike, for that to be a frame. Punctuation sets one apart.
PUNCTUATED_FRAME_SHARE = 0.2
FRAME_SHARE = 0.7
MIN_FRAME_CAPTIONS = 3
SOUND_WORD_SHARE = 0.3  # a word names a sound if the model says it too, for this share of the clips with it
ARTICLE_SHARE = 0.1  # captions that begin with an article less often than this do without them
ARTICLES = ("a", "an", "the")
_SUBJECTS = (*ARTICLES, "some", "someone", "something")
_PIECE = re.compile(r"\w[\w'’-]*|\W")

_CASES: dict[str, Callable[[str], str]] = {
    "lower": lambda text: text,
    "sentence": capitalised,
    "upper": str.upper,
    "title": lambda text: " ".join(map(capitalised, text.split())),
    "headline": lambda text: capitalised(
        " ".join(word if word in FUNCTION_WORDS else capitalised(word) for word in text.split())
    ),
}


class Frame(NamedTuple):
    """What stands before and after the words about the sound, such as "Archive recording: " and "."."""

    opening: str
    closing: str

    def __str__(self) -> str:
        return f"{self.opening}…{self.closing}"

    def fits(self, caption: str) -> bool:
        opening, closing = map(_any_number, self)
        return _any_number(caption).startswith(opening) and _any_number(caption).endswith(closing)


@dataclass(frozen=True)
class HouseStyle:
    frames: tuple[Frame, ...]  # one for each caption
    case: str  # of what is inside the frame
    form: Style  # "a dog barks" is a sentence, and "dog barking" a label
    has_articles: bool

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From each of the user's captions, and the model's for the same clip."""
        own_captions = dict(pairs)
        captions = list(own_captions)
        sound_words = _sound_words(own_captions)
        pieces = [_PIECE.findall(caption) for caption in captions]
        openings = [_without_subject(one) for one in _shared_beginnings(pieces, sound_words)]
        rests = [whole[len(opening) :] for whole, opening in zip(pieces, openings, strict=True)]
        closings = [one[::-1] for one in _shared_beginnings([rest[::-1] for rest in rests], sound_words)]
        closings = [closing if "".join(closing).strip() else [] for closing in closings]
        bodies = ["".join(rest[: len(rest) - len(end)]) for rest, end in zip(rests, closings, strict=True)]
        words = [split_words(body) or [""] for body in bodies]
        participles = sum(any(_is_participle(word) for word in one) and "is" not in one for one in words)
        return cls(
            tuple(Frame("".join(one), "".join(other)) for one, other in zip(openings, closings, strict=True)),
            case=max(_CASES, key=lambda name: sum(_is_in_case(name, body) for body in bodies)),
            form="label" if participles > len(bodies) / 2 else "sentence",
            has_articles=sum(one[0] in ARTICLES for one in words) >= ARTICLE_SHARE * len(bodies),
        )

    @property
    def usual_frames(self) -> list[Frame]:
        """The most common first. It is empty if most captions have none."""
        counts = Counter(frame for frame in self.frames if any(frame))
        return [frame for frame, _ in counts.most_common()] if counts.total() > len(self.frames) / 2 else []

    def rewrite(self, caption: str, random: Random) -> str:
        """`caption` is the model's, in `form`."""
        words = caption.split()
        words[:1] = map(uncapitalised, words[:1])
        if not self.has_articles:
            words = [word for word in words if word not in ARTICLES] or words
        frame = random.choice(self.frames)
        return frame.opening + _CASES[self.case](" ".join(words)) + frame.closing


def _sound_words(own_captions: dict[str, str]) -> set[str]:
    """So that "A dog" is not taken for a frame, in a collection of dogs."""
    used: Counter[str] = Counter()
    agreed: Counter[str] = Counter()
    for caption, own in own_captions.items():
        words = stems(word for word in re.findall(r"\w+", caption.lower()) if word not in FUNCTION_WORDS)
        used.update(words)
        agreed.update(words & stems(split_words(own)))
    return {word for word, count in agreed.items() if count >= SOUND_WORD_SHARE * used[word]}


def _shared_beginnings(captions: Sequence[list[str]], sound_words: Collection[str]) -> list[list[str]]:
    """Of each caption, the longest beginning that many share, that names no sound and leaves a word."""
    keys = [tuple(map(_any_number, pieces)) for pieces in captions]
    counts = Counter(key[:length] for key in keys for length in range(1, len(key)))
    least = max(MIN_FRAME_CAPTIONS, PUNCTUATED_FRAME_SHARE * len(captions))
    beginnings = []
    for pieces, key in zip(captions, keys, strict=True):
        last_word = max((at for at, piece in enumerate(pieces) if piece[0].isalnum()), default=0)
        length = 0
        while (
            length < last_word
            and counts[key[: length + 1]] >= least
            and stem(pieces[length].lower()) not in sound_words
        ):
            length += 1
        while length and counts[key[:length]] < FRAME_SHARE * len(captions):
            if not "".join(pieces[:length]).rstrip()[-1:].isalnum():
                break
            length -= 1
        beginnings.append(pieces[:length])
    return beginnings


def _without_subject(opening: list[str]) -> list[str]:
    """A last "a" or "someone" belongs to the words about the sound."""
    end = len(opening) - (opening[-1:] == [" "])
    return opening[: end - 1] if end and opening[end - 1].lower() in _SUBJECTS else opening


def _any_number(text: str) -> str:
    """ "Tape 7: " and "Tape 12: " are one frame."""
    return re.sub(r"\d+", "0", text)


def _is_participle(word: str) -> bool:
    return word.endswith("ing") and not word.endswith("thing")


def _is_in_case(name: str, text: str) -> bool:
    return _CASES[name](text.lower()) == text
