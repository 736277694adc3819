"""The `iXML` chunk of a WAV file. A change is spliced in, so that every other byte stays as it was."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from act_core.metadata.fields import Changes

EMPTY = b'<?xml version="1.0" encoding="UTF-8"?>\n<BWFXML></BWFXML>\n '
BEXT_DESCRIPTION = "BEXT/BWF_DESCRIPTION"
_ROOT = "BWFXML"
_MAX_DEPTH = 64
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_DECLARES_OTHER_ENCODING = re.compile(rb"""[^>]*encoding\s*=\s*["'](?!utf-8)""", re.IGNORECASE)


@dataclass
class _Element:
    path: str  # below the root, such as "USER/DESCRIPTION"
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    texts: list[str] = field(default_factory=list)

    @property
    def name(self) -> bytes:
        return (self.path.rpartition("/")[2] or _ROOT).encode()

    @property
    def is_self_closing(self) -> bool:
        return self.content_start == self.end


class IxmlChunk:
    def __init__(self, body: bytes) -> None:
        self._body = body if body.strip(b"\0 ") else EMPTY  # recorders reserve room for it
        self._elements = _parse(self._body)

    def texts(self) -> dict[str, str]:
        """The text of each element that has any, by its path. Those that share a path are numbered."""
        texts = {}
        seen = Counter[str]()
        for element in self._elements:
            seen[element.path] += 1
            count = seen[element.path]
            text = "".join(element.texts)
            if text.strip():
                texts[element.path if count == 1 else f"{element.path} ({count})"] = text
        return texts

    @property
    def repeats_bext(self) -> bool:
        return any(element.path == BEXT_DESCRIPTION for element in self._elements)

    def with_changes(self, changes: Changes) -> bytes:
        """Each name is a group and an element in it. A group that this leaves empty is removed."""
        body = self._body
        for path, text in changes.items():
            # The copy of bext's description is never added by the app, so it is emptied and not removed.
            is_removed = text is None and path != BEXT_DESCRIPTION
            body = _clear(body, path) if is_removed else _set(body, path, text or "")
        if len(body) % 2 == 0:
            return body
        # Not every reader skips the pad byte of an odd chunk, and XML may as well end in a space.
        if body.endswith(b" "):
            return body[:-1]
        return body + (b"\0" if b"\0" in body else b" ")

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        body = self._body
        for path in changes:
            # Setting it first gives <USER/> and a missing group the same form as after a write.
            body = _clear(_set(body, path, ""), path)
        yield body.rstrip(b"\0 ")


def _set(body: bytes, path: str, text: str) -> bytes:
    group, _, name = path.partition("/")
    if not _find(body, group):
        body = _fill(body, "", f"<{group}></{group}>".encode(), append=True)
    if not _find(body, path):
        body = _fill(body, group, f"<{name}></{name}>".encode(), append=True)
    if any(element.path.startswith(f"{path}/") for element in _parse(body)):
        raise ValueError(f"its iXML has further elements inside {path}")
    encoding = "ascii" if _DECLARES_OTHER_ENCODING.match(body) else "utf-8"
    content = escape(text, {"\r": "&#13;"}).encode(encoding, "xmlcharrefreplace")
    return _fill(body, path, content, append=False)


def _clear(body: bytes, path: str) -> bytes:
    if element := _find(body, path):
        body = body[: element.start] + body[element.end :]
    group = _find(body, path.partition("/")[0])
    if group and group.content_start == group.content_end:
        body = body[: group.start] + body[group.end :]
    return body


def _fill(body: bytes, path: str, content: bytes, *, append: bool) -> bytes:
    element = _find(body, path)
    assert element is not None
    if element.is_self_closing:
        start_tag_end = element.end - len(b"/>")
        return body[:start_tag_end] + b">" + content + b"</" + element.name + b">" + body[element.end :]
    kept_end = element.content_end if append else element.content_start
    return body[:kept_end] + content + body[element.content_end :]


def _find(body: bytes, path: str) -> _Element | None:
    return next((element for element in _parse(body) if element.path == path), None)


def _parse(body: bytes) -> list[_Element]:
    document = body.partition(b"\0")[0]  # recorders pad it, to rewrite it in place
    parser = expat.ParserCreate()
    elements: list[_Element] = []
    open_elements: list[_Element] = []

    def start_element(name: str, _attributes: object) -> None:
        tag = _START_TAG.match(document, parser.CurrentByteIndex)
        is_wrong_root = not open_elements and name != _ROOT
        if not tag or is_wrong_root or len(open_elements) > _MAX_DEPTH:
            raise ValueError("its iXML chunk is not iXML")
        path = f"{open_elements[-1].path}/{name}".lstrip("/") if open_elements else ""
        element = _Element(path, tag.start(), tag.end())
        open_elements.append(element)
        elements.append(element)

    def end_element(_name: str) -> None:
        element = open_elements.pop()
        if document.endswith(b"/>", 0, element.content_start):
            element.content_end = element.end = element.content_start
        else:
            element.content_end = parser.CurrentByteIndex
            element.end = document.index(b">", element.content_end) + 1

    def refuse_entity(*_: object) -> None:
        raise ValueError("its iXML declares entities")

    parser.StartElementHandler = start_element
    parser.EndElementHandler = end_element
    parser.EntityDeclHandler = refuse_entity
    parser.CharacterDataHandler = lambda text: open_elements[-1].texts.append(text)
    try:
        parser.Parse(document, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"its iXML is not well-formed ({error})") from error
    return elements
