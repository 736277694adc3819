"""Weigh the evidence about a sound, and suggest its category.

The audio gives each category a probability. Every other clue multiplies it, as in naive Bayes. The weights
were chosen on the training effects, with `benchmarks.categories`.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Self

from act_core.formats.ucs_words import all_categories
from act_core.library.categories.lexicon import Shares, companions_of, shares_of, terms_in
from act_core.ontology import Category, find_category

COUNT = 3
SURE = 0.85  # under this probability of the right Category, a suggestion is a guess

WORD_ODDS = 8  # that a word which names only one category is right about it
USERS_WEIGHT = 2.0
NAME_WEIGHT = 1.0
DESCRIPTION_WEIGHT = 0.7
FOLDER_WEIGHTS = (0.5, 0.25, 0.15)  # from the file's own folder upwards
NEIGHBOUR_ODDS = 30  # likewise, for a filed sound that is just the same
COMPANION_BONUS = 0.3  # so that "metal door" is DOORMetl, and not any door
NAMING_SHARE = 0.15  # a word with this share of a category names it
AUDIO_BESIDE_NAMES = 0.7  # a name says what a sound is for, which an ear cannot always tell
OVERRULED = 0.3  # what is left of the other weights once the user's words name a category
MAX_TERMS = 3  # a longer text counts no more than this many words, since they repeat each other
UNHEARD = 0.03  # the chance that the audio misleads entirely
SIBLINGS = 0.2  # the part of a CatID's probability that goes to the rest of its Category
MAX_TIED = 2
MIN_SUPPORT = 1.0  # the log odds that a clue must add, to be named as evidence


class Evidence(StrEnum):
    """The first four settle the category. The others are weighed."""

    CHOICE = "your choice"
    UCS_NAME = "the CatID in the name"
    UCS_METADATA = "the CatID in the metadata"
    ACCEPTED = "your review"
    USERS_WORDS = "your words"
    NAME = "the name"
    DESCRIPTION = "the file's description"
    FOLDERS = "the folders"
    NEIGHBOURS = "similar sounds that you filed"
    AUDIO = "the audio"


_SETTLING = (Evidence.CHOICE, Evidence.UCS_NAME, Evidence.UCS_METADATA, Evidence.ACCEPTED)


@dataclass(frozen=True)
class Clues:
    settled: tuple[Category, Evidence] | None = None
    users_words: str = ""
    name: str = ""
    description: str = ""  # with the keywords, as someone else wrote them into the file
    folders: Sequence[str] = ()  # the nearest first
    neighbours: Shares = field(default_factory=dict)  # the votes of the filed sounds that are most like it
    audio: Mapping[Category, float] = field(default_factory=dict)  # probabilities


@dataclass(frozen=True)
class Suggestion:
    categories: tuple[Category, ...] = ()  # the best first
    evidence: tuple[Evidence, ...] = ()  # for the first
    is_guess: bool = False

    @property
    def category(self) -> Category | None:
        return self.categories[0] if self.categories else None

    @property
    def is_filed(self) -> bool:
        """Whether a person settled the category."""
        return bool(self.evidence) and self.evidence[0] in _SETTLING

    @property
    def filed_as(self) -> Category | None:
        return self.category if self.is_filed else None

    @property
    def reason(self) -> str:
        """Such as "from the name and the audio"."""
        if not self.evidence:
            return ""
        *others, last = self.evidence
        listed = f"{', '.join(others)} and {last}" if others else last
        return f"a guess, from {listed}" if self.is_guess else f"from {listed}"

    def to_json(self) -> str:
        cat_ids = [category.cat_id for category in self.categories]
        return json.dumps([cat_ids, [one.name for one in self.evidence], self.is_guess])

    @classmethod
    def from_json(cls, text: str) -> Self:
        cat_ids, evidence, is_guess = json.loads(text)
        categories = tuple(filter(None, map(find_category, cat_ids)))
        return cls(categories, tuple(Evidence[name] for name in evidence), is_guess)


LogOdds = dict[Category, float]


def suggest(clues: Clues) -> Suggestion:
    weighed = _weigh(clues)
    if not clues.settled:
        is_premature = weighed.is_guess and not clues.audio  # the sound has not been heard yet, or cannot be
        return Suggestion() if is_premature else weighed
    category, evidence = clues.settled
    others = [other for other in weighed.categories if other != category]
    return Suggestion((category, *others)[:COUNT], (evidence,))


def pooled(suggestions: Iterable[Suggestion]) -> list[Category]:
    """The best categories for several sounds together. A guess has half a vote."""
    votes: dict[Category, float] = defaultdict(float)
    for suggestion in suggestions:
        for rank, category in enumerate(suggestion.categories, start=1):
            votes[category] += (0.5 if suggestion.is_guess else 1) / rank
    return sorted(votes, key=lambda category: -votes[category])[:COUNT]


def _weigh(clues: Clues) -> Suggestion:
    support = _support(clues)
    totals: LogOdds = defaultdict(float)
    for log_odds in support.values():
        for category, value in log_odds.items():
            totals[category] += value
    if not totals:
        return Suggestion()
    most = max(totals.values())
    chances = {category: _prior()[category] * math.exp(total - most) for category, total in totals.items()}
    by_group: dict[str, float] = defaultdict(float)
    for category, chance in chances.items():
        by_group[category.category] += chance
    # The Category comes first, since several CatIDs of the right one may share its probability.
    group = max(by_group, key=by_group.__getitem__)
    ranked = sorted(chances, key=lambda category: -chances[category])
    best = next(category for category in ranked if category.category == group)
    # CatIDs that tie have only their Category to speak for them, so they make poor alternatives.
    ties = Counter((category.category, total) for category, total in totals.items())
    ranked.sort(key=lambda category: ties[category.category, totals[category]] > MAX_TIED)
    unsupported = (1 - sum(_prior()[category] for category in totals)) * math.exp(-most)
    probability = by_group[group] / (sum(by_group.values()) + unsupported)

    strengths = {evidence: log_odds.get(best, 0) for evidence, log_odds in support.items()}
    least = min(MIN_SUPPORT, max(strengths.values()))
    evidence = tuple(evidence for evidence, strength in strengths.items() if strength >= least)
    return Suggestion(tuple(dict.fromkeys([best, *ranked]))[:COUNT], evidence, is_guess=probability < SURE)


def _support(clues: Clues) -> dict[Evidence, LogOdds]:
    """What each kind of evidence adds to the log odds of each category."""
    named_by_user = named_in(clues.users_words)
    users = _from_words([(clues.users_words, USERS_WEIGHT if named_by_user else NAME_WEIGHT)], named_by_user)
    named = named_in(clues.name, clues.description, *clues.folders[:1])
    others = {
        Evidence.NAME: _from_words([(clues.name, NAME_WEIGHT)], named),
        Evidence.DESCRIPTION: _from_words([(clues.description, DESCRIPTION_WEIGHT)], named),
        Evidence.FOLDERS: _from_words(zip(clues.folders, FOLDER_WEIGHTS, strict=False), named),
        Evidence.NEIGHBOURS: _log_odds(clues.neighbours, NEIGHBOUR_ODDS),
        Evidence.AUDIO: _scaled(_from_audio(clues.audio), AUDIO_BESIDE_NAMES if named else 1),
    }
    weight = OVERRULED if named_by_user else 1
    return {Evidence.USERS_WORDS: users} | {kind: _scaled(odds, weight) for kind, odds in others.items()}


def named_in(*texts: str) -> set[Category]:
    shares = (shares_of(term) for text in texts for term in terms_in(text))
    return {category for one in shares for category, share in one.items() if share >= NAMING_SHARE}


def _from_words(texts: Iterable[tuple[str, float]], named: set[Category]) -> LogOdds:
    log_odds: LogOdds = defaultdict(float)
    for text, weight in texts:
        terms = terms_in(text)
        for term in terms:
            of_term = _from_term(term)
            strongest = max(of_term.values())
            companions = named.intersection(companions_of(term))
            of_term = of_term | {one: strongest + COMPANION_BONUS * of_term.get(one, 0) for one in companions}
            for category, value in of_term.items():
                log_odds[category] += weight * min(1, MAX_TERMS / len(terms)) * value
    return log_odds


@cache
def _from_term(term: str) -> LogOdds:
    """A Category gets the word's best share of it, however many of its CatIDs have the word."""
    shares = shares_of(term)
    chances: dict[Category, float] = {}
    for group in {category.category for category in shares}:
        own = {category: shares[category] for category in _groups()[group] if category in shares}
        scale = max(own.values()) / sum(own.values())
        chances |= {category: scale * share for category, share in own.items()}
    return _log_odds(chances, WORD_ODDS)


