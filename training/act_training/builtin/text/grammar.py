"""Divide people's captions into clauses in the simple present: "dog barking" becomes "a dog barks".

People mix tenses and fragments, and a decoder that learns them all mixes them within a sentence. The subjects
and verbs are learnt from the captions themselves, wherever they say "a dog is barking".
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from act_core.timeline import FUNCTION_WORDS
from act_training.data.stemming import stem

MIN_USES = 3
MIN_SUBJECT_SHARE = 0.01  # of a word's uses are before "is" or "are", if it is a noun
MAX_CLAUSE_WORDS = 9

# No tag says how near or how loud. What can be measured is said from the measurement instead.
_EMBELLISHMENT = re.compile(
    r"""\b(
        (far\ |off\ )?in\ (the\ )?(far\ |near\ )?(distance|foreground|background) | (at|from)\ a\ distance
        | far\ away | close\ by | nearby | outside | outdoors | over\ and\ over | back\ and\ forth | again
        | (a\ )?(few|couple(\ of)?|several|multiple|many|two|three|four|five)\ times | twice | once
        | (a\ )?(series|lots?|couple|bunch)\ of | a\ (few|lot|bit) | at\ (a\ )?\w+\ (speed|pace|rate|volume)
        | in\ a\ foreign\ language | (high|low)[\ -](pitch(ed)?|frequency) | (?!fly|belly)\w+ly | very | some
        | several | multiple | many | various | numerous | different | two | three | another | also | fast
        | (?<!a\ )hard | ((to|with)\ each\ )?other | at\ the\ (end|back|same\ time) | throughout | loud | soft
        | quiet | faint | brief | light | continuous | constant | rapid | steady | heavy | strong | distant
        | muffled | repetitive | intermittent | rhythmic | young | older | ongoing | adult
    )\b""",
    re.VERBOSE,
)
_REPLACEMENTS = {
    r"\b(male|guy|gentleman)\b(?! voice)": "man",
    r"\b(female|lady)\b(?! voice)": "woman",
    r"\bmales\b": "men",
    r"\bfemales\b": "women",
    r"\b(little |small )?(kid|boy|girl|toddler)\b": "child",
    r"\b(kids|boys|girls)\b": "children",
    r"\bsomebody\b": "someone",
    r"\b(a )?(man|woman) and (a )?(man|woman)\b": r"a \2 & a \4",
}
_LINK = re.compile(
    r"((?:(?:,|\b(?:and|while|as|with|then|before|after which|(?:is |are )?followed by)\b) ?)+)"
)
_NO_SUBJECTS = FUNCTION_WORDS | {",", "mechanical", "metallic", "up", "down", "off", "out", "around"}
_DANGLING = FUNCTION_WORDS - {"by", "along"}
_ORDER = re.compile(r"then|before|after|followed")
_UNCLEAR = re.compile(
    r"\b(after(?! which)|follows?|following|when|until|but|that|which|who|he|she|they|it)\b"
)


class Clause(NamedTuple):
    link: str  # to the clause before: "and", "while", "as" or "then"
    text: str


class _Subject(NamedTuple):
    noun: str
    is_plural: bool


class Grammar:
    def __init__(self, captions: Iterable[str]) -> None:
        texts = [_plain(caption).split() for caption in captions]
        words = Counter(word for text in texts for word in text)
        pairs = Counter(pair for text in texts for pair in pairwise(text))
        self._is_plural = {
            noun: pairs[noun, "are"] > pairs[noun, "is"]
            for noun in words
            if pairs[noun, "is"] + pairs[noun, "are"] >= max(MIN_USES, MIN_SUBJECT_SHARE * words[noun])
            and noun not in _NO_SUBJECTS
            and (noun == "something" or not noun.endswith("ing"))
        }
        # "A dog is" shows that a noun needs an article, and an opening "water is" that it does not.
        with_article = Counter(
            text[1] for text in texts if text[:1] in (["a"], ["an"]) and text[2:3] == ["is"]
        )
        without = Counter(text[0] for text in texts if text[1:2] == ["is"])
        self._needs_article = {noun for noun in self._is_plural if with_article[noun] >= without[noun]}
        self._base_forms: dict[str, str] = {}
        for word in words:
            if word.endswith("ing") and pairs["is", word] + pairs["are", word] >= MIN_USES:
                base = max([word[:-3], word[:-3] + "e", word[:-4]], key=lambda one: _uses(one, word, words))
                if _uses(base, word, words) and base != "be":
                    self._base_forms |= dict.fromkeys([word, base, with_s(base)], base)
        self._uses = Counter[tuple[str, str]]()
        for text in texts:
            for noun, verb in pairwise(word for word in text if word not in ("is", "are")):
                if verb in self._base_forms:
                    self._uses[noun, self._base_forms[verb]] += 1

    def clauses(self, caption: str) -> Iterator[Clause]:
        """Those that have a subject and a verb. A second verb stays with its subject: "opens and closes"."""
        text = _plain(caption)
        if _UNCLEAR.search(text.replace("after which", "then")):
            return
        parts = ["", *_LINK.split(text)]
        clause: Clause | None = None
        subject: _Subject | None = None
        is_later = False
        for link, part in zip(parts[::2], parts[1::2], strict=True):
            is_later |= bool(_ORDER.search(link))
            words = part.split()
            if parsed := self._parse(words):
                if clause:
                    yield clause
                subject, text = parsed
                clause = Clause("then" if is_later else _simultaneous(link), text)
                is_later = False
            elif clause and subject and link.strip() == "and" and (verb := self._second_verb(subject, words)):
                clause = clause._replace(text=f"{clause.text} and {verb}")
                subject = None
            else:
                subject = None
        if clause:
            yield clause

    def _parse(self, words: Sequence[str]) -> tuple[_Subject, str] | None:
        for at, noun in enumerate(words[:5]):
            if at and words[at - 1].endswith("ing") and words[at - 1] not in ("sewing", "washing"):
                return None
            if noun not in self._is_plural or len(words) > MAX_CLAUSE_WORDS:
                continue
            subject = _Subject(noun, self._is_plural[noun] or "&" in words[:at])
            predicate = self._predicate(subject, words[at + 1 :])
            if predicate and not any(word.endswith("ing") for word in predicate[1:]):
                return subject, _with_articles([*self._noun_phrase(subject, words[:at]), *predicate])
        return None

    def _noun_phrase(self, subject: _Subject, modifiers: Sequence[str]) -> list[str]:
        if "of" in modifiers or "&" in modifiers:
            return [*modifiers, subject.noun]
        bare = [word for word in modifiers if word not in ("a", "an", "the")]
        article = ["a"] if subject.noun in self._needs_article and not subject.is_plural else []
        return [*article, *bare, subject.noun]

    def _predicate(self, subject: _Subject, words: Sequence[str]) -> list[str] | None:
        match words:
            case ["is" | "are", "being", verb, *rest] | ["being" | "is" | "are", verb, *rest] if (
                verb.endswith("ed")
            ):
                return ["are" if subject.is_plural else "is", verb, *rest]
            case ["is" | "are", verb, *rest] | [verb, *rest] if finite := self._finite(subject, verb):
                is_whole = not rest or (not self._begins_clause(rest[0]) and rest[-1] not in _DANGLING)
                return [finite, *rest] if is_whole else None
        return None

    def _begins_clause(self, word: str) -> bool:
        return word in self._base_forms or word in self._is_plural

    def _second_verb(self, subject: _Subject, words: Sequence[str]) -> str | None:
        return self._finite(subject, words[0]) if len(words) == 1 else None

    def _finite(self, subject: _Subject, verb: str) -> str | None:
        """The verb in agreement with its subject, if people say that of it."""
        base = self._base_forms.get(verb)
        if base is None or self._uses[subject.noun, base] < MIN_USES:
            return None
        finite = base if subject.is_plural else with_s(base)
        return finite if verb == finite or verb.endswith("ing") else None


def with_s(word: str) -> str:
    """A noun's plural, or a verb's third person."""
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|sh|ch|x|z|go|do|echo)$", word) else "s")


def article_for(word: str) -> str:
    return "an" if re.match(r"[aeio]|u(?!k|s|ni)", word) else "a"


def _uses(base: str, participle: str, words: Counter[str]) -> int:
    return words[with_s(base)] if base and stem(base) == stem(participle) else 0


def _plain(caption: str) -> str:
    text = re.sub(r"[^a-z,' -]", " ", caption.lower()).replace(",", " , ")
    text = " ".join(_EMBELLISHMENT.sub("", " ".join(text.split())).split())
    for pattern, replacement in _REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text)
    return text


def _simultaneous(link: str) -> str:
    if "while" in link or "with" in link:
        return "while"
    return "as" if "as" in link.split() else "and"


def _with_articles(words: Sequence[str]) -> str:
    mended = [article_for(after) if word in ("a", "an") else word for word, after in pairwise([*words, ""])]
    return " ".join(mended).replace("&", "and")
