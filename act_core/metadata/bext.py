"""The `bext` chunk of a Broadcast Wave file (EBU Tech 3285), whose fields have fixed places."""

import re
import unicodedata
from collections.abc import Iterator

from act_core.metadata.fields import Changes, decode, encode

DESCRIPTION_BYTES = 256
_FIXED_BYTES = 602
_TEXTS = {
    "Description": slice(0, DESCRIPTION_BYTES),
    "Originator": slice(256, 288),
    "OriginatorReference": slice(288, 320),
    "OriginationDate": slice(320, 330),
    "OriginationTime": slice(330, 338),
    "CodingHistory": slice(_FIXED_BYTES, None),
}
_TIME_REFERENCE = slice(338, 346)
_VERSION = slice(346, 348)
_UMID_AND_LOUDNESS = slice(348, 422)
_VERSION_1 = b"\1\0"
EMPTY = (bytes(_TIME_REFERENCE.stop) + _VERSION_1).ljust(_FIXED_BYTES, b"\0")

_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_MAX_UNKNOWN_SHARE = 0.25
_SLATE_LINE = re.compile(r"[a-z]{1,2}([A-Z][A-Z0-9_]*)=(.*)")  # such as sSCENE=A101


class BextChunk:
    def __init__(self, body: bytes) -> None:
        if len(body) < DESCRIPTION_BYTES:
            raise ValueError("its bext chunk is too short")
        self._body = body

    def texts(self) -> dict[str, str]:
        texts = {name: decode(self._body[place].partition(b"\0")[0]) for name, place in _TEXTS.items()}
        if samples := int.from_bytes(self._body[_TIME_REFERENCE], "little"):
            texts["TimeReference"] = str(samples)
        return texts

    def with_changes(self, changes: Changes) -> bytes:
        body = bytearray(self._body)
        for name, text in changes.items():
            place = _TEXTS[name]
            body[place] = encode(text or "").ljust(place.stop - place.start, b"\0")
        return bytes(body)

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield self.with_changes(dict.fromkeys(changes))


def for_excerpt(body: bytes, first_frame: int) -> bytes:
    """With a later time reference, and without the whole file's id and loudness, as in version 1."""
    cut = bytearray(body.ljust(_FIXED_BYTES, b"\0"))
    reference = int.from_bytes(cut[_TIME_REFERENCE], "little") + first_frame
    cut[_TIME_REFERENCE] = (reference % 2**64).to_bytes(8, "little")
    cut[_VERSION] = _VERSION_1
    cut[_UMID_AND_LOUDNESS] = bytes(len(cut[_UMID_AND_LOUDNESS]))
    return bytes(cut)


def as_description(caption: str) -> str:
    """The caption in ASCII and cut to fit, or nothing if it is in another script."""
    decomposed = unicodedata.normalize("NFKD", caption.translate(_PLAIN_PUNCTUATION))
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    plain = unaccented.encode("ascii", "replace").decode()
    if plain.count("?") > _MAX_UNKNOWN_SHARE * len(plain):
        return ""
    return plain[:DESCRIPTION_BYTES]


def is_slate(text: str) -> bool:
    """Whether a description holds only a field recorder's scene and take data, with no note."""
    matches = [_SLATE_LINE.fullmatch(line.strip()) for line in text.strip().splitlines()]
    if len(encode(text)) >= DESCRIPTION_BYTES - 1 and len(matches) > 1 and not matches[-1]:
        matches.pop()  # the last line was cut off
    if not matches or not all(matches):
        return False
    return not any(match[1] == "NOTE" and match[2] for match in matches if match)
