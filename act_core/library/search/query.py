"""The search language. It is parsed at every keystroke, so unfinished syntax is never an error."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from act_core.errors import LibraryError
from act_core.formats.catalogue import STANDARD_FIELDS
from act_core.text import one_line

# SQLite refuses an expression with a thousand terms, or with a few more levels of brackets than this.
MAX_CHARACTERS = 20_000
MAX_WORDS = 900
MAX_DEPTH = 8

TEXT_FIELDS = {  # each one's column in the search index. No field means most of them.
    "": "",
    "caption": "caption",
    "tag": "tags",
    "tags": "tags",
    "speech": "speech",
    "name": "name",
    "technical": "technical",
}
FILTERS = (
    *("duration", "confidence", "reviewed", "edited", "uncertain", "changed", "state", "model", "path"),
    *("category", "guessed", "filed", "collection", "favourite", "favorite"),
    *(*STANDARD_FIELDS, "field", "copy"),
)

_FIELD = "|".join(field for field in (*TEXT_FIELDS, *FILTERS) if field)
_TOKEN = re.compile(
    rf"""
    [()]
    | -(?=[^\s-])
    | (?: (?P<field> (?i:{_FIELD}) ) : \s* )?
      (?: "(?P<phrase> [^"]* )"? | (?P<word> [^\s()"]+ ) )
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W_]+")  # as the search index divides text
_VARIATION_SELECTORS = re.compile("[\ufe0e\ufe0f]")  # keyboards differ on whether an emoji ends in one


class QueryError(LibraryError):
    """A query that is past a limit."""


class Operator(StrEnum):
    AND = "AND"
    OR = "OR"
    NOT = "NOT"


class _Bracket(StrEnum):
    OPEN = "("
    CLOSE = ")"


@dataclass(frozen=True)
class Term:
    field: str
    text: str
    prefix: bool = False  # its last word may be unfinished
    is_plain: bool = False  # it has no field, quotes, star or AND, so a ranked search may match it loosely

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.text.lower())

    def __str__(self) -> str:
        text = f'"{self.text}"' if " " in self.text else self.text
        return f"{self.field}:{text}" if self.field else text

    @property
    def has_words(self) -> bool:
        return bool(_WORD.search(self.text))

    @property
    def is_indexed(self) -> bool:
        """Whether the search index can find it. The index holds no emoji, symbols or punctuation."""
        return self.field in TEXT_FIELDS and self.has_words


@dataclass(frozen=True)
class Group:
    operator: Operator
    parts: tuple["Term | Group", ...]  # NOT has one

    def __str__(self) -> str:
        parts = [
            f"({part})" if isinstance(part, Group) and len(part.parts) > 1 else str(part)
            for part in self.parts
        ]
        return f"NOT {parts[0]}" if self.operator is Operator.NOT else f" {self.operator} ".join(parts)


Node = Term | Group
_Token = Term | Operator | _Bracket
_SYNTAX: dict[str, _Token] = {token: token for token in (*Operator, *_Bracket)} | {"-": Operator.NOT}


def parse(text: str, *, typing: bool = False) -> Node | None:
    """None matches everything. With `typing`, the last word is a prefix. Raises `QueryError`."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(
            f"The query is too long: it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        )
    tokens = deque(_without_stray_punctuation(_with_strict_and(list(_tokens(text, typing)))))
    words = sum(max(1, len(_WORD.findall(token.text))) for token in tokens if isinstance(token, Term))
    if words > MAX_WORDS:
        raise QueryError(f"The query is too long: it has {words:,} words, and the limit is {MAX_WORDS:,}")
    parts = []
    while tokens:  # again after a bracket that closes nothing
        parts.append(_parse_group(tokens, depth=0))
    return _join(Operator.AND, parts)


def wanted_terms(node: Node | None) -> Iterator[Term]:
    """The words that a match must have, and not those that it must lack."""
    if isinstance(node, Group) and node.operator is not Operator.NOT:
        for part in node.parts:
            yield from wanted_terms(part)
    elif isinstance(node, Term) and node.is_indexed:
        yield node


def required_parts(node: Node | None) -> list[Node]:
    """The parts that must all hold."""
    if isinstance(node, Group) and node.operator is Operator.AND:
        return [inner for part in node.parts for inner in required_parts(part)]
    return [node] if node else []


def all_of(parts: Sequence[Node]) -> Node | None:
    return _join(Operator.AND, list(parts))


def _tokens(text: str, typing: bool) -> Iterator[_Token]:
    ends_in_word = typing and not text[-1:].isspace()
    text = one_line(re.sub("[“”„«»]", '"', _VARIATION_SELECTORS.sub("", text)))
    for match in _TOKEN.finditer(text):
        field = (match["field"] or "").casefold()
        value = match["phrase"] or match["word"] or ""
        if match[0] in _SYNTAX:
            yield _SYNTAX[match[0]]
        elif not _is_unfinished_syntax(field, value):
            is_last_word = ends_in_word and match.end() == len(text) and not text.endswith('"')
            has_star = value.endswith("*")
            is_plain = not (field or match["phrase"] or has_star) and bool(_WORD.search(value))
            yield Term(field, value, prefix=is_last_word or has_star, is_plain=is_plain)


def _with_strict_and(tokens: list[_Token]) -> list[_Token]:
    """The words on both sides of a typed AND are required."""
    return [
        replace(token, is_plain=False)
        if isinstance(token, Term) and Operator.AND in tokens[max(0, at - 1) : at + 2]
        else token
        for at, token in enumerate(tokens)
    ]


def _is_unfinished_syntax(field: str, value: str) -> bool:
    """Such as `tag:`, `duration:<` or an opening quote."""
    if field in ("duration", "confidence"):
        return not _WORD.search(value)
    return not value.strip("* ") or bool(re.fullmatch(f"(?i:{_FIELD}):", value))


def _without_stray_punctuation(tokens: list[_Token]) -> list[_Token]:
    """Drop the "&" of "thunder & rain". Punctuation is searched for only if the query has no words."""
    if not any(isinstance(token, Term) and token.is_indexed for token in tokens):
        return tokens
    return [token for token in tokens if not _is_punctuation(token)]


def _is_punctuation(token: _Token) -> bool:
    if not isinstance(token, Term) or token.field or token.has_words:
        return False
    return all(letter.isascii() or unicodedata.category(letter).startswith("P") for letter in token.text)


def _parse_group(tokens: deque[_Token], depth: int) -> Node | None:
    """Take tokens up to and including the next closing bracket. AND binds more tightly than OR."""
    if depth > MAX_DEPTH:
        raise QueryError(f"The query has more than {MAX_DEPTH} levels of brackets, which is the limit")
    alternatives: list[list[Node | None]] = [[]]
    negated = False
    while tokens and (token := tokens.popleft()) is not _Bracket.CLOSE:
        node: Node | None = None
        if isinstance(token, Term):
            node = token
        elif token is _Bracket.OPEN:
            node = _parse_group(tokens, depth + 1)
        elif token is Operator.OR:
            alternatives.append([])
        if node and negated:
            node = Group(Operator.NOT, (node,))
        alternatives[-1].append(node)
        negated = token is Operator.NOT and not negated
    return _join(Operator.OR, [_join(Operator.AND, parts) for parts in alternatives])


def _join(operator: Operator, nodes: list[Node | None]) -> Node | None:
    parts = tuple(node for node in nodes if node)
    if len(parts) > 1:
        return Group(operator, parts)
    return parts[0] if parts else None
