"""The ID3, APE and Lyrics3 tags that programs put before, after and between streams of any format."""

import re

from act_core.audio.files.raw_file import RawFile

MAX_PADDING_BYTES = 1 << 16
MAX_TAGS = 16  # in a row

_ID3V2_HEADER = re.compile(rb"ID3[\x02-\x04]\x00.[\x00-\x7f]{4}", re.DOTALL)
_ID3V2_HEADER_BYTES = 10  # and its footer's
_ID3V1_BYTES = 128
_APE_HEADER_BYTES = 32  # and its footer's


def id3v2_size(header: bytes) -> int:
    """The size of the tag that begins with these bytes, or 0 if they begin none."""
    if not _ID3V2_HEADER.match(header):
        return 0
    size = 0
    for byte in header[6:10]:
        size = size << 7 | byte
    has_footer = header[5] & 0x10
    return size + _ID3V2_HEADER_BYTES * (2 if has_footer else 1)


def skip_tags(file: RawFile, position: int) -> int:
    """The offset after any tags at `position`."""
    for _ in range(MAX_TAGS):
        header = file.read_at(position, _APE_HEADER_BYTES)
        if header.startswith(b"TAG"):
            position += _ID3V1_BYTES
        elif header.startswith(b"APETAGEX"):
            position += _APE_HEADER_BYTES + int.from_bytes(header[12:16], "little")
        elif size := id3v2_size(header):
            position += size
        else:
            break
    return position


def skip_padding(file: RawFile, position: int) -> int:
    data = file.read_at(position, MAX_PADDING_BYTES)
    return position + len(data) - len(data.lstrip(b"\0"))


def without_trailing_tags(file: RawFile, stream: range) -> range:
    for _ in range(MAX_TAGS):
        tail = file.read_at(stream.stop - _ID3V1_BYTES, _ID3V1_BYTES)
        footer = tail[-_APE_HEADER_BYTES:]
        if footer.startswith(b"APETAGEX"):
            has_header = footer[23] & 0x80
            size = int.from_bytes(footer[12:16], "little") + (_APE_HEADER_BYTES if has_header else 0)
        elif lyrics := re.search(rb"(\d{6})LYRICS200\Z", tail):
            size = int(lyrics[1]) + len(lyrics[0])
        elif tail.startswith(b"TAG"):
            size = _ID3V1_BYTES
        else:
            break
        if size >= len(stream):
            break
        stream = range(stream.start, stream.stop - size)
    return stream
