"""Put a scene into words: a sentence that tells its course and how it sounds, or a short label."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

from act_core.attributes import names
from act_core.attributes.names import Attributes
from act_core.captioning.cues import FAST_BPM, SLOW_BPM, length_of
from act_training.builtin.text.grammar import article_for, with_s
from act_training.builtin.text.phrases import Manner, family_of, manner_of
from act_training.builtin.text.scenes import THROUGHOUT, Scene, Sound

MAX_LABEL_SOUNDS = 2
NOUN_SHARE = 0.85  # of the sentences for a sound whose first form is a noun

_NUMBERS = ("a single", "two", "three", "four", "five", "six", "seven", "eight")
_PITCHES = {"low": "low", "high": "high-pitched"}
# Every word that this module can add to a scene's clauses and labels.
WORDS = (
    *_NUMBERS,
    *_PITCHES.values(),
    ", and an then while as once twice times short steady steadily echoing with echo repeated repeatedly",
    "slow slowly rapid rapidly fades away grows growing louder fading passing from left to right at length",
    "throughout in the background fast moderate tempo major minor key pitch high",
)


class Part(NamedTuple):
    text: str
    sound: Sound | None = None  # that it speaks of


def sentence(scene: Scene, random: Random) -> list[Part]:
    front = [sound for sound in scene.sounds if sound.place != THROUGHOUT and not sound.is_background]
    if len(front) == 1:
        parts = [_described(front[0], scene, random)]
    else:
        parts = list(_course(front, is_long=length_of(scene.duration_s) == "long"))
    for sound in scene.sounds:
        if sound.place == THROUGHOUT:
            parts += [Part(", with"), Part(sound.phrases.label, sound), Part("throughout")]
        elif sound.is_background:
            parts += [Part("while"), Part(sound.clause, sound), Part("in the background")]
    return parts


def label(scene: Scene) -> list[Part]:
    """A few words for the first two sounds. In a sequence, only the first at each place counts."""
    sounds = [sound for sound in scene.sounds if sound.place != THROUGHOUT]
    if scene.places > 1:
        sounds = [next(together) for _, together in groupby(sounds, lambda sound: sound.place)]
    first, *others = [Part(sound.phrases.label, sound) for sound in sounds[:MAX_LABEL_SOUNDS]]
    return [first, Part("then" if scene.places > 1 else "and"), *others] if others else [first]


def _course(sounds: Sequence[Sound], *, is_long: bool) -> Iterator[Part]:
    places = [list(together) for _, together in groupby(sounds, lambda sound: sound.place)]
    for place, together in enumerate(places):
        if place:
            yield Part(", and then" if place == 2 else ", then")
        for index, sound in enumerate(together):
            if index:
                yield Part(_link(together, index))
            yield Part(sound.clause, sound)
            if is_long and len(places) > 1 and len(together) == 1 and manner_of(sound.name) is Manner.SPEECH:
                yield Part("at length")


def _link(together: Sequence[Sound], index: int) -> str:
    """A sentence with "and" twice reads as a list."""
    if index == 2:
        return "and"
    is_list = len(together) > 2 or any(" and " in sound.clause for sound in together)
    return "while" if is_list and together[1].link == "and" else together[1].link


def _described(sound: Sound, scene: Scene, random: Random) -> Part:
    """A sound that is heard alone, so that the scene's attributes are its own."""
    attributes = dict(scene.attributes)
    length = length_of(scene.duration_s)
    manner = manner_of(sound.name)
    if length in ("short", "brief") or names.COUNT in attributes:  # every hit fades
        attributes.pop(names.LEVEL, None)
    if any(other.is_background for other in scene.sounds):
        attributes = {name: value for name, value in attributes.items() if name == names.COUNT}
    if manner not in (Manner.CALL, Manner.EVENT):
        for name in (names.COUNT, names.REPETITION, names.PACE):
            attributes.pop(name, None)

    noun = sound.phrases.noun
    is_repeated = attributes.get(names.REPETITION) == "repeated"
    prefers_noun = sound.phrases.prefers_noun and random.random() < NOUN_SHARE
    if noun and (names.COUNT in attributes or prefers_noun or (is_repeated and names.PACE in attributes)):
        # "A short metallic hit" says more than "a single" one. Of a knock or a shot, the count says more.
        family = family_of(sound.name)
        is_short = length == "short" and family is not None and noun == family.phrases.noun
        if is_short and attributes.get(names.COUNT) == 1:
            del attributes[names.COUNT]
        return Part(_noun_phrase(noun, attributes, is_short=is_short), sound)
    if manner is Manner.MUSIC:
        return Part(" ".join([sound.clause, *_musical(attributes)]), sound)
    if manner is Manner.SPEECH and length == "long":
        return Part(f"{sound.clause} at length", sound)
    return Part(" ".join([sound.clause, *_adverbs(sound, attributes, manner)]), sound)


