"""The text of chunks that are never written: XMP, a WAV's chunks in another format, and damaged ones.

It is read so that a description there is not hidden by a caption elsewhere in the file.
"""

import re

from act_core.metadata import bext, info, ixml, xmp
from act_core.metadata.fields import decode, prefixed

XML_PREFIXES = {b"_PMX": "XMP", b"axml": "aXML"}

_IXML_PATHS = {
    "NOTE": "NOTE",
    "BWF_DESCRIPTION": ixml.BEXT_DESCRIPTION,
    **{name: f"USER/{name}" for name in ("DESCRIPTION", "COMMENT", "COMMENTS", "NOTES", "KEYWORDS", "CATID")},
}
_IXML_ELEMENT = re.compile(rf"<({'|'.join(_IXML_PATHS)})>\s*(?:<!\[CDATA\[)?([^<\0]+)", re.IGNORECASE)
_INFO_ENTRY = re.compile(rb"(ICMT|ISBJ|IKEY).{4}([^\0]+)", re.DOTALL)


def texts_of(name: bytes, body: bytes) -> dict[str, str]:
    """The fields of a chunk, or as many as can be found if it is damaged."""
    if name == b"bext":
        return prefixed("bext", bext.BextChunk(body.ljust(bext.DESCRIPTION_BYTES, b"\0")).texts())
    if name == b"iXML":
        return prefixed("iXML", _ixml_texts(body))
    if name == b"LIST" and body.startswith(info.EMPTY):
        return prefixed("INFO", _info_texts(body))
    if name in XML_PREFIXES:
        return prefixed(XML_PREFIXES[name], xmp.texts_of(body))
    return {}


def _ixml_texts(body: bytes) -> dict[str, str]:
    try:
        return ixml.IxmlChunk(body).texts()
    except ValueError:
        found = _IXML_ELEMENT.findall(decode(body))
        return {_IXML_PATHS.get(name.upper(), name): text for name, text in found if text.strip()}


def _info_texts(body: bytes) -> dict[str, str]:
    try:
        return info.InfoChunk(body).texts()
    except ValueError:
        return {name.decode(): decode(text) for name, text in _INFO_ENTRY.findall(body)}
