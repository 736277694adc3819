"""The text of an MP3 file, which is written to its first ID3v2 tag."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from act_core.metadata import id3
from act_core.metadata.binary import blocks, size_of
from act_core.metadata.container import Container
from act_core.metadata.fields import Changes, Description, changes_under, prefixed
from act_core.metadata.outer_tags import read_outer_tags

_FRAMES_FOR_OLD_FIELDS = {
    "Title": "TIT2",
    "Artist": "TPE1",
    "Album": "TALB",
    "Year": "TYER",
    "Comment": "COMM",
    "Track": "TRCK",
    "Genre": "TCON",
    "Composer": "TCOM",
    "Copyright": "TCOP",
    "Album Artist": "TPE2",
}


class Mp3File(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        tags = id3.read_leading_tags(file)
        self._tag = id3.Id3Tag(tags[0] if tags else id3.EMPTY)
        self._rest = (len(tags[0]) if tags else 0, size_of(file))
        self.stored = prefixed("ID3", self._tag.texts()) | read_outer_tags(file, tags[1:])

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        return prefixed("ID3", id3.fit(description))

    def required_with(self, changes: Changes) -> dict[str, str]:
        """Most programs ignore ID3v1 and APE tags once there is ID3v2 text, so their text is copied there."""
        if any(name.startswith("ID3 ") for name in self.stored):
            return {}
        copies = {}
        for field, frame in _FRAMES_FOR_OLD_FIELDS.items():
            if frame == "TYER" and self._tag.version == 4:
                frame = "TDRC"
            # More programs show ID3v1 than APE, but ID3v1 cuts its text short.
            short = self.stored.get(f"ID3v1 {field}", "")
            whole = self.stored.get(f"APE {field}", "")
            copies[frame] = whole if whole.startswith(short) else short
        return prefixed("ID3", copies)

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        copy.write(self._tag.with_changes(changes_under("ID3", changes)))
        with self.path.open("rb") as file:
            copy.writelines(blocks(file, *self._rest))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield from self._tag.unchanged_bytes(changes_under("ID3", changes))
        with self.path.open("rb") as file:
            yield from blocks(file, *self._rest)
