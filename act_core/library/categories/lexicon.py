"""Which UCS categories a word points to, and how to find such words in a name like `bigDoorslam_03`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache

from act_core.formats.ucs_words import all_categories, explanation_words
from act_core.ontology import Category, audioset
from act_core.timeline import FUNCTION_WORDS
from act_resources import UCS_SYNONYMS, read_rows

# How strongly a word points to a category, by where it was found.
NAMES_IT = 1.0
NAMES_ITS_GROUP = 0.3  # "metal" for every CatID of METAL
CLASS_NAME = 0.3
HINT = 0.15
QUALIFIER = 0.06  # "metal" for DOORS METAL, which it cannot choose without "door"
EXPLANATION = 0.005
OTHER_MEANINGS = 0.3  # the strength of all that a word may mean outside the list

MIN_INNER_LETTERS = 4  # of a word that is found inside another: there is no cat in "location"
MAX_WORD_LETTERS = 30
# Alone, these speak of the file, and not of its sound: "Track 01" is no race.
_FILE_WORDS = {
    word + ending
    for word in "sound effect take track clip loop recording field side part copy channel".split()  # noqa: SIM905
    for ending in ("", "s")
}
_NUMBERS = {"two", "three", "four"}  # UCS explains ATVs as "three wheelers"
_IGNORED = FUNCTION_WORDS | _FILE_WORDS | _NUMBERS | {"misc", "general", "generic", "audio", "sfx", "fx"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")

Shares = Mapping[Category, float]


def words_of(text: str) -> list[str]:
    """Split at punctuation, digits and capitals."""
    return _WORD.findall(text)


def terms_in(text: str) -> list[str]:
    """The known words and pairs of words in a text, as the stems that `shares_of` takes."""
    words = [word.lower() for word in words_of(text) if len(word) <= MAX_WORD_LETTERS]
    terms = []
    while words:
        word = words.pop(0)
        if words and (pair := stem(word + words[0])) in _lexicon() and len(words[0]) > 1:
            terms.append(pair)
            del words[0]
        else:
            terms += _terms_in_word(word)
    return list(dict.fromkeys(terms))


def shares_of(term: str) -> Shares:
    """From 0 to 1 for each category. A word that several Categories use says little about any."""
    return _lexicon()[term]


def companions_of(term: str) -> Collection[Category]:
    """The categories that a word goes with, but does not choose: "dragon die" is a dragon, not a scream."""
    return _companions().get(term, ())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import snowballstemmer  # late, since a search does not need it

    return str(snowballstemmer.stemmer("english").stemWord(word))  # one keeps state, so threads share none


@lru_cache(maxsize=10_000)
def _terms_in_word(word: str) -> tuple[str, ...]:
    """The word itself if it is known, or else the longest known words that it begins or ends with."""
    if word in _IGNORED:
        return ()
    if len(word) > 1 and stem(word) in _lexicon():
        return (stem(word),)
    for length in range(len(word) - 1, MIN_INNER_LETTERS - 1, -1):
        for part, rest in ((word[:length], word[length:]), (word[-length:], word[:-length])):
            others = _terms_in_word(rest) if part in _inner_words() else None
            # One stray letter is an initial, as in "mstep", or makes another word, as in "brain".
            if others is not None and len(rest) > 1:
                return (stem(part), *others)
    return ()


@cache
def _inner_words() -> frozenset[str]:
    return frozenset(word for word, _, strength in _entries() if strength > EXPLANATION)


@cache
def _lexicon() -> dict[str, Shares]:
    strengths: dict[str, dict[Category, float]] = defaultdict(dict)
    for word, category, strength in _entries():
        known = strengths[stem(word)]
        if strength:
            known[category] = max(strength, known.get(category, 0))
    return {term: _as_shares(known) for term, known in strengths.items()}


@cache
def _companions() -> dict[str, set[Category]]:
    companions = defaultdict(set)
    for word, category, strength in _entries():
        if not strength:
            companions[stem(word)].add(category)
    return companions


def _as_shares(strengths: Mapping[Category, float]) -> Shares:
    weakest_first = sorted(strengths.items(), key=lambda item: item[1])
    by_group = {category.category: strength for category, strength in weakest_first}
    total = sum(by_group.values()) + OTHER_MEANINGS
    return {category: strength / total for category, strength in strengths.items()}


def _entries() -> Iterator[tuple[str, Category, float]]:
    """A companion has no strength of its own."""
    synonyms = defaultdict(
        list, {key: words.replace("_", "").split() for key, words in read_rows(UCS_SYNONYMS)}
    )
    for category in all_categories():
        sources = [(NAMES_IT, synonyms[category.cat_id])]
        if category.category not in ("ARCHIVED", "FOLEY"):  # these say how a file is used, not what it holds
            sources += [
                (NAMES_ITS_GROUP, _plain(category.category) + synonyms[f"{category.category}/*"]),
                (QUALIFIER, _plain(category.sub_category) + synonyms[f"*/{category.sub_category}"]),
                (EXPLANATION, list(explanation_words(category))),
            ]
        for strength, words in sources:
            for word in words:
                factor = {"?": HINT, "+": 0}.get(word[0], 1)
                yield word.lstrip("?+"), category, strength * factor
    for sound_class in audioset():
        if of_class := audioset().category(sound_class.mid):
            for synonym in re.sub(r"\(.*\)", "", sound_class.label).split(","):
                yield "".join(_plain(synonym)), of_class, CLASS_NAME


def _plain(name: str) -> list[str]:
    return [word for word in map(str.lower, words_of(name)) if word not in _IGNORED]
