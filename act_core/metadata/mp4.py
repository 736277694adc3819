"""The text of an M4A or MP4 file, which is written to its item list, the `ilst` box."""

import io
import shutil
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mutagen import mp4

from act_core.audio.files.ffmpeg import open_container
from act_core.metadata import entries, xmp
from act_core.metadata.binary import MAX_ENTRIES, blocks, read_at, size_of
from act_core.metadata.container import Container
from act_core.metadata.entries import Entry
from act_core.metadata.fields import (
    VALUE_SEPARATOR,
    Changes,
    Description,
    changes_under,
    decode,
    encode,
    prefixed,
)

_HEADER_BYTES = 8
_USER_DATA = "moov/udta"
_META = f"{_USER_DATA}/meta"
_HANDLER = f"{_META}/hdlr"
_ITEM_LIST = f"{_META}/ilst"
_SAMPLE_TABLE = "moov/trak/mdia/minf/stbl"
_PARENTS = {"moov", "moov/trak", "moov/trak/mdia", "moov/trak/mdia/minf", _SAMPLE_TABLE, _USER_DATA, _META}
# These hold positions in the file, which move with the text. Demuxing the copy proves them.
_OFFSET_TABLES = {f"{_SAMPLE_TABLE}/stco", f"{_SAMPLE_TABLE}/co64", "moof"}
_FREEFORM = "----"
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_UTF_8 = 1  # the types of an item's data
_UTF_16 = 2


class _Box(NamedTuple):
    path: str  # such as "moov/udta"
    start: int
    body: int
    end: int

    @property
    def name(self) -> str:
        return self.path[-4:]


def is_mp4(start: bytes) -> bool:
    return start[4:8] == b"ftyp"


