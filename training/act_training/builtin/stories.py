"""Captions with the sounds behind them: people's captions parsed, and others composed for every class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from act_core.classes import audioset_classes
from act_core.models.vocabulary import split_words
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.phrases import mentions, phrases
from act_training.data.corpus import ancestors, class_index

_THEN = {"followed", "then", "before"}
_UNCLEAR_ORDER = re.compile(
    r"\b(after|afterwards?|follows?|following|ending|finally|proceeded|preceded|again)\b"
)
_CONTINUOUS = re.compile(r"is|are|(?!\w*thing$|during$)\w*[aeiouy]\w*ing")
_ONE_SPEAKER = re.compile(r"\b(a man|a woman|an adult male|an adult female)\b")
_SPEAKERS = ("Male speech, man speaking", "Female speech, woman speaking")
_SHARED_VERBS = {"plays", "sounds", "runs", "heard", "someone", "something", "person"}


@dataclass(frozen=True)
class Story:
    words: tuple[str, ...]
    turns: dict[int, int | None]  # each class heard, and its place in the order of events (None: throughout)
    named_by: dict[int, int]  # word position to the class that it names
    faint: frozenset[int] = frozenset()  # in the words but not the labels: a tagger may barely hear it
    composed: bool = False

    @property
    def ordered(self) -> bool:
        return len(set(self.turns.values()) - {None}) > 1

    @property
    def in_simple_present(self) -> bool:
        """Like "a dog barks", and unlike "a dog is barking" or "barking of a dog" in tense."""
        return not any(map(_CONTINUOUS.fullmatch, self.words))


def parse_story(caption: str, labels: Sequence[int]) -> Story | None:
    """A person's caption, or None if it tells an order that no tags could support."""
    words = split_words(caption)
    named = mentions(words)
    changes = [position for position, word in enumerate(words) if word in _THEN]
    turns: dict[int, int | None] = dict.fromkeys(labels)
    for label, position in named.items():
        turn = sum(change < position for change in changes)
        turns |= {parent: turn for parent in ancestors([label]) & turns.keys() if turns[parent] is None}
        turns[label] = turn
    every_turn_is_heard = set(turns.values()) >= set(range(len(changes) + 1))
    if not turns or _UNCLEAR_ORDER.search(" ".join(words)) or (changes and not every_turn_is_heard):
        return None
    named_by = {position: label for label, position in named.items()}
    return Story(tuple(words), turns, named_by, faint=frozenset(named.keys() - labels))


def without_speaker(caption: str, labels: Sequence[int]) -> Story | None:
    """The caption as it should read when no tag tells the speaker's sex, if it names one speaker."""
    neutral, count = _ONE_SPEAKER.subn("someone", caption.lower())
    speakers = {class_index()[label] for label in _SPEAKERS}
    story = parse_story(neutral, [label for label in labels if label not in speakers]) if count == 1 else None
    return story if story and not speakers & story.turns.keys() else None


def compose_story(labels: Sequence[int], random: Random, *, in_sequence: bool = False) -> Story:
    """A clause for each of up to three sounds: the most specific, and none repeating another's words."""
    implied = ancestors(labels)
    specific = [label for label in labels if label not in implied]
    events = [label for label in specific if not _is_setting(label)] or specific[:1]
    clauses: dict[int, list[str]] = {}
    for label in sorted(events, key=lambda label: "something" in phrases()[label].clauses[0]):
        choices = phrases()[label].clauses
        words = (choices[0] if random.random() < 0.5 else random.choice(choices)).split()
        if len(clauses) < 3 and not any(_stems(words) & _stems(other) for other in clauses.values()):
            clauses[label] = words

    order = random.sample(list(clauses), len(clauses))
    story = Story((), dict.fromkeys(labels), {}, composed=True)
    for turn, label in enumerate(order):
        if turn:
            links = (
                ["then", "and then"] if in_sequence else ["and"] if turn > 1 else ["while", "while", "and"]
            )
            story = replace(story, words=(*story.words, *random.choice(links).split()))
        for position, word in enumerate(clauses[label], start=len(story.words)):
            if word not in FUNCTION_WORDS:
                story.named_by[position] = label
        story.turns[label] = turn if in_sequence else 0
        story = replace(story, words=(*story.words, *clauses[label]))
    return story


def _is_setting(label: int) -> bool:
    return audioset_classes()[label].label.startswith(("Inside,", "Outside,", "Silence", "Field recording"))


def _stems(words: Sequence[str]) -> set[str]:
    return {word[:4] for word in words if word not in FUNCTION_WORDS and word not in _SHARED_VERBS}
