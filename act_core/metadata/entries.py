"""A tag as a list of entries that each keep their own bytes.

ID3 frames, Vorbis comments, MP4 items and INFO entries are all changed this way. Tagging libraries parse and
encode every entry again, which drops or rewrites those that break the specification.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from act_core.metadata.fields import VALUE_SEPARATOR, Changes

Render = Callable[[str, list[str]], list[bytes]]  # from a field's name and values, to the bytes of entries


class Entry(NamedTuple):
    name: str
    text: str  # empty if it holds something else, such as a picture
    raw: bytes


def texts_of(entries: Iterable[Entry]) -> dict[str, str]:
    """Entries that share a name become one field with several values."""
    values = defaultdict(list)
    for entry in entries:
        if entry.text:
            values[entry.name].append(entry.text)
    return {name: VALUE_SEPARATOR.join(texts) for name, texts in values.items()}


def with_changes(entries: Iterable[Entry], changes: Changes, render: Render) -> list[bytes]:
    """A changed field keeps its place, and a new one goes last."""
    pending = {name: render(name, text.split(VALUE_SEPARATOR)) for name, text in changes.items() if text}
    written = []
    for entry in entries:
        if entry.name in changes:
            written += pending.pop(entry.name, [])
        else:
            written.append(entry.raw)
    for new_entries in pending.values():
        written += new_entries
    return written


def unchanged(entries: Iterable[Entry], changes: Changes) -> Iterator[bytes]:
    return (entry.raw for entry in entries if entry.name not in changes)
