"""A WAV file's markers, their labels and its sampler loops, cut down to those in a range of frames."""

import struct
from collections.abc import Iterator, Mapping
from typing import Any

from act_core.metadata import riff

LABELS = b"adtl"  # the type of the LIST that holds them
_CUE = struct.Struct("<II12sI")  # id, place in the playlist, where its chunk is, frame
_LOOP = struct.Struct("<8sII8s")  # id and type, first frame, last frame, fraction and count
_SAMPLER_BYTES = 28  # before its count of loops: the maker, the root note, the tuning and so on


def cut_cues(body: bytes, frames: range) -> tuple[bytes, dict[int, int]]:
    """The new `cue ` chunk's body, and for each marker in it, by id, the frames from there to the end."""
    count = int.from_bytes(body[:4], "little")
    cues = [
        (number, frame - frames.start, where, frame - frames.start)
        for number, _, where, frame in _records(_CUE, body[4:], count)
        if frame in frames
    ]
    packed = struct.pack("<I", len(cues)) + b"".join(_CUE.pack(*cue) for cue in cues)
    return packed if cues else b"", {number: len(frames) - frame for number, frame, _, _ in cues}


def cut_labels(body: bytes, room: Mapping[int, int]) -> bytes:
    """The labels of the markers that `cut_cues` kept. A marked range ends where the excerpt does."""
    kept = []
    position = len(LABELS)
    while position + 12 <= len(body):
        name, length, number = struct.unpack_from("<4sII", body, position)
        label = body[position + 8 : position + 8 + length]
        position += 8 + length + length % 2
        if number not in room:
            continue
        if name == b"ltxt":
            frames = min(int.from_bytes(label[4:8], "little"), room[number])
            label = label[:4] + struct.pack("<I", frames) + label[8:]
        kept.append(riff.pack(name, label))
    return LABELS + b"".join(kept) if kept else b""


def cut_loops(body: bytes, frames: range) -> bytes:
    """The `smpl` chunk's body, with its root note and the loops that lie wholly inside."""
    count = int.from_bytes(body[_SAMPLER_BYTES : _SAMPLER_BYTES + 4], "little")
    loops = [
        _LOOP.pack(kind, first - frames.start, last - frames.start, repeats)
        for kind, first, last, repeats in _records(_LOOP, body[_SAMPLER_BYTES + 8 :], count)
        if first in frames and last in frames
    ]
    sampler = body[:_SAMPLER_BYTES].ljust(_SAMPLER_BYTES, b"\0")
    return sampler + struct.pack("<II", len(loops), 0) + b"".join(loops)


def _records(form: struct.Struct, table: bytes, count: int) -> Iterator[tuple[Any, ...]]:
    return form.iter_unpack(table[: min(count, len(table) // form.size) * form.size])
