"""The names of a file's text fields, what each field is for, and how its bytes become text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from act_core.ontology import Category
from act_core.text import decode_text

Changes = Mapping[str, str | None]  # by the field's name; None removes the field
VALUE_SEPARATOR = "\0"  # between the values of a field that has several

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Role(StrEnum):
    DESCRIPTION = "description"
    KEYWORDS = "keywords"
    CATEGORY = "UCS category"
    FX_NAME = "FX name"  # the short title that UCS uses
    PROVENANCE = "provenance"  # the note that says which text is machine-made


@dataclass(frozen=True)
class Description:
    """What to write into a file. An empty part is not written."""

    caption: str
    keywords: str
    category: Category | None = None
    fx_name: str = ""
    provenance: str = ""


# Every field that some program shows in this role, whether or not the app ever writes to it.
_FIELDS_BY_ROLE = {
    Role.DESCRIPTION: r"""
        bext\ Description
        | iXML\ (NOTE | BEXT/BWF_DESCRIPTION | (USER|ASWG)/(DESCRIPTION|COMMENTS?|NOTES?))
        | INFO\ (ICMT|ISBJ)
        | ((ID3\ )?XMP|aXML)\ (description|logComment)
        | ID3\ (TIT3 | TDES | TXXX:(description|comment))
        | ID3\ COMM(:(?!iTun|Songs-DB|MusicMatch|MediaMonkey).*)?
        | (ID3v1|APE|Vorbis)\ (DESCRIPTION|COMMENTS?)
        | AIFF\ (ANNO|COMT)
        | (MP4|QuickTime)\ (desc|ldes|dscp|©cmt|©des|©inf | (----:.*:|.*\.)?(description|comment|information))
    """,
    Role.KEYWORDS: r"""
        iXML\ USER/KEYWORDS | INFO\ IKEY | (ID3\ )?XMP\ subject | ID3\ (TXXX:KEYWORDS|TKWD)
        | (APE|Vorbis)\ KEYWORDS | (MP4|QuickTime)\ (keyw | (----:.*:|.*\.)?keywords)
    """,
    Role.CATEGORY: r"""
        iXML\ (USER|ASWG)/(CATID|CATEGORY|SUBCATEGORY) | (ID3\ TXXX: | Vorbis\  | MP4\ ----:.*:)CATID
    """,
    Role.FX_NAME: r".*[ :/]FXNAME",
    Role.PROVENANCE: r"INFO\ IMCH | .*[ :/]MACHINE_MADE",
}
_PATTERNS = {
    role: re.compile(rf"({names})(\ \(\d+\))?", re.VERBOSE | re.IGNORECASE)  # a repeat is numbered
    for role, names in _FIELDS_BY_ROLE.items()
}


def role_of(field: str) -> Role | None:
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(field)), None)


def tag_of(field: str) -> str:
    """The kind of tag or chunk that a field is in, such as "bext"."""
    return field.partition(" ")[0]


def decode(raw: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever their encoding is."""
    return raw.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def legible(stored: Mapping[str, str]) -> dict[str, str]:
    """The fields as their author saw them, if some are in a legacy encoding such as Windows-1251."""
    legacy = {name: encode(text) for name, text in stored.items() if _UNDECODED_BYTE.search(text)}
    if not legacy:
        return dict(stored)
    # One field is often too short to tell its encoding, so they are decoded together, a line each.
    lines_by_field = {name: re.split(b"[\n\0]", raw) for name, raw in legacy.items()}
    document = b"\n".join(line for lines in lines_by_field.values() for line in lines)
    decoded = iter(decode_text(document).split("\n"))
    shown = {name: "\n".join(next(decoded, "") for _ in lines) for name, lines in lines_by_field.items()}
    return {**stored, **shown}


def legible_text(stored: str | None) -> str | None:
    return stored and legible({"": stored})[""]


def prefixed(prefix: str, texts: Mapping[str, str]) -> dict[str, str]:
    """Gives names such as "bext Description" to the texts that are not empty."""
    return {f"{prefix} {name}": text for name, text in texts.items() if text}


def changes_under(prefix: str, changes: Changes) -> Changes:
    """The changes to one kind of tag, by their names within it."""
    start = f"{prefix} "
    return {name.removeprefix(start): text for name, text in changes.items() if name.startswith(start)}
