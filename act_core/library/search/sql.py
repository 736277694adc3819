"""Turn a parsed query into SQL. The user's text is always a bound value, never a part of the statement."""

import json
import os
import re
from typing import NamedTuple

from act_core.formats.catalogue import STANDARD_FIELDS
from act_core.formats.ucs_words import all_categories
from act_core.library.database import Database
from act_core.library.search.query import TEXT_FIELDS, Node, Operator, Term
from act_core.text import NO, YES

_CLOCK = r"\d{1,9}(?::\d{1,2}){1,2}(?:\.\d+)?"
_NUMBER = r"\d{1,9}(?:[.,]\d*)?|\.\d+"
_AMOUNT = rf"{_CLOCK}|(?:{_NUMBER})(?:ms|s|min|m|h|%)?"
_UNITS = {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "%": 0.01, "": 1}
_TOLERANCES = {"duration": 0.5, "confidence": 0.05}  # of a number that is given without < or >
COPY_OF = """(
    SELECT min(earlier.id) FROM sounds AS earlier INDEXED BY sounds_by_digest
    WHERE earlier.digest = sounds.digest AND earlier.removed = 0 AND earlier.id < sounds.id
)"""
_MARKS = {
    "copy": f"({COPY_OF} IS NOT NULL)",
    "reviewed": "reviewed",
    "edited": "edited",
    "uncertain": "uncertain",
    "changed": "(audio_changed_at != '')",
    "guessed": "guessed",
    "filed": "filed",
    "favourite": "favourite",
    "favorite": "favourite",
}
_EXACT_COLUMNS = "{caption tags speech name catalogue}"
_ALL_TEXT = "caption || ' ' || tags || ' ' || speech || ' ' || name || ' ' || coalesce(catalogue, '')"


class Sql(NamedTuple):
    text: str
    values: tuple[object, ...] = ()


REMOVED = Sql("SELECT id FROM sounds WHERE removed = 1")
_NOTHING = Sql("0")


def ids_from(database: Database, select: Sql) -> list[int]:
    ids: list[int] = json.loads(f"[{joined_ids(database, select)}]")
    return ids


def joined_ids(database: Database, select: Sql) -> str:
    """With commas between them. As one string, they reach Python ten times as fast as in rows."""
    return database.value(f"SELECT group_concat(id) FROM ({select.text})", *select.values) or ""


def select_ids(node: Node) -> Sql:
    """A statement for the ids of the sounds that match."""
    if match := _as_match(node):
        return select_matches(match)
    condition = _condition(node)
    return Sql(f"SELECT id FROM sounds WHERE {condition.text}", condition.values)


def select_matches(match: str) -> Sql:
    return Sql("SELECT rowid AS id FROM words WHERE words MATCH ?", (match,))


def match_of(term: Term) -> str:
    """The term in FTS5's query syntax."""
    text = term.text.rstrip("*")
    phrase = f'"{text}"'
    if term.prefix:
        phrase += " *"
        # The index holds "barking" as its stem, "bark", so the prefix "barki" alone would find nothing.
        stem = re.sub(r"(?<=\w{3})(in?|e)$", "", text)
        if stem != text:
            phrase = f'({phrase} OR "{stem}")'
    return f"({TEXT_FIELDS[term.field] or _EXACT_COLUMNS} : {phrase})"


def _as_match(node: Node) -> str | None:
    """The whole node as one full-text query, if it can be."""
    if isinstance(node, Term):
        return match_of(node) if node.is_indexed else None
    if node.operator is Operator.NOT:
        return None
    matches = []
    for part in node.parts:
        if not (match := _as_match(part)):
            return None
        matches.append(match)
    return f"({f' {node.operator} '.join(matches)})"


def _condition(node: Node) -> Sql:
    if match := _as_match(node):
        return Sql("id IN (SELECT rowid FROM words WHERE words MATCH ?)", (match,))
    if isinstance(node, Term):
        return _symbols(node) if node.field in TEXT_FIELDS else _filter(node.field, node.text)
    parts = [_condition(part) for part in node.parts]
    if node.operator is Operator.NOT:
        return Sql(f"({parts[0].text}) IS NOT TRUE", parts[0].values)
    text = f" {node.operator} ".join(part.text for part in parts)
    return Sql(f"({text})", tuple(value for part in parts for value in part.values))


