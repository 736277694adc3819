"""An ID3v2 tag, of version 2.2, 2.3 or 2.4. Frames that are not changed keep their bytes."""

import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from act_core.metadata import entries, xmp
from act_core.metadata.binary import MAX_ENTRIES, MAX_TAG_BYTES, read_at
from act_core.metadata.entries import Entry
from act_core.metadata.fields import VALUE_SEPARATOR, Changes, Description, decode, encode, prefixed

EMPTY = b"ID3\3\0\0\0\0\0\0"  # more programs read version 2.3 than 2.4
HEADER_BYTES = 10

# The flags of a tag.
_UNSYNCHRONISED = 0x80
_EXTENDED_HEADER = 0x40  # in version 2.2, compression
_FOOTER = 0x10
# The encodings of a frame's text.
_LATIN_1, _UTF_16, _UTF_16_BE, _UTF_8 = range(4)
_V22_IDS = {
    "COMM": "COM",
    "TALB": "TAL",
    "TCOM": "TCM",
    "TCON": "TCO",
    "TCOP": "TCR",
    "TIT2": "TT2",
    "TIT3": "TT3",
    "TPE1": "TP1",
    "TPE2": "TP2",
    "TRCK": "TRK",
    "TXXX": "TXX",
    "TYER": "TYE",
    "USLT": "ULT",
}
_IDS_FROM_V22 = {short: long for long, short in _V22_IDS.items()}
_FRAME_ID = re.compile(rb"[A-Z0-9]{3}[A-Z0-9 \0]?")
_XMP_OWNER = b"XMP\0"  # of a private frame


class _FrameFlags(NamedTuple):
    grouped: int
    compressed: int
    encrypted: int
    unsynchronised: int
    has_length: int


_FRAME_FLAGS = {
    2: _FrameFlags(0, 0, 0, 0, 0),
    3: _FrameFlags(grouped=0x20, compressed=0x80, encrypted=0x40, unsynchronised=0, has_length=0x80),
    4: _FrameFlags(grouped=0x40, compressed=0x08, encrypted=0x04, unsynchronised=0x02, has_length=0x01),
}


def read_leading_tags(file: BinaryIO) -> list[bytes]:
    """The tags at the start of a file. Careless programs leave several in a row."""
    tags: list[bytes] = []
    position = 0
    while len(tags) < MAX_ENTRIES and (size := _tag_size(read_at(file, position, HEADER_BYTES))):
        tag = read_at(file, position, size)
        if len(tag) < size:
            raise ValueError("its ID3 tag is cut short")
        tags.append(tag)
        position += size
    return tags


def fit(description: Description) -> dict[str, str]:
    return {
        "TIT3": description.caption,
        "COMM": description.caption,
        "TXXX:KEYWORDS": description.keywords,
        "TXXX:MACHINE_MADE": description.provenance,
    }


