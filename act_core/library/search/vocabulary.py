"""The library's words, and what a typed word may stand for among them."""

import re
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from act_core.library.database import Database
from act_core.library.search.changes import ChangeReader
from act_core.library.search.indexing import SoundText
from act_core.library.search.sql import Sql, ids_from
from act_core.meaning.lexicon import MIN_LETTERS, description_of, sound_words, words_in
from act_core.meaning.sentences import SentenceEncoder
from act_core.ontology import find_category

# What each reading of a word is worth, beside the word itself in any inflection.
UNFINISHED = 0.9  # "explo" for explosion
CORRECTED = 0.9
COMPOUND = 0.8  # "step" for footsteps, and "gunshot" for gun shot
BEGINNING = 0.55  # "car" for cargo
RELATED = 0.5

NOT_CATEGORIES = "- {category heard explanation}"  # or "car" would list all of CARTOON
MAX_LETTERS = 30
MIN_STEM_LETTERS = 4
MAX_COMPOUNDS = 12
MAX_RELATED = 5
MIN_LETTERS_BY_SLIPS = {1: 4, 2: 8}
FEW_SOUNDS = 10  # a word that finds fewer is helped by related words


@dataclass(frozen=True)
class Reading:
    match: str  # in FTS5's query syntax
    worth: float


@dataclass(frozen=True)
class Word:
    meant: str  # corrected or completed, for the sentence encoder
    readings: tuple[Reading, ...]
    has_meaning: bool = True  # the encoder would give even "xyzzy" or a take's number one


class Vocabulary:
    """Call `refresh` before each search. Words that an edit has removed stay, and only match nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reader = ChangeReader(database)
        self._held: set[str] = set()  # in the library
        self._known: set[str] = set()  # those, and the words for sounds
        self._list: list[str] = []
        self._lines = ""  # a regular expression reads this faster than a loop reads the list

    def refresh(self) -> None:
        every_column = " || ' ' || ".join(f"coalesce({column}, '')" for column in SoundText._fields)
        among = "rowid IN (SELECT value FROM json_each(?))"
        query = f"SELECT group_concat({every_column}, ' ') FROM words WHERE {among}"
        with self._reader.changes() as changes:
            new = set(sound_words()) if changes.starts_again else set()
            for page in changes.pages():
                words = words_in(self._database.value(query, page) or "")
                self._held |= words
                new |= words
            new = {word for word in new - self._known if len(word) <= MAX_LETTERS}
            self._known |= new
            self._list += sorted(new)
            self._lines += "".join(f"{word}\n" for word in sorted(new))

    def read(self, typed: str, *, is_unfinished: bool, encoder: SentenceEncoder | None) -> Word:
        """`typed` is one word, in lower case."""
        readings = [Reading(_any_of(typed), 1)]
        found = self._count(typed)
        is_real = typed in self._known or bool(encoder and encoder.knows(typed))
        if (category := find_category(typed)) and not category.cat_id.isupper():  # RAIN is a word too
            return Word(description_of(category), tuple(readings))
        if is_unfinished or len(typed) >= MIN_LETTERS:
            prefix = f"{_any_of(typed)} *"
            readings.append(
                Reading(f"{NOT_CATEGORIES} : {prefix}", BEGINNING) if is_real else Reading(prefix, UNFINISHED)
            )
        if not (typed.isalpha() and MIN_LETTERS <= len(typed) <= MAX_LETTERS):
            return Word(typed, tuple(readings), has_meaning=False)

        meant = typed
        if compounds := self._compounds(typed):
            readings.append(Reading(_any_of(*compounds), COMPOUND))
        if not is_real and not found:
            if endings := re.findall(f"^{typed}.+", self._lines, re.MULTILINE):
                meant = min(endings, key=lambda word: (word not in sound_words(), len(word)))
                readings.append(Reading(_any_of(meant), UNFINISHED))  # "barki" is longer than the stem
            elif corrections := self._corrections(typed):
                meant = corrections[0]
                readings.append(Reading(_any_of(*corrections), CORRECTED))
        elif encoder and found < FEW_SOUNDS and (related := encoder.related(typed, self._held, MAX_RELATED)):
            readings.append(Reading(_any_of(*related), RELATED))
        stems = (typed[:length] for length in range(MIN_STEM_LETTERS, len(typed)))
        has_meaning = (
            is_real or meant != typed or bool(found or compounds) or not self._known.isdisjoint(stems)
        )
        return Word(meant, tuple(readings), has_meaning)

    def _count(self, word: str) -> int:
        """Up to `FEW_SOUNDS`."""
        query = "SELECT rowid AS id FROM words WHERE words MATCH ? LIMIT ?"
        return len(ids_from(self._database, Sql(query, (_any_of(word), FEW_SOUNDS))))

    def _compounds(self, word: str) -> list[str]:
        """Those that end in it, and it as two words. Both must be words, or "rain" would find terrain."""
        found = []
        for end in re.finditer(f"{word.removesuffix('s')}s?\n", self._lines):
            start = self._lines.rfind("\n", 0, end.start()) + 1
            if self._lines[start : end.start()] in sound_words():
                found.append(self._lines[start : end.end() - 1])
        halves = [(word[:at], word[at:]) for at in range(MIN_LETTERS, len(word))]
        found += [" ".join(pair) for pair in halves if self._known.issuperset(pair)]
        return found[-MAX_COMPOUNDS:]

    def _corrections(self, word: str) -> list[str]:
        """The known words with the fewest slips from it. Words for sounds come first."""
        allowed = sum(len(word) >= letters for letters in MIN_LETTERS_BY_SLIPS.values())
        near = process.extract(word, self._list, scorer=OSA.distance, score_cutoff=allowed)
        nearest = [other for other, slips, _ in near if slips == near[0][1]]
        return sorted(nearest, key=lambda other: other not in sound_words())


def _any_of(*phrases: str) -> str:
    """Words hold only letters and digits, so they need no escaping."""
    return " OR ".join(f'"{phrase}"' for phrase in phrases)
