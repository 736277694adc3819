"""Tags that programs put before or after a file of any format: ID3v2, ID3v1 and APE. These are only read."""

from contextlib import suppress
from typing import BinaryIO

from mutagen import MutagenError, apev2, id3

from act_core.metadata.binary import read_at, size_of
from act_core.metadata.fields import prefixed
from act_core.metadata.id3 import Id3Tag

ID3V1_BYTES = 128
_ID3V1_TEXTS = {
    "Title": slice(3, 33),
    "Artist": slice(33, 63),
    "Album": slice(63, 93),
    "Year": slice(93, 97),
    "Comment": slice(97, 127),
}


def read_outer_tags(file: BinaryIO, id3v2_tags: list[bytes]) -> dict[str, str]:
    fields = prefixed("APE", _read_ape(file)) | prefixed("ID3v1", _read_id3v1(file))
    for number, raw in enumerate(id3v2_tags, start=2):
        with suppress(ValueError):  # a damaged one is kept as it is, like the others
            texts = prefixed("ID3", Id3Tag(raw).texts())
            fields |= {f"{name} ({number})": text for name, text in texts.items()}
    return fields


def is_legacy_field(name: str) -> bool:
    """Whether a field is in an ID3v1 or APE tag."""
    return name.startswith(("ID3v1 ", "APE "))


def _read_id3v1(file: BinaryIO) -> dict[str, str]:
    tag = read_at(file, max(0, size_of(file) - ID3V1_BYTES), ID3V1_BYTES)
    if len(tag) < ID3V1_BYTES or not tag.startswith(b"TAG"):
        return {}
    texts = {
        name: tag[place].partition(b"\0")[0].rstrip(b" ").decode("latin-1")
        for name, place in _ID3V1_TEXTS.items()
    }
    end_of_comment, track, genre = tag[-3:]
    if track and not end_of_comment:
        texts["Track"] = str(track)
    if genre < len(id3.TCON.GENRES):
        texts["Genre"] = id3.TCON.GENRES[genre]
    return texts


def _read_ape(file: BinaryIO) -> dict[str, str]:
    try:
        tag = apev2.APEv2(file)
    except MutagenError:
        return {}
    return {key.title(): str(value) for key, value in tag.items() if value.kind == apev2.TEXT}