def _symbols(term: Term) -> Sql:
    """The index leaves out emoji and other symbols, so they are found by reading its text."""
    column = TEXT_FIELDS[term.field] or _ALL_TEXT
    return Sql(f"id IN (SELECT rowid FROM words WHERE instr({column}, ?))", (term.text.rstrip("*"),))


def _filter(field: str, text: str) -> Sql:
    word = text.casefold()
    match field:
        case "state":
            return Sql("(instr(state, ?) = 1 OR instr(presence, ?) = 1)", (word, word))
        case "model":
            return Sql("id IN (SELECT sound FROM results WHERE instr(lower(model), ?))", (word,))
        case "path":
            return Sql("instr(lower(CAST(path AS TEXT)), lower(?))", (text.replace("/", os.sep),))
        case "category":
            return Sql("category IN (SELECT value FROM json_each(?))", (json.dumps(_cat_ids(word)),))
        case "collection":
            shelved = "SELECT sound FROM collected JOIN shelves ON shelves.id = shelf WHERE folded_name = ?"
            return Sql(f"id IN ({shelved})", (word,))
        case "duration" | "confidence":
            return _comparison(field, word)
        case "field":
            name, _, wanted = word.partition("=")
            return _catalogue_field(name.strip(), wanted.strip())
    if field in STANDARD_FIELDS:
        return _catalogue_field(field, word)
    if word in NO:
        return Sql(f"{_MARKS[field]} = 0")
    if word in YES or "yes".startswith(word):
        return Sql(f"{_MARKS[field]} = 1")
    return _NOTHING


def _catalogue_field(name: str, text: str) -> Sql:
    """Those whose field contains the text. "none" finds those that lack the field."""
    having = "SELECT sound FROM field_values WHERE folded_name = ?"
    if text == "none":
        return Sql(f"id NOT IN ({having})", (name,))
    return Sql(f"id IN ({having} AND instr(folded_text, ?))", (name, text.rstrip("*")))


def _cat_ids(word: str) -> list[str]:
    """Those of a whole Category, else that CatID, else those that begin so. After "=" it is a CatID."""
    if word == "none":
        return [""]
    categories = all_categories()
    found = (
        [one for one in categories if one.category.casefold() == word]
        or [one for one in categories if one.cat_id.casefold() == word.removeprefix("=")]
        or [one for one in categories if one.cat_id.casefold().startswith(word.rstrip("*"))]
    )
    return [one.cat_id for one in found]


def _comparison(field: str, text: str) -> Sql:
    amount = _probability if field == "confidence" else _amount
    if span := re.fullmatch(rf"({_AMOUNT})(?:\.\.|-)({_AMOUNT})", text):
        return Sql(f"{field} BETWEEN ? AND ?", tuple(sorted(map(amount, span.groups()))))
    if bound := re.fullmatch(rf"(<=|>=|<|>)({_AMOUNT})", text):
        return Sql(f"{field} {bound[1]} ?", (amount(bound[2]),))
    if exact := re.fullmatch(rf"=?({_AMOUNT})", text):
        return Sql(f"abs({field} - ?) <= ?", (amount(exact[1]), _TOLERANCES[field]))
    return _NOTHING


def _probability(text: str) -> float:
    """A number above 1 can only be a percentage."""
    amount = _amount(text)
    return amount / 100 if amount > 1 and not text.endswith("%") else amount


def _amount(text: str) -> float:
    """Such as 90 for "1:30" or "1.5m", and 0.5 for "50%"."""
    number = text.rstrip("minsh%")
    unit = text[len(number) :]
    amount = 0.0
    for part in number.replace(",", ".").split(":"):
        amount = 60 * amount + float(part)
    return amount * _UNITS[unit]
