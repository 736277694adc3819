"""Say which of a sound's words a query matched, and where."""

import re
from collections import defaultdict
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
    "catalogue": "catalogue",
    "technical": "technical note",
    "category": "category",
    "heard": "likely category",
    "explanation": "category's words",
}
_START, _END = "\ue001", "\ue002"


@lru_cache(1_000)  # a table asks again at every repaint
def word_reasons(text: SoundText, matches: tuple[str, ...]) -> tuple[str, ...]:
    """Such as ("name: Shotgun", "tag: Gunshot"). Each FTS5 match is given once, in its most telling place."""
    marked = ", ".join(f"highlight(words, {SoundText._fields.index(name)}, ?1, ?2)" for name in PLACES)
    found = defaultdict[str, list[str]](list)
    with scratch_index([text]) as index:
        for match in matches:
            for row in index.execute(
                f"SELECT {marked} FROM words WHERE words MATCH ?3", (_START, _END, match)
            ):
                for place, cell in zip(PLACES.values(), row, strict=True):
                    if words := re.findall(f"{_START}([^{_END}]+)", cell or ""):
                        found[place].append(min(words, key=len))
                        break
    if "speech" in found:
        found["speech"] = [excerpt(text.speech, matches) or ""]
    return tuple(
        f"{place}: {', '.join(dict.fromkeys(found[place]))}" for place in PLACES.values() if place in found
    )