def _from_audio(probabilities: Mapping[Category, float]) -> LogOdds:
    """What the probabilities leave over is the chance of all other categories."""
    total = sum(probabilities.values())
    scale = (1 - UNHEARD) / max(1, total)
    return _log_odds(probabilities, scale / (1 - scale * total))


def _log_odds(chances: Mapping[Category, float], odds: float) -> LogOdds:
    """With a chance of 1, a category and its siblings become `odds` times as likely as the whole list was."""
    spread: dict[Category, float] = defaultdict(float)
    for category, chance in chances.items():
        spread[category] += chance * (1 - SIBLINGS)
        siblings = _groups()[category.category]
        for sibling in siblings:
            spread[sibling] += chance * SIBLINGS / len(siblings)
    return {category: math.log1p(odds * chance / _prior()[category]) for category, chance in spread.items()}


def _scaled(log_odds: LogOdds, weight: float) -> LogOdds:
    return {category: weight * value for category, value in log_odds.items()}


@cache
def _groups() -> dict[str, list[Category]]:
    groups = defaultdict(list)
    for category in all_categories():
        groups[category.category].append(category)
    return groups


@cache
def _prior() -> dict[Category, float]:
    """Every Category is as likely as another. Within one, the catch-all wins a tie."""
    prior: dict[Category, float] = {}
    for group in _groups().values():
        weights = {one: 1.2 if one.sub_category in ("MISC", "GENERAL") else 1 for one in group}
        prior |= {one: weight / sum(weights.values()) / len(_groups()) for one, weight in weights.items()}
    return prior
