"""The text of a WAV or RF64 file: its bext, iXML and INFO chunks."""

import hashlib
import struct
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from act_core.metadata import ixml, riff
from act_core.metadata.fields import Changes, Description

DESCRIPTION_BYTES = 256
_BEXT_BYTES = 602
_BEXT_TEXTS = {
    "Description": slice(0, DESCRIPTION_BYTES),
    "Originator": slice(256, 288),
    "OriginatorReference": slice(288, 320),
    "OriginationDate": slice(320, 330),
    "OriginationTime": slice(330, 338),
    "CodingHistory": slice(_BEXT_BYTES, None),
}


def _decode(raw: bytes) -> str:
    """Whatever its encoding, it goes back as the same bytes."""
    return raw.partition(b"\0")[0].decode("utf-8", "surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _read_bext(body: bytes) -> dict[str, str]:
    if len(body) < DESCRIPTION_BYTES:
        raise ValueError("its bext chunk is too short")
    samples = int.from_bytes(body[338:346], "little")
    texts = {name: _decode(body[place]) for name, place in _BEXT_TEXTS.items()}
    return texts | {"TimeReference": str(samples or "")}


def _write_bext(body: bytes, changes: Changes) -> bytes:
    return _encode(changes["Description"] or "").ljust(DESCRIPTION_BYTES, b"\0") + body[DESCRIPTION_BYTES:]


def _info_entries(body: bytes) -> Iterator[tuple[str, bytes]]:
    """Each entry's name, and all its bytes."""
    position = 4
    while body[position:].strip(b"\0"):
        name, length = struct.unpack("<4sI", body[position : position + 8].ljust(8, b"\xff"))
        if (end := position + 8 + length) > len(body) or not name.strip().isalnum():
            raise ValueError("its INFO chunk is damaged")
        end += length % 2 and not body[end : end + 1].isalnum()  # the pad may be any byte, or absent
        yield name.decode(), body[position:end]
        position = end


def _read_info(body: bytes) -> dict[str, str]:
    return {name: _decode(entry[8:]) for name, entry in reversed(list(_info_entries(body)))}


def _write_info(body: bytes, changes: Changes) -> bytes:
    fresh = {
        name: b"" if text is None else riff.pack(name.encode(), _encode(text) + b"\0")
        for name, text in changes.items()
    }
    kept = [fresh.pop(name, entry + b"\0" * (len(entry) % 2)) for name, entry in _info_entries(body)]
    return b"".join([b"INFO", *kept, *fresh.values()])


class _Kind(NamedTuple):
    name: bytes
    empty: bytes  # the body of a new chunk; one that comes back to this is removed
    read: Callable[[bytes], dict[str, str]]
    write: Callable[[bytes, Changes], bytes]


_KINDS = {
    "bext": _Kind(b"bext", bytes(346) + b"\1" + bytes(_BEXT_BYTES - 347), _read_bext, _write_bext),
    "iXML": _Kind(b"iXML", ixml.EMPTY, ixml.read, ixml.write),
    "INFO": _Kind(b"LIST", b"INFO", _read_info, _write_info),
}


class WaveFile:
    def __init__(self, path: Path) -> None:
        self._path, self.fields, self.warnings = path, dict[str, str](), list[str]()
        self._sound: dict[str, tuple[riff.Chunk | None, bytes]] = {}  # the kinds that can be written
        with path.open("rb") as file:
            self._layout = riff.parse(file)
            for prefix, kind in _KINDS.items():
                found = self._layout.named(kind.name)
                found = [
                    chunk for chunk in found if prefix != "INFO" or riff.body_of(file, chunk, 4) == b"INFO"
                ]
                try:
                    if len(found) > 1:
                        raise ValueError(f"it has {len(found)} {prefix} chunks")
                    body = riff.body_of(file, found[0]) if found else b""
                    body = kind.empty if prefix != "bext" and not body.strip(b"\0 ") else body or kind.empty
                    self.fields |= {
                        f"{prefix} {name}": text for name, text in kind.read(body).items() if text
                    }
                    self._sound[prefix] = (found[0] if found else None, body)
                except ValueError as error:
                    self.warnings.append(f"{error}, so its {prefix} is left alone")

    def fit(self, description: Description) -> dict[str, str]:
        caption, keywords = description.caption, description.keywords
        fields = {
            "bext Description": _ascii(caption)[:DESCRIPTION_BYTES],
            "iXML USER/DESCRIPTION": caption,
            "iXML USER/KEYWORDS": keywords,
            "INFO ICMT": caption,
            "INFO IKEY": keywords,
        }
        if category := description.category:
            parts = (category.cat_id, category.category, category.sub_category, description.fx_name)
            for name, text in zip(("catId", "category", "subCategory", "fxName"), parts, strict=True):
                fields |= {f"iXML USER/{name.upper()}": text, f"iXML ASWG/{name}": text}
        return {name: text for name, text in fields.items() if text and name.split()[0] in self._sound}

    def write(self, copy: Path, changes: Changes) -> None:
        replaced, added = {}, []
        for prefix, (chunk, body) in self._sound.items():
            own = {name.split()[1]: text for name, text in changes.items() if name.split()[0] == prefix}
            if own:
                kind = _KINDS[prefix]
                body = kind.write(body, own)
                # Not every reader skips the pad byte of an odd chunk, and XML may as well end in a space.
                packed = riff.pack(kind.name, _even(body) if prefix == "iXML" else body)
                packed = b"" if body.rstrip(b" ") == kind.empty else packed
                if chunk:
                    replaced[chunk] = packed
                else:
                    added.append(packed)
        with self._path.open("rb") as source, copy.open("xb") as target:
            riff.copy(source, self._layout, target, replaced, added)

    def checksum(self) -> bytes:
        digest, ours = hashlib.sha256(), {chunk for chunk, _ in self._sound.values()}
        with self._path.open("rb") as file:
            kept = [(c.start + 16 * (c.name == b"ds64"), c.end) for c in self._layout.chunks if c not in ours]
            for start, end in [*kept, (self._layout.chunks[-1].end, self._layout.size)]:
                for block in riff.blocks(file, start, end):
                    digest.update(block)
        digest.update(self._sound.get("bext", (None, b""))[1][DESCRIPTION_BYTES:])
        return digest.digest()


def _even(xml: bytes) -> bytes:
    return xml + (b"\0" if b"\0" in xml else b" ") * (len(xml) % 2)


def _ascii(text: str) -> str:
    """Without accents or curly quotes; or nothing, if it is in another script."""
    plain = unicodedata.normalize("NFKD", text.translate(str.maketrans("\u2018’“”–\u2014", "''\"\"--")))
    folded = "".join(c if c.isascii() else "?" for c in plain if not unicodedata.combining(c))
    return folded if folded.count("?") <= len(folded) / 4 else ""
