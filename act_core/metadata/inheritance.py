"""The metadata that an excerpt inherits: all the text, with every position counted from the new start.

What describes the whole file's audio is left behind: loudness, unique ids, checksums and cached waveforms.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from act_core.errors import MetadataError
from act_core.metadata import bext, id3, info, ixml, markers, riff
from act_core.metadata.binary import MAX_TAG_BYTES
from act_core.metadata.fields import VALUE_SEPARATOR, Role, changes_under, role_of, tag_of
from act_core.metadata.rewrite import read_metadata
from act_core.text import one_line

_INHERITED = (
    *(b"bext", b"iXML", b"_PMX", b"LIST", b"cue ", b"smpl"),  # these hold positions
    *(b"id3 ", b"ID3 ", b"axml", b"cart", b"DISP", b"SMED"),  # SMED is Soundminer's
)
_XMP_TIME_REFERENCE = re.compile(rb"""(bext:timeReference(?:>|=["']))(\d{1,20})""")
_IXML_TIME_REFERENCES = (  # each is split into its low and high 32 bits
    ("BEXT/BWF_TIME_REFERENCE_LOW", "BEXT/BWF_TIME_REFERENCE_HIGH"),
    ("SPEED/TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO", "SPEED/TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI"),
)
_IXML_TIMESTAMP = re.compile(rb"<((?:BWF_TIME_REFERENCE|TIMESTAMP_SAMPLES_SINCE_MIDNIGHT)_\w+)>[^<]*</\1>")
_IXML_OF_WHOLE_FILE = (
    *("FILE_UID", "LOUDNESS", "PRE_RECORD_SAMPLECOUNT", "SYNC_POINT_LIST", "BEXT/BWF_UMID"),
    *("BEXT/BWF_LOUDNESS_VALUE", "BEXT/BWF_LOUDNESS_RANGE", "BEXT/BWF_MAX_TRUE_PEAK_LEVEL"),
    *("BEXT/BWF_MAX_MOMENTARY_LOUDNESS", "BEXT/BWF_MAX_SHORT_TERM_LOUDNESS"),
)
# The fields of other formats that have an INFO entry, by the end of their names.
_INFO_ENTRIES = {
    "INAM": ("TITLE", "TIT2", "NAME", "©NAM"),
    "IART": ("ARTIST", "TPE1", "AUTH", "©ART"),
    "IPRD": ("ALBUM", "TALB", "©ALB"),
    "ICOP": ("COPYRIGHT", "TCOP", "(C) ", "CPRT"),
    "ICRD": ("DATE", "TDRC", "TYER", "©DAY"),
    "IGNR": ("GENRE", "TCON", "©GEN"),
}
_INFO_BY_ROLE = {Role.DESCRIPTION: "ICMT", Role.KEYWORDS: "IKEY", Role.PROVENANCE: "IMCH"}
_OF_WHOLE_FILE = re.compile(r"TIME_?REFERENCE|TLEN|REPLAYGAIN_.*|R128_.*|ITUN.*|CUESHEET|CHAPTER\d.*")
_MAX_TRANSLATED_FIELDS = 200


@dataclass(frozen=True)
class Cut:
    parent: Path
    name: str  # of the new file
    frames: range  # of the parent
    rate_hz: int


def inherited_chunks(source: BinaryIO, cut: Cut) -> list[bytes]:
    """Packed chunks for the excerpt. There is always a bext, whose time reference is the excerpt's own."""
    try:
        layout = riff.parse(source, sum(map(len, id3.read_leading_tags(source))))
    except ValueError:
        return _translated(_fields_of(cut.parent), cut)
    chunks = list(_carried(source, layout, cut))
    if not any(chunk.startswith(b"bext") for chunk in chunks):
        reference = _stated_time_reference(_fields_of(cut.parent), cut.rate_hz)
        chunks.insert(0, riff.pack(b"bext", bext.for_excerpt(bext.EMPTY, reference + cut.frames.start)))
    return chunks


def _carried(source: BinaryIO, layout: riff.Layout, cut: Cut) -> Iterator[bytes]:
    chunks = [chunk for chunk in layout.chunks if chunk.name in _INHERITED and chunk.size <= MAX_TAG_BYTES]
    cue_body = next((riff.body_of(source, chunk) for chunk in chunks if chunk.name == b"cue "), b"")
    cues, kept_cues = markers.cut_cues(cue_body, cut.frames)
    for chunk in chunks:
        body = riff.body_of(source, chunk)
        match chunk.name:
            case b"bext":
                body = bext.for_excerpt(body, cut.frames.start)
            case b"iXML":
                body = _cut_ixml(body, cut)
            case b"_PMX":
                body = _XMP_TIME_REFERENCE.sub(
                    lambda found: b"%s%d" % (found[1], int(found[2]) + cut.frames.start), body
                )
            case b"cue ":
                body = cues
            case b"LIST" if body.startswith(markers.LABELS):
                body = markers.cut_labels(body, kept_cues)
            case b"smpl":
                body = markers.cut_loops(body, cut.frames)
        if body:
            yield riff.pack(chunk.name, body)


def _cut_ixml(body: bytes, cut: Cut) -> bytes:
    """One that cannot be parsed only loses its timestamps, which would put the excerpt in the wrong place."""
    try:
        document = ixml.IxmlChunk(body)
        texts = document.texts()
        changes: dict[str, str | None] = dict.fromkeys(_IXML_OF_WHOLE_FILE)
        for low, high in _IXML_TIME_REFERENCES:
            if low in texts:
                rate_hz = _rate_of(low, texts, cut.rate_hz)
                moved = _joined(low, high, texts) + round(cut.frames.start * rate_hz / cut.rate_hz)
                changes |= {low: str(moved & 0xFFFFFFFF), high: str(moved >> 32)}
        changes["HISTORY/PARENT_FILENAME"] = one_line(cut.parent.name)
        changes["HISTORY/PARENT_UID"] = texts.get("FILE_UID")
        if "HISTORY/CURRENT_FILENAME" in texts:
            changes["HISTORY/CURRENT_FILENAME"] = one_line(cut.name)
        return document.with_changes(changes)
    except ValueError:
        return _IXML_TIMESTAMP.sub(b"", body)


def _joined(low: str, high: str, texts: Mapping[str, str]) -> int:
    """Some recorders write the low half as a signed number."""
    return _number(texts.get(high)) << 32 | _number(texts.get(low)) & 0xFFFFFFFF


def _rate_of(timestamp: str, texts: Mapping[str, str], file_rate_hz: int) -> int:
    """The recorder's timestamp keeps its own rate when a file is resampled."""
    stated = texts.get("SPEED/TIMESTAMP_SAMPLE_RATE") if timestamp.startswith("SPEED") else None
    return _number(stated) or file_rate_hz


def _number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,19}\s*", text) else 0


def _stated_time_reference(fields: Mapping[str, str], rate_hz: int) -> int:
    """In samples. FFmpeg and BWF tools keep it as text when they convert a file."""
    for name, text in fields.items():
        if re.fullmatch("TIME_?REFERENCE", _short_name(name)):
            return max(0, _number(text))
    texts = {name: text or "" for name, text in changes_under("iXML", fields).items()}
    for low, high in _IXML_TIME_REFERENCES:
        if low in texts:
            return max(0, round(_joined(low, high, texts) * rate_hz / _rate_of(low, texts, rate_hz)))
    return 0


def _fields_of(path: Path) -> dict[str, str]:
    with suppress(MetadataError):  # a format with no text that can be read, whose audio is still wanted
        return read_metadata(str(path)).fields
    return {}


def _translated(fields: Mapping[str, str], cut: Cut) -> list[bytes]:
    """The text of another format, where a WAV file keeps it. Anything else goes in iXML's USER."""
    entries: dict[str, str] = {}
    elements: dict[str, str] = {}
    for name, stored in list(fields.items())[:_MAX_TRANSLATED_FIELDS]:
        short = _short_name(name)
        text = one_line(stored.replace(VALUE_SEPARATOR, "; "))
        role = role_of(name)
        entry = next((entry for entry, names in _INFO_ENTRIES.items() if short in names), None)
        if _OF_WHOLE_FILE.fullmatch(short):
            continue
        if role in _INFO_BY_ROLE and entries.setdefault(_INFO_BY_ROLE[role], text) == text:
            short = "MACHINE_MADE" if role is Role.PROVENANCE else role.upper()
        elif entry and entries.setdefault(entry, text) == text:
            continue
        element = re.sub(r"[^A-Z0-9]+", "_", short).strip("_")
        if not element[:1].isalpha() or elements.get(f"USER/{element}", text) != text:
            element = f"{tag_of(name).upper()}_{element}"
        elements.setdefault(f"USER/{element}", text)
    description = bext.as_description(entries.get("ICMT", ""))
    broadcast = bext.BextChunk(bext.EMPTY).with_changes({"Description": description})
    start = _stated_time_reference(fields, cut.rate_hz) + cut.frames.start
    elements["HISTORY/PARENT_FILENAME"] = one_line(cut.parent.name)
    chunks = [
        riff.pack(b"bext", bext.for_excerpt(broadcast, start)),
        riff.pack(b"iXML", ixml.IxmlChunk(ixml.EMPTY).with_changes(elements)),
    ]
    if entries:
        chunks.append(riff.pack(b"LIST", info.InfoChunk(info.EMPTY).with_changes(entries)))
    return chunks


def _short_name(field: str) -> str:
    """Such as TITLE for "Vorbis TITLE", and CATID for "ID3 TXXX:CatID"."""
    return re.split("[:/]", field.partition(" ")[2])[-1].upper()
