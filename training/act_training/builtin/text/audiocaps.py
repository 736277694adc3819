"""Simplify AudioCaps' captions to what tags can support, and align them with their sounds."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence

from act_core.captioning.constraints import ORDER_WORDS
from act_core.class_ids import FEMALE_SPEECH, MALE_SPEECH, SPEECH
from act_core.models.vocabulary import split_words
from act_core.ontology import ClassId
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.composition import AlignedCaption, Order
from act_training.builtin.text.lexicon import Lexicon, distinctive_stems
from act_training.builtin.text.phrases import mentions, phrases
from act_training.data.corpus import ancestors, column_of

MIN_WORDS = 3
# No tag says how far away, how loud or how often.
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
_REPLACEMENTS = {
    r"\b(adult )?male\b(?! voice| speech)": "man",
    r"\b(adult )?female\b(?! voice| speech)": "woman",
    r"\ban (?=[^aeiou])": "a ",
    r"\ba (?=[aeio])": "an ",
    r"\b(a|an) (man|woman) and (man|woman)\b": r"a \2 and a \3",
}
_UNCLEAR_ORDER = re.compile(r"\b(after|follows?|following)\b")
_ONE_SPEAKER = re.compile(r"\ba (man|woman)\b")


def plain_words(caption: str) -> list[str]:
    text = _EMBELLISHMENT.sub("", " ".join(split_words(caption)))
    text = " ".join(text.split())
    for pattern, replacement in _REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text)
    return text.split()


def aligned_versions(
    words: Sequence[str], labels: Collection[ClassId], lexicon: Lexicon
) -> Iterator[AlignedCaption]:
    """The caption itself and, if it has one speaker, a version for when the tags give no sex."""
    if caption := align(words, labels, lexicon):
        yield caption
    neutral_text, speaker_count = _ONE_SPEAKER.subn("a person", " ".join(words))
    neutral_labels = set(labels) - {MALE_SPEECH, FEMALE_SPEECH}
    if speaker_count == 1 and (caption := align(neutral_text.split(), neutral_labels, lexicon)):
        yield caption


def align(words: Sequence[str], labels: Collection[ClassId], lexicon: Lexicon) -> AlignedCaption | None:
    """None if the caption has a word, or states an order, that its sounds do not support."""
    if len(words) < MIN_WORDS or words[-1] in FUNCTION_WORDS or _UNCLEAR_ORDER.search(" ".join(words)):
        return None
    positions = _locate_sounds(words, labels)
    implied = ancestors(positions)
    positions = {class_id: position for class_id, position in positions.items() if class_id not in implied}
    order = _order_of(words, positions)
    if order is None or not lexicon.supports(order, words):
        return None

    optional: set[ClassId] = set()
    if ORDER_WORDS.isdisjoint(words):
        # "Bees buzz" should follow from a bee alone, as well as from a bee and a buzz.
        optional = {class_id for class_id in order if lexicon.supports(order.keys() - {class_id}, words)}
    class_of_word = _class_of_each_word(words, positions, lexicon)
    return AlignedCaption(tuple(words), order, class_of_word, frozenset(optional.difference(labels)))


def _locate_sounds(words: Sequence[str], labels: Collection[ClassId]) -> dict[ClassId, int]:
    """The position of the first word for each sound: by its pattern or, for a label, by its clause."""
    positions = {class_id: matched.start for class_id, matched in mentions(words).items()}
    if SPEECH not in positions:  # "a man laughs" is no evidence of a man's speech
        positions = {
            class_id: at for class_id, at in positions.items() if SPEECH not in ancestors([class_id])
        }
    for label in sorted(set(labels) - positions.keys(), key=column_of):
        clause_stems = distinctive_stems(phrases()[label].clauses[0].split())
        if clause_stems and clause_stems <= distinctive_stems(words):
            matching = [at for at, word in enumerate(words) if distinctive_stems([word]) & clause_stems]
            positions[label] = matching[0]
    return positions


def _order_of(words: Sequence[str], positions: Mapping[ClassId, int]) -> Order | None:
    """Words such as "then" divide a caption into parts. None if any part has no sound."""
    dividers = [position for position, word in enumerate(words) if word in ORDER_WORDS]
    order = {class_id: bisect_left(dividers, position) for class_id, position in positions.items()}
    return order if len(set(order.values())) == len(dividers) + 1 else None


def _class_of_each_word(
    words: Sequence[str], positions: Mapping[ClassId, int], lexicon: Lexicon
) -> dict[int, ClassId]:
    """A distinctive word belongs to the nearest sound that allows it."""
    class_of_word = {}
    for position, word in enumerate(words):
        candidates = [class_id for class_id in positions if lexicon.supports([class_id], [word])]
        if candidates and distinctive_stems([word]):
            class_of_word[position] = min(
                candidates, key=lambda class_id: abs(positions[class_id] - position)
            )
    return class_of_word
