"""What a caption claims, read from its words."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum

from act_core.class_ids import CHOIR, MUSIC, RINGTONE, SHOUT, SINGING, SPEECH
from act_core.models.vocabulary import split_words
from act_core.ontology import ClassId, audioset
from act_training.builtin.text.phrases import distinctive_stems, phrases
from act_training.class_ids import CHEERING, CHILDREN_PLAYING, CROWD, HUMMING, WHISTLING
from act_training.data.corpus import with_ancestors
from act_training.data.stemming import stems

_SPEECH_WORDS = re.compile(r"speak|talk|speech|conversation|narrat")
_MUSIC_WORDS = re.compile(
    r"music|(?<!birds )(?<!chirp and )\bsing|\bsong|(?<!ringtone )(?<!children )(?<!effect )\bplay"
    r"|drum|cymbal|guitar|pluck|gong|tambourine|shaker|maracas|wood block|didgeridoo"
)
_HOW_IT_SOUNDS = re.compile(
    r", (fading|growing|passing).*|\b(\w+ times|twice|once|\w+ly"
    r"|with an echo|at a \w+ (pitch|tempo)|in a \w+ key)\b"
)
# One word after "and" is a second verb, as in "talks and laughs". Any more are taken for a second sound.
_SECOND_SOUND = re.compile(r"\b(then|followed|before|after|while|throughout|(and|as) (?!it |they )\S+ \S+)\b")
_NUMBERS = {"single": 1, "once": 1, "twice": 2} | {
    word: number for number, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight"], 2)
}
# Voices that may or may not hold words, and tunes that may or may not be music.
_AMBIGUOUS = {CHILDREN_PLAYING, CROWD, CHEERING, SHOUT, WHISTLING, RINGTONE, HUMMING}


class Content(Enum):
    SPEECH = "speech"
    MUSIC = "music"
    NEITHER = "neither"


def has_name_of(class_id: ClassId, caption: str) -> bool:
    """Whether the caption has a distinctive word of AudioSet's own name for the class."""
    name_words = re.findall(r"[a-z]+", audioset().name(class_id).lower())
    caption_words = re.findall(r"[a-z]+", caption.lower())
    return not _key_stems(name_words).isdisjoint(stems(caption_words))


def names_class(class_id: ClassId, caption: str) -> bool:
    """Whether the caption names the class by one of its model-labelled phrases or patterns."""
    entry = phrases()[class_id]
    if entry.pattern and entry.pattern.search(caption.lower()):
        return True
    caption_stems = stems(split_words(caption))
    return any(
        _key_stems(phrase.split()) <= caption_stems
        for phrase in (*entry.clauses, entry.noun or entry.label, entry.label)
    )


def names_any(class_ids: Iterable[ClassId], caption: str) -> bool:
    return any(names_class(class_id, caption) for class_id in class_ids)


def claims_second_sound(caption: str) -> bool:
    """Or an order."""
    return bool(_SECOND_SOUND.search(" ".join(_HOW_IT_SOUNDS.sub("", caption.lower()).split())))


def stated_count(caption: str) -> int | None:
    """Not by "a" alone, which says little in "a dog barks"."""
    return next((_NUMBERS[word] for word in split_words(caption) if word in _NUMBERS), None)


def content_of_caption(caption: str) -> Content | None:
    """None if it mentions both speech and music."""
    text = caption.lower()
    return _content(has_speech=bool(_SPEECH_WORDS.search(text)), has_music=bool(_MUSIC_WORDS.search(text)))


def content_of_labels(labels: Iterable[ClassId]) -> Content | None:
    """None if the clip has both speech and music, or a sound that could be taken for either."""
    present = with_ancestors(labels)
    if present & _AMBIGUOUS:
        return None
    return _content(has_speech=SPEECH in present, has_music=bool(present & {MUSIC, SINGING, CHOIR}))


def _content(*, has_speech: bool, has_music: bool) -> Content | None:
    if has_speech:
        return None if has_music else Content.SPEECH
    return Content.MUSIC if has_music else Content.NEITHER


def _key_stems(words: Sequence[str]) -> set[str]:
    return distinctive_stems(words) or stems(words)
