"""The text of an Ogg Vorbis, Opus or Ogg FLAC file, which is in the second packet of its audio stream."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mutagen.ogg import OggPage
from mutagen.ogg import error as OggError

from act_core.metadata import flac, vorbis
from act_core.metadata.binary import blocks, size_of
from act_core.metadata.container import Container
from act_core.metadata.fields import Changes, Description
from act_core.metadata.outer_tags import read_outer_tags

SIGNATURE = b"OggS"
_OGG_FLAC = b"\x7fFLAC"
# By the start of a stream's first packet: the number of bytes before the comments in its second.
_COMMENT_PREFIX_BYTES = {
    b"\x01vorbis": len(b"\x03vorbis"),
    b"OpusHead": len(b"OpusTags"),
    _OGG_FLAC: flac.BLOCK_HEADER_BYTES,
}


class OggFile(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        self._codec, self._comment_pages = _find_comments(file)
        packet, *self._later_packets = OggPage.to_packets(self._comment_pages)
        prefix_bytes = _COMMENT_PREFIX_BYTES[self._codec]
        self._prefix = packet[:prefix_bytes]
        self._comments = vorbis.VorbisComments(packet[prefix_bytes:])
        self.stored = self._comments.fields() | read_outer_tags(file, [])

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        return vorbis.fit(description)

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        comments = self._comments.with_changes(changes)
        prefix = self._prefix
        if self._codec == _OGG_FLAC:
            prefix = flac.block_header(prefix[0], len(comments))
        packets = [prefix + comments, *self._later_packets]
        with self.path.open("rb") as file:
            shutil.copyfileobj(file, copy)
        OggPage.replace(copy, self._comment_pages, OggPage.from_packets(packets))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        """Pages may be divided and numbered anew, so this gives their content and not their headers."""
        yield from self._comments.unchanged_bytes(changes)
        yield from self._later_packets
        comment_offsets = {page.offset for page in self._comment_pages}
        with self.path.open("rb") as file:
            end = 0
            for page in _pages_of(file):
                end = file.tell()
                if page.offset in comment_offsets:
                    continue
                if page.position > 0:  # the time of an audio page
                    yield f"{page.serial} {page.position}".encode()
                yield from page.packets
            yield from blocks(file, end, size_of(file))


def _pages_of(file: BinaryIO) -> Iterator[OggPage]:
    """Up to the end of the file, or to the first bytes that are not a whole page."""
    file.seek(0)
    with suppress(EOFError, OggError):
        while True:
            yield OggPage(file)


def _find_comments(file: BinaryIO) -> tuple[bytes, list[OggPage]]:
    """The codec of the first audio stream, and the pages that hold its comments."""
    pages = _pages_of(file)
    for first in pages:
        start = b"".join(first.packets)
        codec = next((codec for codec in _COMMENT_PREFIX_BYTES if start.startswith(codec)), None)
        if codec or not first.first:
            break
    else:
        codec = None
    if not codec:
        raise ValueError("of Ogg files, only Vorbis, Opus and FLAC can hold text")
    found = []
    for page in pages:
        if page.serial == first.serial:
            found.append(page)
            if page.complete or len(page.packets) > 1:
                return codec, found
    raise ValueError("its Vorbis comments are cut short")
