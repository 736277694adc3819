"""The text of a WAV or RF64 file, which is in its bext, iXML, INFO and ID3 chunks."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from act_core.metadata import bext, id3, info, ixml, other_chunks, riff
from act_core.metadata.binary import blocks, read_at
from act_core.metadata.container import Container
from act_core.metadata.fields import Changes, Description, Role, changes_under, prefixed, tag_of
from act_core.metadata.outer_tags import read_outer_tags

_BEXT_DESCRIPTION = "bext Description"
_IXML_COPY_OF_BEXT = f"iXML {ixml.BEXT_DESCRIPTION}"
_NUENDO_ATTRIBUTE = "iXML STEINBERG/ATTR_LIST/ATTR/"


class _Text(Protocol):
    def texts(self) -> dict[str, str]: ...

    def with_changes(self, changes: Changes) -> bytes: ...

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]: ...


class _Kind(NamedTuple):
    prefix: str  # of its fields' names
    chunk_name: bytes
    empty: bytes  # the body of a new chunk. One that comes back to this is removed.
    parse: Callable[[bytes], _Text]


class _TextChunk(NamedTuple):
    kind: _Kind
    chunk: riff.Chunk | None  # None if the file has none yet
    text: _Text


_KINDS = (
    _Kind("bext", b"bext", bext.EMPTY, bext.BextChunk),
    _Kind("iXML", b"iXML", ixml.EMPTY, ixml.IxmlChunk),
    _Kind("INFO", b"LIST", info.EMPTY, info.InfoChunk),
    _Kind("ID3", b"id3 ", id3.EMPTY, id3.Id3Tag),
)


class WaveFile(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        leading_tags = id3.read_leading_tags(file)
        self._layout = riff.parse(file, sum(map(len, leading_tags)))
        self._writable: dict[str, _TextChunk] = {}
        for kind in _KINDS:
            self._read(file, kind)
        for chunk in self._layout.chunks:
            if chunk.name in other_chunks.XML_PREFIXES:
                self.stored |= other_chunks.texts_of(chunk.name, riff.body_of(file, chunk))
        self.stored |= read_outer_tags(file, leading_tags)
        self.refusal = self._layout.damage
        if leading_tags:
            self.refusal = "it has an ID3 tag before its WAV header, which new text would hide"
        if self._layout.named(b"RIFF"):
            self.refusal_of_new_text = "it is several WAV files joined end to end"

    def texts_in(self, role: Role) -> dict[str, str]:
        texts = super().texts_in(role)
        if role is not Role.DESCRIPTION:
            return texts
        descriptions = {name: text for name, text in texts.items() if not bext.is_slate(text)}
        return descriptions | self._nuendo_comment()

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        caption = description.caption
        fields = {
            _BEXT_DESCRIPTION: bext.as_description(caption),
            "iXML USER/DESCRIPTION": caption,
            "iXML USER/KEYWORDS": description.keywords,
            "INFO ICMT": caption,
            "INFO IKEY": description.keywords,
        }
        if not replace and any(map(bext.is_slate, super().texts_in(Role.DESCRIPTION).values())):
            # The scene and take stay in bext, and programs would show ICMT in their place.
            del fields[_BEXT_DESCRIPTION], fields["INFO ICMT"]
        elif "bext" in self._writable and self._ixml_repeats_bext():
            fields[_IXML_COPY_OF_BEXT] = fields[_BEXT_DESCRIPTION]
        if category := description.category:
            parts = {
                "catId": category.cat_id,
                "category": category.category,
                "subCategory": category.sub_category,
                "fxName": description.fx_name,
            }
            for name, text in parts.items():
                fields[f"iXML USER/{name.upper()}"] = text
                fields[f"iXML ASWG/{name}"] = text
        fields["iXML USER/MACHINE_MADE"] = description.provenance
        fields["INFO IMCH"] = description.provenance
        id3_fields = prefixed("ID3", id3.fit(description))
        if self._is_tagged_only_in_id3():
            fields = {name: text for name, text in fields.items() if tag_of(name) == "iXML"} | id3_fields
        else:  # an ID3 chunk is never started, but text that it has must not go stale
            fields |= {name: text for name, text in id3_fields.items() if name in self.stored}
        return {name: text for name, text in fields.items() if text and tag_of(name) in self._writable}

    def required_with(self, changes: Changes) -> dict[str, str]:
        """A new bext chunk needs a date and a time."""
        if not changes.get(_BEXT_DESCRIPTION) or self._layout.named(b"bext"):
            return {}
        date, time = self._origination()
        return {"bext OriginationDate": date, "bext OriginationTime": time}

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        replaced = {}
        added = []
        for kind, chunk, text in self._changed_chunks(changes):
            body = text.with_changes(changes_under(kind.prefix, changes))
            name = chunk.name if chunk else kind.chunk_name
            packed = b"" if body in (b"", kind.empty) else riff.pack(name, body)
            if chunk:
                replaced[chunk] = packed
            else:
                added.append(packed)
        with self.path.open("rb") as file:
            riff.copy(file, self._layout, copy, replaced, added)

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        changed = self._changed_chunks(changes)
        for kind, _, text in changed:
            yield from text.unchanged_bytes(changes_under(kind.prefix, changes))
        rewritten = {text_chunk.chunk for text_chunk in changed}
        with self.path.open("rb") as file:
            for chunk in self._layout.chunks:
                if chunk not in rewritten:
                    skipped = riff.DS64_FILE_SIZE_END if chunk.name == b"ds64" else 0
                    yield from blocks(file, chunk.start + skipped, chunk.end)
            yield from blocks(file, self._layout.chunks[-1].end, self._layout.size)

    def _read(self, file: BinaryIO, kind: _Kind) -> None:
        found = [chunk for chunk in self._layout.chunks if chunk.name.lower() == kind.chunk_name.lower()]
        if kind.prefix == "INFO":
            found = [chunk for chunk in found if read_at(file, chunk.start + 8, 4) == info.EMPTY]
        try:
            texts = [kind.parse(riff.body_of(file, chunk) or kind.empty) for chunk in found]
        except ValueError as error:
            self.warnings.append(f"{error}, so its {kind.prefix} was not changed")
            for chunk in found:
                self.stored |= other_chunks.texts_of(chunk.name, riff.body_of(file, chunk))
            return
        for number, text in enumerate(texts, start=1):
            suffix = f" ({number})" if number > 1 else ""
            self.stored |= {
                name + suffix: value for name, value in prefixed(kind.prefix, text.texts()).items()
            }
        if len(found) > 1:
            self.warnings.append(f"it has {len(found)} {kind.prefix} chunks, so they were not changed")
        elif found:
            self._writable[kind.prefix] = _TextChunk(kind, found[0], texts[0])
        else:
            self._writable[kind.prefix] = _TextChunk(kind, None, kind.parse(kind.empty))

    def _changed_chunks(self, changes: Changes) -> list[_TextChunk]:
        return [chunk for prefix, chunk in self._writable.items() if changes_under(prefix, changes)]

    def _is_tagged_only_in_id3(self) -> bool:
        """FFmpeg 5, which many programs use, ignores an ID3 chunk as soon as there is a bext or INFO."""
        tags = set(map(tag_of, self.stored))
        return "ID3" in tags and "INFO" not in tags and not self._layout.named(b"bext")

    def _ixml_repeats_bext(self) -> bool:
        texts = (chunk.text for chunk in self._writable.values())
        return any(text.repeats_bext for text in texts if isinstance(text, ixml.IxmlChunk))

    def _nuendo_comment(self) -> dict[str, str]:
        """Nuendo and Cubase keep a list of attributes, each a name followed by a value."""
        attribute = ""
        for name, text in self.fields.items():
            if name.startswith(f"{_NUENDO_ATTRIBUTE}NAME"):
                attribute = text
            elif name.startswith(f"{_NUENDO_ATTRIBUTE}VALUE") and attribute == "MediaComment":
                return {name: text}
        return {}

    def _origination(self) -> tuple[str, str]:
        """The date and time that the file states elsewhere, or else those of the file itself."""
        status = self.path.stat()
        earliest = min(status.st_mtime, getattr(status, "st_birthtime", status.st_mtime))
        file_time = datetime.fromtimestamp(earliest).astimezone()  # bext holds local time
        for stated in (
            " ".join(self.stored.get(f"iXML BEXT/BWF_ORIGINATION_{part}", "") for part in ("DATE", "TIME")),
            self.stored.get("INFO ICRD", ""),
            self.stored.get("ID3 TDRC", ""),
        ):
            if match := re.match(r"(\d{4})\D(\d\d)\D(\d\d)(?:.(\d\d:\d\d:\d\d))?", stated, re.ASCII):
                year, month, day, time = match.groups()
                return f"{year}-{month}-{day}", time or "00:00:00"
        return f"{file_time:%Y-%m-%d}", f"{file_time:%H:%M:%S}"
