"""An iXML chunk's text. A change is spliced in, so that every other byte stays as its recorder wrote it."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from act_core.metadata.fields import Changes

EMPTY = b'<?xml version="1.0" encoding="UTF-8"?>\n<BWFXML></BWFXML>\n'
_MAX_DEPTH = 64
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")


@dataclass
class _Element:
    path: str  # below the root, such as "USER/DESCRIPTION"
    start: int
    content: int  # where its start tag ends
    close: int = 0  # where its end tag begins
    end: int = 0
    texts: list[str] = field(default_factory=list)

    @property
    def name(self) -> bytes:
        return (self.path.rpartition("/")[2] or "BWFXML").encode()


def read(body: bytes) -> dict[str, str]:
    """The text of each element that has any, by its path. Those that share a path are numbered."""
    fields: dict[str, str] = {}
    seen: dict[str, int] = {}
    for element in _parse(body):
        seen[element.path] = count = seen.get(element.path, 0) + 1
        if (text := "".join(element.texts)).strip():
            fields[element.path if count == 1 else f"{element.path} ({count})"] = text
    return fields


def write(body: bytes, changes: Changes) -> bytes:
    """Each path is a group and an element in it. A group that this leaves bare goes too."""
    for path, text in changes.items():
        group, _, name = path.partition("/")
        if text is None:
            body = _remove(body, path)
            if (left := _find(body, group)) and left.content == left.close:
                body = _remove(body, group)
            continue
        for parent, child, whole in (("", group, group), (group, name, path)):
            if not _find(body, whole):
                body = _fill(body, parent, f"<{child}></{child}>".encode(), keep=True)
        utf_8 = not re.match(rb"""[^>]*encoding\s*=\s*["'](?!utf-8)""", body, re.IGNORECASE)
        content = escape(text, {"\r": "&#13;"}).encode("utf-8" if utf_8 else "ascii", "xmlcharrefreplace")
        body = _fill(body, path, content, keep=False)
    return body


def _fill(body: bytes, path: str, content: bytes, *, keep: bool) -> bytes:
    element = _find(body, path)
    assert element is not None
    if element.content == element.end:  # <NAME/>
        return body[: element.end - 2] + b">" + content + b"</" + element.name + b">" + body[element.end :]
    if not keep and any(other.path.startswith(f"{path}/") for other in _parse(body)):
        raise ValueError(f"its iXML has further elements inside {path}")
    return body[: element.close if keep else element.content] + content + body[element.close :]


def _remove(body: bytes, path: str) -> bytes:
    element = _find(body, path)
    return body[: element.start] + body[element.end :] if element else body


def _find(body: bytes, path: str) -> _Element | None:
    return next((element for element in _parse(body) if element.path == path), None)


def _parse(body: bytes) -> list[_Element]:
    document = body.partition(b"\0")[0]  # recorders pad it, to rewrite it in place
    parser, elements, stack = expat.ParserCreate(), list[_Element](), list[_Element]()

    def begin(name: str, _: object) -> None:
        tag = _START_TAG.match(document, parser.CurrentByteIndex)
        if not tag or len(stack) > _MAX_DEPTH or (not stack and name != "BWFXML"):
            raise ValueError("its iXML chunk is not iXML")
        stack.append(_Element(f"{stack[-1].path}/{name}".lstrip("/") if stack else "", *tag.span()))
        elements.append(stack[-1])

    def finish(_: str) -> None:
        element = stack.pop()
        element.close = element.end = element.content
        if not document.endswith(b"/>", 0, element.content):
            element.close = parser.CurrentByteIndex
            element.end = document.index(b">", element.close) + 1

    def refuse(*_: object) -> None:
        raise ValueError("its iXML declares entities")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = begin, finish, refuse
    parser.CharacterDataHandler = lambda text: stack[-1].texts.append(text)
    try:
        parser.Parse(document, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"its iXML is not well-formed ({error})") from error
    return elements
