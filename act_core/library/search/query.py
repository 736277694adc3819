"""The search language. Whatever is typed is a query, since it is parsed at every keystroke."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from act_core.text import one_line

# Beyond these, SQLite would refuse the statement.
MOST_TOKENS = 60
DEEPEST = 8
TEXT_FIELDS = {
    "": "",
    "caption": "caption",
    "tag": "tags",
    "tags": "tags",
    "speech": "speech",
    "name": "name",
}
FILTERS = ("duration", "confidence", "reviewed", "edited", "uncertain", "state", "model", "path")

_FIELD = "|".join(filter(None, [*TEXT_FIELDS, *FILTERS]))
_TOKEN = re.compile(rf'[()]|-(?=[^\s-])|(?:((?i:{_FIELD})):\s*)?(?:"([^"]*)"?|([^\s()"]+))')


class Term(NamedTuple):
    field: str
    text: str
    prefix: bool = False  # its last word may be unfinished


@dataclass(frozen=True)
class Group:
    operator: str  # AND, OR, or NOT, which has one part
    parts: tuple["Term | Group", ...]


Node = Term | Group


def parse(text: str, *, typing: bool = False) -> Node | None:
    """None matches everything. With `typing`, the last word is a prefix."""
    tokens = list(_tokens(text, typing))[:MOST_TOKENS][::-1]
    parts = []
    while tokens:
        parts.append(_any_of(tokens, 0))
        del tokens[-1:]  # a bracket that closes nothing
    return _join("AND", parts)


def wanted(node: Node | None) -> Iterator[Term]:
    """The words that a match has, rather than lacks."""
    if isinstance(node, Group) and node.operator != "NOT":
        for part in node.parts:
            yield from wanted(part)
    elif isinstance(node, Term) and node.field in TEXT_FIELDS:
        yield node


def _tokens(text: str, typing: bool) -> Iterator[str | Term]:
    typing = typing and not text[-1:].isspace()
    text = one_line(re.sub("[“”„«»]", '"', text))
    for match in _TOKEN.finditer(text):
        field, phrase, word = match.groups()
        value = phrase or word or ""
        if match[0] in ("(", ")", "-", "AND", "OR", "NOT"):
            yield "NOT" if match[0] == "-" else match[0]
        elif re.search(r"[^\W_]", value) and not re.fullmatch(f"(?i:{_FIELD}):", value):
            unfinished = typing and match.end() == len(text) and not text.endswith('"')
            yield Term((field or "").casefold(), value, prefix=unfinished or value.endswith("*"))


def _any_of(tokens: list[str | Term], depth: int) -> Node | None:
    choices: list[list[Node | None]] = [[]]
    negated = False
    while tokens and tokens[-1] != ")":
        token = tokens.pop()
        node: Node | None = None
        if isinstance(token, Term):
            node = token
        elif token == "(" and depth < DEEPEST:
            node = _any_of(tokens, depth + 1)
            del tokens[-1:]
        elif token == "OR":
            choices.append([])
        choices[-1].append(Group("NOT", (node,)) if node and negated else node)
        negated = token == "NOT" and not negated
    return _join("OR", [_join("AND", parts) for parts in choices])


def _join(operator: str, nodes: list[Node | None]) -> Node | None:
    parts = tuple(node for node in nodes if node)
    return Group(operator, parts) if len(parts) > 1 else next(iter(parts), None)