def _noun_phrase(noun: str, attributes: Attributes, *, is_short: bool) -> str:
    count = int(attributes.get(names.COUNT, 0))
    is_plural = count > 1 or attributes.get(names.REPETITION) == "repeated"
    adjectives = []
    if names.PACE in attributes:
        adjectives.append("slow" if attributes[names.PACE] == "slow" else "rapid")
    elif is_plural and not count:
        adjectives.append("repeated")
    elif is_short and not is_plural:
        adjectives.append("short")
    elif attributes.get(names.LEVEL) == "steady":
        adjectives.append("steady")
    if attributes.get(names.SPACE) == "echoing":
        adjectives.append("echoing")
    elif names.PITCH in attributes and not (count > 1 and adjectives):
        adjectives.append(_PITCHES[str(attributes[names.PITCH])])

    words = [*adjectives, with_s(noun) if is_plural else noun]
    if count:
        words.insert(0, _NUMBERS[count - 1])
    elif not is_plural:
        words.insert(0, article_for(words[0]))
    return " ".join([*words, *_change(attributes)])


def _adverbs(sound: Sound, attributes: Attributes, manner: Manner) -> Iterator[str]:
    count = int(attributes.get(names.COUNT, 0))
    if count > 1 or (count and manner is Manner.CALL):
        yield names.in_words(attributes)[names.COUNT]
    elif names.PACE in attributes:
        yield "slowly" if attributes[names.PACE] == "slow" else "rapidly"
    elif attributes.get(names.REPETITION) == "repeated":
        yield "repeatedly"
    elif attributes.get(names.LEVEL) == "steady" and manner is Manner.CONTINUOUS:
        yield "steadily"
    if attributes.get(names.SPACE) == "echoing" and " with " not in sound.clause:
        yield "with an echo"
    elif names.PITCH in attributes and sound.clause.startswith("something") and sound.clause.count(" ") == 1:
        yield f"at a {attributes[names.PITCH]} pitch"
    if manner is not Manner.SPEECH:
        yield from _change(attributes, has_passed=" pass" in sound.clause)


def _change(attributes: Attributes, *, has_passed: bool = False) -> Iterator[str]:
    if names.MOVEMENT in attributes:
        yield f"{'' if has_passed else ', passing '}from {attributes[names.MOVEMENT]}"
    elif attributes.get(names.LEVEL) == "rising":
        yield ", growing louder"
    elif attributes.get(names.LEVEL) == "fading":
        yield ", fading away"


def _musical(attributes: Attributes) -> Iterator[str]:
    if names.TEMPO_BPM in attributes:
        bpm = float(attributes[names.TEMPO_BPM])
        yield f"at a {'slow' if bpm < SLOW_BPM else 'fast' if bpm > FAST_BPM else 'moderate'} tempo"
    if names.KEY in attributes:
        yield f"in a {str(attributes[names.KEY]).split()[-1]} key"
    if names.TEMPO_BPM not in attributes and names.KEY not in attributes:
        yield from _change(attributes)
