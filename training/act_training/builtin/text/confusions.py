"""What the real tagger makes of clips that it did not train on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from act_core.audio.windows import WINDOW_S
from act_core.captioning.cues import CATEGORIES_READ, TAGS_READ
from act_core.ontology import ClassId, audioset
from act_core.tagging.scores import ClassScores
from act_training.builtin.held_out import HeldOutScores
from act_training.builtin.text.phrases import effect_phrases, family_of
from act_training.data.corpus import parse_labels, read_rows, with_ancestors

UNSEEN_TABLES = ("effects.csv", "everyday.csv")
HEARD_SCORE = 0.2  # a sound of a mixture must score this alone, or the caption would claim what is not heard
MIN_LENDERS = 5
ANY = "any"


class Hearing(NamedTuple):
    """One clip: what it is, and the tagger's leading scores for it."""

    labels: tuple[ClassId, ...]
    effects: tuple[str, ...]  # its CatID and its own label, where effects.tsv has them
    duration_s: float
    tags: dict[ClassId, float]
    categories: dict[str, float]

    def score_of(self, sound: str) -> float:
        if sound in self.effects and sound not in self.categories and self.labels:
            return max(self.tags.get(label, 0) for label in self.labels) * (not sound[0].isupper())
        return self.tags.get(sound) or self.categories.get(sound, 0)


def hearings_by_sound(corpus: Path, held_out: HeldOutScores) -> dict[str, list[Hearing]]:
    """By each of a clip's labels and effects."""
    unseen = [one for table in UNSEEN_TABLES for one in _hearings(corpus / table, held_out)]
    by_sound = defaultdict(list)
    for hearing in (*unseen, *_with_borrowed_tags(_hearings(corpus / "clips.csv", held_out), unseen)):
        for sound in (*hearing.labels, *hearing.effects):
            by_sound[sound].append(hearing)
    return dict(by_sound)


def _with_borrowed_tags(trained_on: Iterable[Hearing], unseen: Iterable[Hearing]) -> Iterator[Hearing]:
    """The encoders know these too well, so each gets the tags of an unseen clip of its kind or family."""
    lenders: dict[object, list[Hearing]] = defaultdict(list)
    for hearing in unseen:
        if hearing.labels and hearing.score_of(hearing.labels[0]) >= HEARD_SCORE:
            for group in _groups(hearing.labels[0]):
                lenders[group].append(hearing)
    random = Random(0)
    for hearing in trained_on:
        groups = _groups(hearing.labels[0]) if hearing.labels and lenders else ()
        if hearing.effects:  # only its own tags tell it from the rest of its class
            yield hearing
        elif groups:
            alike = next((lenders[one] for one in groups if len(lenders[one]) >= MIN_LENDERS), lenders[ANY])
            lender = random.choice(alike)
            replaced = with_ancestors(lender.labels) - with_ancestors(hearing.labels)
            score = lender.score_of(lender.labels[0])
            tags = {one: lender.tags[one] for one in lender.tags if one not in replaced}
            tags |= {label: score * random.uniform(0.5, 1) for label in hearing.labels}
            yield hearing._replace(tags=tags | {hearing.labels[0]: score})


def _groups(label: ClassId) -> tuple[object, ...]:
    """The narrowest first."""
    return label, family_of(label), ANY


def _hearings(table: Path, held_out: HeldOutScores) -> Iterator[Hearing]:
    positions = {file: position for position, file in enumerate(held_out.files)}
    cat_ids = tuple(held_out.cat_ids)
    for row in read_rows(table, "file", "labels", "split") if table.exists() else ():
        if row["split"] == "train" and row["file"] in positions:
            position = positions[row["file"]]
            yield Hearing(
                parse_labels(row["labels"]),
                tuple(name for name in (row.get("ucs", ""), row["source_label"]) if name in effect_phrases()),
                float(row.get("seconds") or WINDOW_S),
                ClassScores(audioset().ids, held_out.scores[position]).best(TAGS_READ),
                ClassScores(cat_ids, held_out.categories[position]).best(CATEGORIES_READ),
            )