class Mp4File(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        self._leaves = list(_leaves(file, "", 0, size_of(file)))
        item_lists = [box for box in self._leaves if box.path == _ITEM_LIST]
        self._items = _items_of(_body(file, item_lists[0])) if item_lists else []
        self.stored = prefixed("MP4", entries.texts_of(self._items))
        self.stored |= prefixed("QuickTime", entries.texts_of(_user_data(file, self._leaves)))
        self.stored |= _keyed_and_xmp_texts(file, self._leaves)
        handlers = [_body(file, box)[8:12] for box in self._leaves if box.path == _HANDLER]
        if len(item_lists) > 1 or b"mdta" in handlers:
            self.refusal_of_new_text = (
                "its metadata is not one iTunes-style list, so adding to it could hide some"
            )
        elif any(box.path == "mfra" for box in self._leaves):
            self.refusal_of_new_text = "it is a fragmented MP4 file, and new text would break its index"

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        texts = {
            "desc": description.caption,
            "keyw": description.keywords,
            f"{_FREEFORM}:com.apple.iTunes:MACHINE_MADE": description.provenance,
        }
        return prefixed("MP4", texts)

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        items = entries.with_changes(self._items, changes_under("MP4", changes), _render)
        item_list = _pack("ilst", b"".join(items))
        with self.path.open("rb") as file:
            shutil.copyfileobj(file, copy)

        # mutagen makes room and corrects the offsets. It is given no items, because it would rewrite them.
        copy.seek(0)
        mp4.MP4Tags().save(copy, padding=lambda _: len(item_list) - _HEADER_BYTES)
        emptied = next(box for box in _leaves(copy, "", 0, size_of(copy)) if box.path == _ITEM_LIST)
        copy.seek(emptied.start)
        copy.write(item_list + _pack("free", b""))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield from entries.unchanged(self._items, changes_under("MP4", changes))
        rewritten = {_ITEM_LIST, _HANDLER, f"{_META}/free", *_OFFSET_TABLES}
        with self.path.open("rb") as file:
            for box in self._leaves:
                if box.path not in rewritten:
                    yield from blocks(file, box.start, box.end)
            file.seek(0)
            with open_container(file) as container:
                yield from map(bytes, container.demux())


def _boxes(file: BinaryIO, parent: str, start: int, end: int) -> Iterator[_Box]:
    for _ in range(MAX_ENTRIES):
        if end - start < _HEADER_BYTES:  # QuickTime ends some lists with four zero bytes
            return
        size, name = struct.unpack(">I4s", read_at(file, start, _HEADER_BYTES))
        body = start + _HEADER_BYTES
        if size == 1:  # a 64-bit size follows
            size = int.from_bytes(read_at(file, body, 8), "big")
            body += 8
        box_end = start + size if size else end
        if not body <= box_end <= end:
            break
        yield _Box(f"{parent}/{name.decode('latin-1')}".removeprefix("/"), start, body, box_end)
        start = box_end
    raise ValueError("its MP4 boxes are damaged or cut short")


def _leaves(file: BinaryIO, parent: str, start: int, end: int) -> Iterator[_Box]:
    for box in _boxes(file, parent, start, end):
        if box.path in _PARENTS:
            version_bytes = 4 if box.path == _META else 0
            yield from _leaves(file, box.path, box.body + version_bytes, box.end)
        else:
            yield box


def _body(file: BinaryIO, box: _Box) -> bytes:
    return read_at(file, box.body, box.end - box.body)


def _items_of(item_list: bytes) -> list[Entry]:
    stream = io.BytesIO(item_list)
    items = []
    for item in _boxes(stream, "", 0, len(item_list)):
        name_parts, values = [item.name], []
        with suppress(ValueError):  # a damaged item has no text, and keeps its bytes like any other
            for child in _boxes(stream, "", item.body, item.end):
                if child.name in ("mean", "name") and item.name == _FREEFORM:
                    name_parts.append(_body(stream, child)[4:].decode("latin-1"))
                elif child.name == "data":
                    values.append(_text_of(_body(stream, child)))
        text = VALUE_SEPARATOR.join(filter(None, values))
        items.append(Entry(":".join(name_parts), text, item_list[item.start : item.end]))
    return items


def _text_of(data: bytes) -> str:
    """A `data` box holds a type, a locale and a value."""
    kind = int.from_bytes(data[1:4], "big")
    if kind == _UTF_16:
        return data[8:].decode("utf-16-be", "replace")
    return decode(data[8:]) if kind == _UTF_8 else ""


def _user_data(file: BinaryIO, leaves: list[_Box]) -> Iterator[Entry]:
    """The text that QuickTime and 3GPP keep outside the item list, which is only read."""
    for box in leaves:
        if box.path.startswith(f"{_USER_DATA}/©"):
            text_start = 4  # after a length and a language
        elif box.path == f"{_USER_DATA}/dscp":
            text_start = 6  # after a version and a language
        else:
            continue
        body = _body(file, box)
        yield Entry(box.name, decode(body[text_start:].partition(b"\0")[0]), body)


def _keyed_and_xmp_texts(file: BinaryIO, leaves: list[_Box]) -> dict[str, str]:
    """The text that Apple's devices and Adobe's programs write, which is only read."""
    texts: dict[str, str] = {}
    for box in leaves:
        if box.path == "moov/meta":
            with suppress(ValueError):
                texts |= prefixed("QuickTime", _keyed_texts(_body(file, box)))
        elif box.path == f"{_USER_DATA}/XMP_":
            texts |= prefixed("XMP", xmp.texts_of(_body(file, box)))
        elif box.path == "uuid" and read_at(file, box.body, len(_XMP_UUID)) == _XMP_UUID:
            texts |= prefixed("XMP", xmp.texts_of(_body(file, box).removeprefix(_XMP_UUID)))
    return texts


def _keyed_texts(meta: bytes) -> dict[str, str]:
    """Each of these items is named by its number in a list of keys."""
    stream = io.BytesIO(meta.removeprefix(bytes(4)))  # it has a version in MP4, and none in QuickTime
    children = {box.name: box for box in _boxes(stream, "", 0, size_of(stream))}
    if "keys" not in children or "ilst" not in children:
        return {}
    keys = _boxes(stream, "", children["keys"].body + 8, children["keys"].end)  # after a version and a count
    texts = entries.texts_of(_items_of(_body(stream, children["ilst"])))
    return {
        _body(stream, key).decode("latin-1"): texts.get(number.to_bytes(4, "big").decode("latin-1"), "")
        for number, key in enumerate(keys, start=1)
    }


def _render(name: str, values: list[str]) -> list[bytes]:
    box_name, *freeform = name.split(":", 2)
    children = []
    if freeform:
        namespace, key = freeform
        children += [_pack("mean", bytes(4) + namespace.encode()), _pack("name", bytes(4) + key.encode())]
    children += [_pack("data", struct.pack(">II", _UTF_8, 0) + encode(value)) for value in values]
    return [_pack(box_name, b"".join(children))]


def _pack(name: str, body: bytes) -> bytes:
    return struct.pack(">I4s", _HEADER_BYTES + len(body), name.encode("latin-1")) + body
