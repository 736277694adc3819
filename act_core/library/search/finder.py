"""Find records by a query or by similarity, and the moment in a recording that a query matches."""

import json
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from act_core.errors import LibraryError
from act_core.library.keywords import with_ancestors
from act_core.library.record import Record, State
from act_core.library.records import Records
from act_core.library.schema import TOKENIZER
from act_core.library.search.query import TEXT_FIELDS, Node, Term, parse, wanted
from act_core.options import ORDERS
from act_core.text import NO, YES

_SORT_KEYS = dict(
    zip(
        ORDERS,
        [("id",), ("name",), ("caption",), ("duration",), ("reviewed", "confidence IS NULL", "confidence")],
        strict=True,
    )
)
SHORT_S = 10.1  # a recording of one window has no moment to jump to
_AMOUNT = r"\d{1,9}(?::\d{1,2}){1,2}(?:\.\d+)?|(?:\d{1,9}(?:[.,]\d*)?|\.\d+)(?:ms|s|min|m|h|%)?"
_UNITS = {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "%": 0.01, "": 1}


class SoundFinder:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def ids(
        self, query: str = "", *, order: str = "added", descending: bool = False, typing: bool = False
    ) -> list[int]:
        if order not in ORDERS:
            raise LibraryError(f"order must be one of {', '.join(ORDERS)}, not {order}")
        # Each half reads its own index from end to end. In one statement, one would be read at random.
        keys = ", ".join([*_SORT_KEYS[order], "id"])
        ids = self._listed(f"SELECT id FROM sounds WHERE removed = 0 ORDER BY {keys}")
        if node := parse(query, typing=typing):
            if match := _as_match(node):
                matching = self._listed("SELECT rowid AS id FROM words WHERE words MATCH ?", match)
            else:
                values: list[object] = []
                matching = self._listed(f"SELECT id FROM sounds WHERE {_condition(node, values)}", *values)
            ids = list(filter(set(matching).__contains__, ids))
        return ids[::-1] if descending else ids

    def count(self, state: State | None = None) -> int:
        query = "SELECT count(*) FROM sounds WHERE removed = 0"
        return int(
            self._database.value(f"{query} AND state = ?", state) if state else self._database.value(query)
        )

    def has(self, sound: int) -> bool:
        return bool(self._database.value("SELECT NOT removed FROM sounds WHERE id = ?", sound))

    def can_compare(self, sound: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM embeddings WHERE sound = ?", sound))

    def like(self, sound: int, count: int = 100, *, among: Iterable[int] | None = None) -> list[int]:
        """The sound itself, then the most similar first.

        Embeddings can be compared if their encoders' weights have the same hash or, where either hash is
        unknown, if their models have the same name.
        """
        import numpy as np

        encoder = self._database.rows("SELECT model, weights_hash FROM embeddings WHERE sound = ?", sound)
        if not encoder:
            raise LibraryError(f"{self._records[sound].path}: it is silent, or not captioned yet")
        model, weights_hash = encoder[0]
        rows = self._database.rows(
            "SELECT sound, vector FROM embeddings "
            "WHERE iif(weights_hash = '' OR ?3 = '', model = ?2, weights_hash = ?3) "
            "AND sound NOT IN (SELECT id FROM sounds WHERE removed = 1 AND id != ?1)",
            sound,
            model,
            weights_hash,
        )
        ids = np.array([row[0] for row in rows])
        vectors = (
            np.frombuffer(b"".join(row[1] for row in rows), "<f2").reshape(len(rows), -1).astype(np.float32)
        )
        vectors -= vectors.sum(0) / (len(rows) + 1)  # what all sounds share says nothing of any
        similarity = vectors @ vectors[ids == sound][0] / np.linalg.norm(vectors, axis=1).clip(1e-9)
        similarity[ids == sound] = np.inf
        ranked = ids[np.argsort(-similarity, kind="stable")]
        if among is not None:
            ranked = ranked[np.isin(ranked, [sound, *among])]
        return list(map(int, ranked[:count]))

    def moment(self, record: Record, query: str, *, typing: bool = False) -> float | None:
        """When the first segment, event or line that best fits the query begins, in a long recording."""
        terms = list(wanted(parse(query, typing=typing)))
        has_moments = (record.duration or 0) > SHORT_S or record.edits.segments
        timeline = self._records.timeline(record) if terms and has_moments else None
        if not timeline:
            return None
        moments = [
            (segment.start, segment.caption, "", "")
            for segment in timeline.segments
            if len(timeline.segments) > 1
        ]
        moments += [(event.start, "", with_ancestors([event.label]), "") for event in timeline.events]
        moments += [(line.start, "", "", line.text) for line in timeline.speech]
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(
                "CREATE VIRTUAL TABLE words USING fts5 "
                f"(start UNINDEXED, caption, tags, speech, name, tokenize = '{TOKENIZER}')"
            )
            scratch.executemany(
                "INSERT INTO words (start, caption, tags, speech) VALUES (?, ?, ?, ?)", moments
            )
            for operator in (" AND ", " OR "):
                match = operator.join(map(_match, terms))
                [(start,)] = scratch.execute("SELECT min(start) FROM words WHERE words MATCH ?", [match])
                if start is not None:
                    return float(start)
        return None

    def _listed(self, query: str, *values: object) -> list[int]:
        """The ids that a query selects. As one string they reach Python ten times as fast as in rows."""
        text = self._database.value(f"SELECT group_concat(id) FROM ({query})", *values)
        ids: list[int] = json.loads(f"[{text or ''}]")
        return ids


def _condition(node: Node, values: list[object]) -> str:
    """SQL, whose values are added to `values`: no text of the user's is ever part of it."""
    if match := _as_match(node):
        values.append(match)
        return "id IN (SELECT rowid FROM words WHERE words MATCH ?)"
    if isinstance(node, Term):
        return _filter(node.field, node.text, values)
    parts = [_condition(part, values) for part in node.parts]
    return f"({parts[0]}) IS NOT TRUE" if node.operator == "NOT" else f"({f' {node.operator} '.join(parts)})"


def _as_match(node: Node) -> str | None:
    """The whole of it as one full-text query, if it can be."""
    if isinstance(node, Term):
        return _match(node) if node.field in TEXT_FIELDS else None
    parts = [part for part in map(_as_match, node.parts) if part]
    whole = node.operator != "NOT" and len(parts) == len(node.parts)
    return f"({f' {node.operator} '.join(parts)})" if whole else None


def _match(term: Term) -> str:
    text = term.text.rstrip("*")
    # The index holds "barking" as "bark", which "barki" is no beginning of.
    trimmed = re.sub(r"(?<=\w{3})(in?|e)$", "", text)
    as_prefix = f'"{text}" *' if trimmed == text else f'("{text}" * OR "{trimmed}")'
    phrase = as_prefix if term.prefix else f'"{text}"'
    return f"({TEXT_FIELDS[term.field]} : {phrase})" if term.field else phrase


def _filter(field: str, text: str, values: list[object]) -> str:
    word = text.casefold()
    match field:
        case "reviewed" | "edited" | "uncertain":
            return f"{field} = {int(word not in NO)}" if word in (*YES, *NO, "ye") else "0"  # as it is typed
        case "state":
            values += [word, word]
            return "(instr(state, ?) = 1 OR instr(presence, ?) = 1)"
        case "model":
            values.append(word)
            return "id IN (SELECT sound FROM results WHERE instr(lower(model), ?))"
        case "path":
            values.append("%" + re.sub("[%_!]", r"!\g<0>", text[:1_000]) + "%")
            return "CAST(path AS TEXT) LIKE ? ESCAPE '!'"
    if span := re.fullmatch(rf"({_AMOUNT})(?:\.\.|-)({_AMOUNT})", word):
        values += sorted(map(_amount, span.groups()))
        return f"{field} BETWEEN ? AND ?"
    if bound := re.fullmatch(rf"(<=|>=|<|>|=?)({_AMOUNT})", word):
        values.append(_amount(bound[2]))
        margin = 0.5 if field == "duration" else 0.05
        return f"{field} {bound[1]} ?" if bound[1].strip("=") else f"abs({field} - ?) <= {margin}"
    return "0"


def _amount(text: str) -> float:
    number = text.rstrip("minsh%")
    parts = reversed(number.replace(",", ".").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts)) * _UNITS[text[len(number) :]]
