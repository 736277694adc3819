"""The scenes that people described, in AudioCaps and Clotho, with their sounds derived from their words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from act_core.captioning.cues import SPEAKERS
from act_core.class_ids import SPEECH
from act_core.ontology import ClassId, audioset
from act_training.builtin.text.grammar import Clause, Grammar
from act_training.builtin.text.phrases import distinctive_stems, family_of, mentions, phrases
from act_training.builtin.text.scenes import Scene, Sound
from act_training.data.corpus import ancestors, column_of, parse_labels, read_rows

MOST_SOUNDS = 3

_ONE_PERSON = re.compile(r"\ba (man|woman|child)\b")
_PEOPLE = re.compile(r"\b(a (wo)?man and a (wo)?man|men|women|children)\b")

Caption = tuple[str, frozenset[ClassId]]  # with its clip's labels, if it has any


def read_captions(corpus: Path) -> list[Caption]:
    audiocaps = read_rows(corpus / "text" / "audiocaps_train.csv.gz", "caption", "labels")
    captions = [(row["caption"], frozenset(parse_labels(row["labels"]))) for row in audiocaps]
    clotho = corpus / "text" / "clotho_train.csv.gz"
    for row in read_rows(clotho, "caption_1") if clotho.exists() else ():
        captions += [(text, frozenset()) for column, text in row.items() if column.startswith("caption")]
    return captions


def described_scenes(captions: Sequence[Caption], min_word_count: int) -> list[Scene]:
    """A clause is left out if it has a rare word, or names no class."""
    grammar = Grammar(text for text, _ in captions)
    clauses_by_caption = [list(grammar.clauses(text)) for text, _ in captions]
    counts = Counter(word for clauses in clauses_by_caption for one in clauses for word in one.text.split())
    common = {word for word, count in counts.items() if count >= min_word_count}
    scenes = []
    for clauses, (_, labels) in zip(clauses_by_caption, captions, strict=True):
        if sounds := tuple(_sounds(clauses, labels, common))[:MOST_SOUNDS]:
            scenes.append(Scene(sounds, labels))
    return scenes


def is_distinct(sound: Sound, others: Iterable[Sound]) -> bool:
    """Whether it can be said beside the others without saying a thing twice."""
    for other in others:
        speakers = [one.class_ids.intersection(SPEAKERS) for one in (sound, other)]
        if all(speakers) and speakers[0].isdisjoint(speakers[1]) and sound.place != other.place:
            continue
        if _stems(sound.clause) & _stems(other.clause) or are_related(sound.name, other.name):
            return False
        if SPEECH in sound.class_ids & other.class_ids:
            return False
    return True


def is_covered(label: ClassId, sounds: Iterable[Sound]) -> bool:
    """Whether a clause already speaks of it, or of something much like it."""
    said = {class_id for sound in sounds for class_id in sound.class_ids}
    return any(are_related(label, one) or family_of(label) is family_of(one) for one in said)


@cache
def are_related(one: str, other: str) -> bool:
    """Whether they are the same, or one is a kind of the other."""
    if one not in audioset() or other not in audioset():
        return one == other
    return one == other or one in ancestors([other]) or other in ancestors([one])


def without_speaker(sound: Sound) -> Sound:
    """For when the tags do not tell who it is."""
    name = SPEECH if sound.name in SPEAKERS else sound.name
    clause = _anonymous(sound.clause)
    return replace(
        sound, name=name, clause=clause, phrases=phrases()[name], class_ids=sound.class_ids - set(SPEAKERS)
    )


def _sounds(clauses: Iterable[Clause], labels: Collection[ClassId], common: set[str]) -> Iterator[Sound]:
    sounds: list[Sound] = []
    is_later = False
    for link, text in clauses:
        is_later |= link == "then"
        class_ids = _classes_of(text, labels)
        if SPEECH not in class_ids:  # "a man laughs" is no evidence of a man's speech
            class_ids -= set(SPEAKERS)
            text = _anonymous(text)
        if class_ids and common.issuperset(text.split()):
            name = max(class_ids - ancestors(class_ids), key=lambda one: (one in labels, -column_of(one)))
            place = sounds[-1].place + is_later if sounds else 0
            sound = Sound(name, text, phrases()[name], class_ids, place, "and" if link == "then" else link)
            if is_distinct(sound, sounds):
                sounds.append(sound)
                is_later = False
                yield sound


def _classes_of(clause: str, labels: Iterable[ClassId]) -> frozenset[ClassId]:
    """By their patterns or, for the clip's labels, by the words of their own label."""
    named = [label for label in labels if frozenset() < _stems(phrases()[label].label) <= _stems(clause)]
    return mentions(clause).union(named)


def _anonymous(clause: str) -> str:
    return _ONE_PERSON.sub("a person", _PEOPLE.sub("people", clause))


@cache
def _stems(text: str) -> frozenset[str]:
    return frozenset(distinctive_stems(text.split()))
