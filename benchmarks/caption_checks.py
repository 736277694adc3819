"""What a caption claims, read from its words."""

import re
from collections.abc import Iterable

from act_core import class_ids as ids
from act_core.models.vocabulary import split_words
from act_core.ontology import ClassId, audioset
from act_training.builtin.text.lexicon import telling
from act_training.builtin.text.phrases import phrases
from act_training.data.corpus import ancestors, parse_labels
from act_training.data.stemming import stem

_SPEECH = re.compile(r"speak|talk|speech|conversation|narrat")
_MUSIC = re.compile(
    r"music|(?<!birds )(?<!chirp and )\bsing|\bsong|(?<!ringtone )(?<!children )(?<!effect )\bplay"
    r"|drum|cymbal|guitar|pluck|gong|tambourine|shaker|maracas|wood block|didgeridoo"
)
# Voices that may or may not hold words, and tunes that may or may not be music.
_DEBATABLE = ("Children playing", "Crowd", "Cheering", "Shout", "Whistling", "Ringtone", "Humming")


def has_name_of(label: ClassId, caption: str) -> bool:
    """Whether it has a telling word of AudioSet's own name for the class."""
    name = re.findall(r"[a-z]+", audioset()[label].label.lower())
    said = re.findall(r"[a-z]+", caption.lower())
    return bool((telling(name) or set(map(stem, name))) & set(map(stem, said)))


def names_class(label: ClassId, caption: str) -> bool:
    """Whether it names the class by one of the model-labelled phrases or patterns for it."""
    entry, said = phrases()[label], set(map(stem, split_words(caption)))
    texts = (text.split() for text in (*entry.clauses, entry.label))
    by_phrase = any((telling(words) or set(map(stem, words))) <= said for words in texts)
    return by_phrase or bool(entry.pattern and entry.pattern.search(caption.lower()))


def kind_said(caption: str) -> tuple[bool, bool]:
    """Whether it tells of speech, and of music."""
    return bool(_SPEECH.search(caption.lower())), bool(_MUSIC.search(caption.lower()))


def kind_labelled(labels: Iterable[ClassId]) -> tuple[bool, bool] | None:
    """As `kind_said`, or None if the clip is both, or could be taken for either."""
    every = {*labels, *ancestors(labels)}
    speech = ids.SPEECH in every
    music = not every.isdisjoint([ids.MUSIC, ids.SINGING, ids.CHOIR])
    debatable = not every.isdisjoint(parse_labels("|".join(_DEBATABLE)))
    return None if debatable or (speech and music) else (speech, music)
