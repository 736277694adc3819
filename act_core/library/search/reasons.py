"""Say which of a sound's words a query matched, and where."""

import re
from collections.abc import Iterator
from functools import lru_cache

from act_core.library.search.indexing import SoundText
from act_core.library.search.scratch import scratch_index
from act_core.library.search.spoken import excerpt

# The most telling first.
PLACES = {
    "name": "name",
    "folders": "folder",
    "metadata": "metadata",
    "caption": "caption",
    "speech": "speech",
    "tags": "tag",
    "attributes": "attribute",
    "technical": "technical note",
    "category": "category",
    "heard": "likely category",
    "explanation": "category's words",
}
_START, _END = "\ue001", "\ue002"


@lru_cache(1_000)  # a table asks again at every repaint
def word_reasons(text: SoundText, match: str) -> tuple[str, ...]:
    """Such as ("name: Shotgun", "tag: Gunshot"). A word is given once, in its most telling place."""
    seen: set[str] = set()
    reasons = []
    for place, words in _matched(text, match):
        new = {word.casefold(): word for word in words if word.casefold() not in seen}
        seen.update(new)
        if new and place == "speech":
            reasons.append(f"{place}: {excerpt(text.speech, [match])}")
        elif new:
            reasons.append(f"{place}: {', '.join(new.values())}")
    return tuple(reasons)


def _matched(text: SoundText, match: str) -> Iterator[tuple[str, list[str]]]:
    marked = ", ".join(f"highlight(words, {SoundText._fields.index(name)}, ?1, ?2)" for name in PLACES)
    with scratch_index([text]) as index:
        for row in index.execute(f"SELECT {marked} FROM words WHERE words MATCH ?3", (_START, _END, match)):
            for place, cell in zip(PLACES.values(), row, strict=True):
                yield place, re.findall(f"{_START}([^{_END}]+)", cell or "")