class Id3Tag:
    def __init__(self, raw: bytes) -> None:
        size = _tag_size(raw)
        if not 0 < size <= len(raw) or raw[3] not in _FRAME_FLAGS:
            raise ValueError("its ID3 tag is damaged, or of an unknown version")
        self.version = raw[3]
        self._flags = raw[5]
        self._after = raw[size:]  # a chunk can be longer than its tag
        self._id_bytes = 3 if self.version == 2 else 4
        self._frame_header_bytes = 6 if self.version == 2 else 10
        self._comment_language = b"eng"

        body = self._frames_and_padding(raw)
        self._syncsafe_sizes = self.version == 4
        frames, self._padding = self._split(body)
        if self.version == 4 and self._padding.strip(b"\0"):
            # Old versions of iTunes wrote plain sizes.
            self._syncsafe_sizes = False
            other_frames, other_padding = self._split(body)
            if other_padding.strip(b"\0"):
                self._syncsafe_sizes = True
            else:
                frames, self._padding = other_frames, other_padding
        if self._padding[:1].strip(b"\0"):
            raise ValueError("its ID3 tag has a damaged frame")
        self._entries = self._with_main_comment_named([self._entry(frame) for frame in frames])

    def texts(self) -> dict[str, str]:
        texts = entries.texts_of(self._entries)
        for entry in self._entries:
            if entry.name == "PRIV" and (content := self._content(entry.raw)).startswith(_XMP_OWNER):
                texts |= prefixed("XMP", xmp.texts_of(content.removeprefix(_XMP_OWNER)))
        return texts

    def with_changes(self, changes: Changes) -> bytes:
        """The whole tag, or nothing if it is left empty.

        An extended header is dropped, because it holds only a checksum and sizes that would be wrong.
        """
        body = b"".join(entries.with_changes(self._entries, changes, self._render)) + self._padding
        if not body and not self._after:
            return b""
        # Before version 2.4 the whole tag was unsynchronised, and reading it has undone that.
        flags = self._flags & _UNSYNCHRONISED if self.version == 4 else 0
        return b"ID3" + bytes([self.version, 0, flags]) + _to_syncsafe(len(body)) + body + self._after

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield from entries.unchanged(self._entries, changes)
        yield self._padding
        yield self._after

    def _frames_and_padding(self, raw: bytes) -> bytes:
        body = raw[HEADER_BYTES : HEADER_BYTES + _from_syncsafe(raw[6:10])]
        if self._flags & _UNSYNCHRONISED and self.version < 4:
            body = _resynchronise(body)
        # Some programs set the flag and write no extended header.
        if not self._flags & _EXTENDED_HEADER or _FRAME_ID.fullmatch(body[:4]):
            return body
        if self.version == 2:
            raise ValueError("its ID3 tag is compressed")
        if self.version == 3:
            return body[4 + int.from_bytes(body[:4], "big") :]
        return body[_from_syncsafe(body[:4]) :]

    def _split(self, body: bytes) -> tuple[list[bytes], bytes]:
        """The frames, and whatever follows the last one."""
        frames: list[bytes] = []
        position = 0
        while len(frames) < MAX_ENTRIES:
            header = body[position : position + self._frame_header_bytes]
            size_field = header[self._id_bytes : 2 * self._id_bytes]
            size = _from_syncsafe(size_field) if self._syncsafe_sizes else int.from_bytes(size_field, "big")
            end = position + self._frame_header_bytes + size
            if not _FRAME_ID.fullmatch(header[: self._id_bytes]) or end > len(body):
                break
            frames.append(body[position:end])
            position = end
        return frames, body[position:]

    def _entry(self, frame: bytes) -> Entry:
        frame_id = frame[: self._id_bytes].decode().rstrip("\0 ")
        frame_id = _IDS_FROM_V22.get(frame_id, frame_id)
        has_language = frame_id in ("COMM", "USLT")
        if not (has_language or frame_id.startswith("T")):
            return Entry(frame_id, "", frame)
        content = self._content(frame)
        if not content or content[0] > _UTF_8:
            return Entry(f"{frame_id} (unreadable)", "", frame)  # a name that no change can remove
        values = _decode_values(content[0], content[4:] if has_language else content[1:])
        name = frame_id
        if has_language:
            name = f"{frame_id}:{values.pop(0)}:{content[1:4].decode('latin-1')}"
        elif frame_id == "TXXX":
            name = f"TXXX:{values.pop(0)}"
        return Entry(name, VALUE_SEPARATOR.join(filter(None, values)), frame)

    def _content(self, frame: bytes) -> bytes:
        """A frame's content without its transport encodings, or nothing if they cannot be removed."""
        meaning = _FRAME_FLAGS[self.version]
        flags = frame[self._frame_header_bytes - 1]
        content = frame[self._frame_header_bytes :]
        if flags & meaning.encrypted:
            return b""
        if flags & meaning.unsynchronised or self._frames_are_unsynchronised:
            content = _resynchronise(content)
        if flags & meaning.grouped:
            content = content[1:]
        if flags & meaning.has_length:
            content = content[4:]
        if not flags & meaning.compressed:
            return content
        try:
            return zlib.decompressobj().decompress(content, min(100 * len(content), MAX_TAG_BYTES))
        except zlib.error:
            return b""

    @property
    def _frames_are_unsynchronised(self) -> bool:
        return self.version == 4 and bool(self._flags & _UNSYNCHRONISED)

    def _with_main_comment_named(self, frames: list[Entry]) -> list[Entry]:
        """Players show the first comment that has no description, in any language. Its name is "COMM"."""
        plain = [frame for frame in frames if frame.name.startswith("COMM::")]
        if not plain:
            return frames
        main = min([frame.name for frame in plain if frame.text] or [frame.name for frame in plain])
        self._comment_language = main.removeprefix("COMM::").encode("latin-1")[:3].ljust(3, b"\0")
        return [frame._replace(name="COMM") if frame.name == main else frame for frame in frames]

    def _render(self, name: str, values: list[str]) -> list[bytes]:
        frame_id, _, description = name.partition(":")
        if frame_id in ("COMM", "TXXX"):
            values = [description, *values]
        encoding, text = _encode_values(values, self.version)
        language = self._comment_language if frame_id == "COMM" else b""
        content = bytes([encoding]) + language + text
        if self.version == 2:
            return [_V22_IDS[frame_id].encode() + len(content).to_bytes(3, "big") + content]
        flags = 0
        if self._frames_are_unsynchronised:
            content = content.replace(b"\xff", b"\xff\0")
            flags = _FRAME_FLAGS[4].unsynchronised
        size = _to_syncsafe(len(content)) if self._syncsafe_sizes else len(content).to_bytes(4, "big")
        return [frame_id.encode() + size + bytes([0, flags]) + content]


def _decode_values(encoding: int, raw: bytes) -> list[str]:
    if encoding == _LATIN_1:
        return raw.decode("latin-1").split("\0")
    if encoding == _UTF_8:
        return decode(raw).split("\0")
    is_big_endian = encoding == _UTF_16_BE or b"\xfe\xff" in (raw[:2], raw[2:4])
    text = raw[: len(raw) // 2 * 2].decode("utf-16-be" if is_big_endian else "utf-16-le", "replace")
    return [value.removeprefix("\ufeff") for value in text.split("\0")]


def _encode_values(values: list[str], version: int) -> tuple[int, bytes]:
    text = "\0".join(values)
    if all(ord(character) < 256 for character in text):
        return _LATIN_1, text.encode("latin-1")
    if version == 4 or re.search("[\udc80-\udcff]", text):  # such bytes came from a frame marked as UTF-8
        return _UTF_8, encode(text)
    return _UTF_16, b"\0\0".join(f"\ufeff{value}".encode("utf-16-le") for value in values)


def _tag_size(header: bytes) -> int:
    """The size of the whole tag, or 0 if this is not the start of one."""
    if len(header) < HEADER_BYTES or not header.startswith(b"ID3"):
        return 0
    has_footer = header[3] == 4 and header[5] & _FOOTER
    return HEADER_BYTES + _from_syncsafe(header[6:10]) + (HEADER_BYTES if has_footer else 0)


def _from_syncsafe(raw: bytes) -> int:
    """A syncsafe integer has seven bits in each byte."""
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(reversed(raw)))


def _to_syncsafe(number: int) -> bytes:
    return bytes((number >> shift) & 0x7F for shift in (21, 14, 7, 0))


def _resynchronise(raw: bytes) -> bytes:
    return raw.replace(b"\xff\0", b"\xff")
