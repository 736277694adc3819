"""Rank a span's captions by how well its tags support them. No caption is added or changed.

A beam's probability is shared among its wordings, so "a person laughs" and "someone giggles" can both lose
to "a baby cries", which the tagger thinks half as likely.
"""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from act_core import class_ids as ids
from act_core.captioning.constraints import SHARED_WORDS, stem
from act_core.captioning.families import Ancestors
from act_core.models.bridges import Cue
from act_core.ontology import ClassId, Ontology
from act_core.timeline import Alternative

MIN_SCORE = 0.15
WEIGHT = 3.0  # in log-probability, for each unit of a tag's score
SPEAKING_STEMS = frozenset(["speak", "talk"])  # either names speech
GENERAL_STEMS = frozenset(map(stem, SHARED_WORDS | {"it", "is", "very", "person"})) - SPEAKING_STEMS
UNRELATED = frozenset([ids.DOG, ids.SIREN])  # what their captions share is a house style's, and names nothing


class TagSupport:
    def __init__(
        self, ontology: Ontology, ancestors: Ancestors, taught_ids: Collection[ClassId] = ()
    ) -> None:
        self._ontology = ontology
        self._ancestors = ancestors
        self._ignored = ids.ENVIRONMENTS.union(taught_ids)  # a taught sound is said in the user's words

    def tags(self, cues: Sequence[Cue]) -> dict[ClassId, float]:
        """Those that count. A kind gets its family's score, so that "music" does not beat "a guitar"."""
        scores = {
            cue.name: cue.score
            for cue in cues
            if cue.score >= MIN_SCORE and cue.name in self._ontology and cue.name not in self._ignored
        }
        return {tag: max(scores.get(one, 0) for one in (tag, *self._ancestors[tag])) for tag in scores}

    def ranked(
        self,
        captions: Sequence[Alternative],
        tags: Mapping[ClassId, float],
        class_captions: Mapping[ClassId, Alternative],
    ) -> list[Alternative]:
        """A caption names a tag if it has a word of the tag's name, or of the decoder's caption for it."""
        house_style = frozenset.intersection(*(_stems(class_captions[tag].caption) for tag in UNRELATED))
        stems = {
            tag: _stems(f"{self._ontology.name(tag)} {class_captions[tag].caption}") - house_style
            for tag in tags
        }
        supports = [
            max((tags[tag] for tag in tags if stems[tag] & said), default=0)
            for said in (_stems(one.caption) for one in captions)
        ]
        rescored = [
            Alternative(one.caption, one.score * math.exp(WEIGHT * (support - max(supports))))
            for one, support in zip(captions, supports, strict=True)
        ]
        return sorted(rescored, key=lambda one: -one.score)


@lru_cache(maxsize=2_048)  # a class's caption is asked for again and again
def _stems(text: str) -> frozenset[str]:
    stems = frozenset(map(stem, re.findall(r"\w+", text.lower()))) - GENERAL_STEMS
    return stems | SPEAKING_STEMS if stems & SPEAKING_STEMS else stems
