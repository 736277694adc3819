"""The main topics and the names in a transcript. Each is a run of its own words, so none is invented."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from act_core.formats.languages import LANGUAGE_NAMES
from act_core.timeline import Speech, SpokenWord

MOST_TOPICS = 6
MOST_NAMES = 8
LEAST_MENTIONS = 2  # of a topic
DOUBTFUL = 0.4  # Whisper's probability, under which a word is likelier misheard than new
UNSPACED = frozenset(["bo", "ja", "km", "lo", "my", "th", "yue", "zh"])  # their words cannot be told apart
CAPITAL_NOUNS = frozenset(["de", "lb"])

# What people say about anything, which lists made from written text lack. It is model-written.
_TALK = frozenset(
    """
    yeah yep yes hmm mhm huh um uh gonna wanna gotta kinda sorta guess lot lots bit stuff people person time
    times day days years tell told talk talking talked remember pretty alright hello bye speak answered
    replied asked looked started called coming happened happen heard hear feel felt bad true wrong
    """.split()  # noqa: SIM905
)
# The English list was made for web pages, and holds nouns that an interview may well be about.
_NOUNS = frozenset("bill computer fire home mill novel research ring shed shell wells work".split())  # noqa: SIM905
_TITLES = frozenset(["Mr", "Mrs", "Ms", "Miss", "Dr", "St", "Sir", "Aunt", "Uncle"])
# A word, with the accents and vowel signs that `\w` leaves out, or else one mark.
_TOKEN = re.compile(r"[^\W\d_][\w\u0300-\u036f\u0900-\u0963\u0980-\u0dff]*(?:['’-]\w+)*|\S")
# English adverbs and past tenses, such as "originally" and "removed", but not "family" or "seaweed".
_NO_SUBJECT = re.compile(r"\w{2}(?:(?:al|ful|ous|ive|ing|ed|ent|ant|ate|ite|less)ly|\w[^\We]ed)$")
_POSSESSIVE = re.compile(r"['’]s$")


class Keywords(NamedTuple):
    topics: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def all(self) -> tuple[str, ...]:
        return self.topics + self.names


class _Word(NamedTuple):
    text: str
    is_first: bool  # in its sentence or line, where a capital means nothing
    is_telling: bool  # False for a mark, a number, a common word or a doubtful one


def keywords_in(speech: Sequence[Speech], words: Sequence[SpokenWord] = ()) -> Keywords:
    """The most mentioned first. `words` tell which words Whisper doubted."""
    lines = tuple(line for line in speech if line.language not in UNSPACED)
    return _keywords(lines, _doubtful(words)) if lines else Keywords((), ())


@lru_cache(maxsize=32)  # an hour takes a tenth of a second, and the window asks after every edit
def _keywords(lines: tuple[Speech, ...], doubtful: frozenset[str]) -> Keywords:
    [(language, _)] = Counter(line.language for line in lines).most_common(1)
    text = list(_words(lines, doubtful))
    inside = {word.text for word in text if not word.is_first}
    capitals = {word for word in inside if word[0].isupper() and word.lower() not in inside}
    names = Counter(_names(text, capitals, least_words=2 if language in CAPITAL_NOUNS else 1))
    in_names = {word for name in names for word in name.split()}
    unfit = in_names | {word.text for word in text if language == "en" and _NO_SUBJECT.search(word.text)}
    rest = [word._replace(is_telling=word.is_telling and word.text not in unfit) for word in text]
    topics = _topics(rest, _stemmer(language)) if _stop_words(language) else ()
    return Keywords(topics, _fullest(names))


def _words(lines: Sequence[Speech], doubtful: Collection[str]) -> Iterator[_Word]:
    for line in lines:
        common = _common_words(line.language)
        previous = "."
        for token in _TOKEN.findall(line.text):
            if token == "." and previous in _TITLES:
                continue
            word = _POSSESSIVE.sub("", token)
            plain = word.lower().replace("’", "'")
            is_telling = len(word) > 1 and plain not in common and plain not in doubtful
            yield _Word(word, is_first=previous in '.?!…:"“¿¡', is_telling=is_telling)
            previous = token


def _doubtful(words: Sequence[SpokenWord]) -> frozenset[str]:
    """Those that Whisper doubted every time."""
    sure = {word.text for word in words if word.probability >= DOUBTFUL}
    doubted = {word.text for word in words} - sure
    return frozenset(_TOKEN.findall(" ".join(doubted).lower())).difference(
        _TOKEN.findall(" ".join(sure).lower())
    )


def _names(text: Sequence[_Word], capitals: Collection[str], least_words: int) -> Iterator[str]:
    """Runs of capitalised words. "New" and "Mr" are common words, but count beside "York" and "Lee"."""

    def is_capital(word: _Word) -> bool:
        if word.is_first:
            return word.text in _TITLES or (word.text in capitals and word.is_telling)
        return word.text[0].isupper() and not re.fullmatch(r"I(['’]\w+)?", word.text)

    for is_name, group in groupby(text, is_capital):
        run = list(group)
        if is_name and len(run) >= least_words and any(w.is_telling and w.text not in _TITLES for w in run):
            yield " ".join(word.text for word in run)


def _fullest(names: Counter[str]) -> tuple[str, ...]:
    """A name that is part of a longer one counts for that."""
    kept: Counter[str] = Counter()
    for name, count in sorted(names.most_common(10 * MOST_NAMES), key=lambda pair: -len(pair[0].split())):
        kept[next((longer for longer in kept if f" {name} " in f" {longer} "), name)] += count
    return tuple(name for name, _ in kept.most_common(MOST_NAMES))


def _topics(text: Sequence[_Word], stem: Callable[[str], str]) -> tuple[str, ...]:
    """Words and pairs of words, by how often they come in any form. No word is in two topics."""
    stems = {word.text: stem(word.text.lower()) for word in set(text) if word.is_telling}
    singles = [(word,) for word in text if len(word.text) > 2]
    pairs = [(first, second) for first, second in pairwise(text) if not second.is_first]
    forms: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for phrase in (*pairs, *singles):
        if all(word.is_telling for word in phrase):
            written = " ".join(word.text.lower() if word.is_first else word.text for word in phrase)
            forms[tuple(stems[word.text] for word in phrase)][written] += 1
    topics: list[str] = []
    used: set[str] = set()
    # A longer word or a pair is rarer in all speech, and so says more of this one.
    for key in sorted(forms, key=lambda key: -forms[key].total() * len(key) * len("".join(key)) ** 0.5):
        if forms[key].total() >= LEAST_MENTIONS and used.isdisjoint(key) and len(topics) < MOST_TOPICS:
            topics.append(forms[key].most_common(1)[0][0])
            used.update(key)
    return tuple(topics)


@cache
def _stop_words(language: str) -> frozenset[str]:
    from stopwordsiso import stopwords  # it reads every language's list on import

    return frozenset(stopwords(language))


@cache
def _common_words(language: str) -> frozenset[str]:
    """With English, which is what a translated line is in."""
    return (_stop_words(language) | _stop_words("en") | _TALK) - _NOUNS


def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    name = LANGUAGE_NAMES.get(language, "").lower()
    return snowballstemmer.stemmer(name).stemWord if name in snowballstemmer.algorithms() else str
