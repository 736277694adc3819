"""Tell of a clear sound that is heard beside a taught one, such as a siren outside while the kettle boils.

The decoder learns a taught sound on its own, so the other sound is captioned apart, and the two are joined.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from os.path import commonprefix

from act_core import class_ids as ids
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import ClassId, Ontology
from act_core.options import Options
from act_core.tagging.taught.head import NAMED_FROM
from act_core.text import uncapitalised

CLEAR_SCORE = 0.5
RESEMBLES_SCORE = 0.25  # in any example of a taught sound, before it is taught
# A model that does not say what its taught sounds resemble lets through only what must not be missed.
WARNINGS = (ids.SIREN, ids.SMOKE_DETECTOR, ids.FIRE_ALARM, ids.BABY_CRY, ids.SCREAMING, ids.SHATTER)
# Punctuation sets a frame apart, as in "Archive recording: " and " (close).".
_OPENING = re.compile(r"^.*\W |^\W+")
_CLOSING = re.compile(r" \W.*$|\W+$")


def sounds_beside(span: TaggedSpan, ontology: Ontology, taught_ids: Collection[ClassId]) -> TaggedSpan | None:
    """The span with only the clear sounds that its taught sounds do not explain, if it has both."""
    named = [ontology[one] for one in taught_ids if span.scores.get(one, 0) >= NAMED_FROM]
    if not named:
        return None
    clear = {one for one, score in span.scores.items() if score >= CLEAR_SCORE and one not in taught_ids}
    for sound in named:
        if sound.resembles is None:
            clear.intersection_update(ontology.with_descendants(WARNINGS))
        else:
            clear.difference_update(ontology.with_descendants(sound.resembles))
    if not clear:
        return None
    return replace(
        span, scores=span.scores.without(span.scores.keys() - clear), categories=None, attributes={}
    )


def joined(caption: str, other: str, options: Options) -> str:
    """Both captions as one, unless that would be too long. A house style's frame is written once."""
    if options.style == "label":
        both = f"{caption}, {other}"
    else:
        opening = _found(_OPENING, _shared_start(caption, other))
        closing = _found(_CLOSING, _shared_start(caption[::-1], other[::-1])[::-1])
        first = caption.removesuffix(closing).rstrip(".!")
        word, space, rest = other.removeprefix(opening).partition(" ")
        both = f"{first}, and {uncapitalised(word)}{space}{rest}"
        if caption.isupper() and other.isupper():
            both = both.upper()
    return both if len(both.split()) <= options.max_words else caption


def _shared_start(one: str, other: str) -> str:
    return commonprefix([one, other])  # noqa: RUF071 (they are not paths)


def _found(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.search(text)
    return match[0] if match else ""
