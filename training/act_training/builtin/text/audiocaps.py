"""People's captions as stories, cut down to what tags could support."""

import re
from collections.abc import Iterator, Sequence

from act_core import class_ids as ids
from act_core.captioning.constraints import ORDER_WORDS
from act_core.models.vocabulary import split_words
from act_core.ontology import ClassId
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.composition import Story
from act_training.builtin.text.lexicon import Lexicon, telling
from act_training.builtin.text.phrases import mentions, phrases
from act_training.data.corpus import ancestors, column_of

# No tag tells how far away, how loud or how often.
_EMBELLISHMENT = re.compile(
    r"""\b(
        (far\ |off\ )?in\ the\ (far\ )?(distance|foreground) | in\ (the\ )?background
        | far\ away | close\ by | nearby | outside
        | (a\ few|several|multiple|many|two|three|four)\ times | twice | once | (a\ )?(series|lot)\ of
        | at\ (a\ )?\w+\ (speed|pace|rate|volume) | in\ a\ foreign\ language
        | very | some | several | multiple | (high|low)[\ -](pitched|frequency)
        | (loud|soft|quiet|faint|brief|light|continuous|constant|rapid)(ly)?
        | (quick|slow|repeated|consistent|intermittent|rhythmic|strong|sharp|gent|heavi|steadi)ly
        | distant | muffled | repetitive | intermittent | rhythmic | young | ongoing | strong
    )\b""",
    re.VERBOSE,
)
_PLAINER = {
    r"\b(adult )?male\b(?! voice| speech)": "man",
    r"\b(adult )?female\b(?! voice| speech)": "woman",
    r"\ban (?=[^aeiou])": "a ",
    r"\ba (?=[aeio])": "an ",
    r"\b(a|an) (man|woman) and (man|woman)\b": r"a \2 and a \3",
}
_UNCLEAR_ORDER = re.compile(r"\b(after|follows?|following)\b")
_ONE_SPEAKER = re.compile(r"\ba (man|woman)\b")
_SPEECH = ids.SPEECH
_SPEAKERS = {ids.MALE_SPEECH, ids.FEMALE_SPEECH}


def plain_words(caption: str) -> list[str]:
    text = " ".join(_EMBELLISHMENT.sub("", " ".join(split_words(caption))).split())
    for pattern, replacement in _PLAINER.items():
        text = re.sub(pattern, replacement, text)
    return text.split()


def stories_of(words: Sequence[str], labels: Sequence[ClassId], lexicon: Lexicon) -> Iterator[Story]:
    """The caption; and if it names one speaker, the caption as it reads when no tag tells their sex."""
    if story := parse_story(words, labels, lexicon):
        yield story
    neutral, count = _ONE_SPEAKER.subn("a person", " ".join(words))
    if count == 1 and (story := parse_story(neutral.split(), [*{*labels} - _SPEAKERS], lexicon)):
        yield story


def parse_story(words: Sequence[str], labels: Sequence[ClassId], lexicon: Lexicon) -> Story | None:
    """None if the caption says something, or tells an order, that its sounds would not support."""
    named = {label: positions.start for label, positions in mentions(words).items()}
    if _SPEECH not in named:  # "a man laughs" is no evidence of a man's speech
        named = {label: position for label, position in named.items() if _SPEECH not in ancestors([label])}
    for label in sorted(set(labels) - named.keys(), key=column_of):
        if (own := telling(phrases()[label].clauses[0].split())) and own <= telling(words):
            named[label] = next(at for at, word in enumerate(words) if telling([word]) & own)
    if not named or len(words) < 3 or words[-1] in FUNCTION_WORDS or not lexicon.supports(named, words):
        return None

    changes = [position for position, word in enumerate(words) if word in ORDER_WORDS]
    implied = ancestors(named)
    turns = {label: sum(c < at for c in changes) for label, at in named.items() if label not in implied}
    if _UNCLEAR_ORDER.search(" ".join(words)) or set(turns.values()) != set(range(len(changes) + 1)):
        return None
    if not lexicon.supports(turns, words):
        return None
    named_by = {}
    for position, word in enumerate(words):
        owners = [label for label in turns if telling([word]) and lexicon.supports([label], [word])]
        if owners:
            named_by[position] = min(owners, key=lambda label: abs(named[label] - position))
    # "Bees buzz" should follow from a bee alone, as well as from a bee and a buzz.
    spare = [label for label in turns if lexicon.supports(turns.keys() - {label}, words) and not changes]
    return Story(tuple(words), turns, named_by, frozenset({*spare} - {*labels}))
