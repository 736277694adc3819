"""A long recording is often named for its carrier, its speaker or its subject, and not for its sound."""

import re
from collections.abc import Mapping
from dataclasses import replace

from act_core.library.categories.lexicon import words_of
from act_core.library.categories.suggestion import Clues, named_in
from act_core.ontology import Category

LONG_S = 25
_CARRIER = re.compile(r"(?<![a-z])(tape|box|roll|disc|disk|item|file|drive)[\W_]*\d+", re.IGNORECASE)
_TALKING = frozenset(["VOICES", "CROWDS", "AMBIENCE"])


def without_titles(clues: Clues, duration_s: float, *, is_speech: bool) -> Clues:
    """So that "tape 3" is no sticky tape, and an interview with Mr Smith is no anvil."""
    if duration_s <= LONG_S:
        return clues
    is_talk = is_speech and _leading_group(clues.audio) == "VOICES"

    def telling(text: str) -> str:
        text = _CARRIER.sub(" ", text)
        return " ".join(filter(_names_talking, words_of(text))) if is_talk else text

    return replace(
        clues,
        name=telling(clues.name),
        description=telling(clues.description),
        folders=list(map(telling, clues.folders)),
    )


def _leading_group(chances: Mapping[Category, float]) -> str | None:
    return max(chances, key=chances.__getitem__).category if chances else None


def _names_talking(word: str) -> bool:
    return any(category.category in _TALKING for category in named_in(word))
