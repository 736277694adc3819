"""A part of a recording as a Broadcast Wave file of its own, to be dragged into another program."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from act_core.atomic import staged
from act_core.audio.files.opening import open_file
from act_core.audio.stream import Stream
from act_core.errors import AudioError, cause_of
from act_core.metadata import riff
from act_core.metadata.binary import blocks
from act_core.metadata.inheritance import Cut, inherited_chunks
from act_core.paths import home

_PCM = 1
_FLOAT = 3
_EXTENSIBLE = 0xFFFE
_FLOAT_BYTES = 4
_MAX_NAME_BYTES = 200  # of the 255 that a name may have


def save_excerpt(path: str, start_s: float, end_s: float, track: int | None = None) -> Path:
    """With every channel and the file's metadata. It is never replaced, since a DAW may link to it."""
    stem = Path(path).stem.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    target = _unused_path(f"{stem} {start_s:.2f}-{end_s:.2f}")
    with open_file(path, track) as stream, Path(path).open("rb") as source:
        frames = range(round(start_s * stream.rate_hz), round(end_s * stream.rate_hz))
        chunks = inherited_chunks(source, Cut(Path(path), target.name, frames, stream.rate_hz))
        fmt, samples = _stored_samples(source, frames) or _decoded_samples(stream, start_s, end_s)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with staged(target) as partial, partial.open("wb") as file:
                riff.write(file, fmt, chunks, samples)
        except OSError as error:
            raise AudioError(f"{target}: could not be written: {cause_of(error)}") from error
    return target


def _stored_samples(source: BinaryIO, frames: range) -> tuple[bytes, Iterable[bytes]] | None:
    """The format and the very bytes of an uncompressed WAV file, which keeps its depth and channel layout."""
    try:
        layout = riff.parse(source)
    except ValueError:
        return None
    if layout.damage or layout.named(b"RIFF"):
        return None
    fmt = riff.body_of(source, layout.named(b"fmt ")[0])
    coding, channels, frame_bytes, bits, subformat = struct.unpack_from("<HH8xHH8xH", fmt.ljust(26, b"\0"))
    is_uncompressed = (subformat if coding == _EXTENSIBLE else coding) in (_PCM, _FLOAT)
    if not is_uncompressed or not bits or frame_bytes * 8 != channels * bits:
        return None
    [data] = layout.named(b"data")
    held = range(data.size // frame_bytes)[frames.start : frames.stop]
    start = data.start + 8 + held.start * frame_bytes
    return fmt, blocks(source, start, start + len(held) * frame_bytes)


def _decoded_samples(stream: Stream, start_s: float, end_s: float) -> tuple[bytes, Iterable[bytes]]:
    frame_bytes = _FLOAT_BYTES * stream.channels
    rates = (stream.rate_hz, stream.rate_hz * frame_bytes)
    fmt = struct.pack("<HHIIHHH", _FLOAT, stream.channels, *rates, frame_bytes, 8 * _FLOAT_BYTES, 0)
    return fmt, (block.astype("<f4").tobytes() for block in stream.blocks(start_s, end_s))


def _unused_path(name: str) -> Path:
    path = home() / "excerpts" / f"{name}.wav"
    copy = 1
    while path.exists():
        copy += 1
        path = path.with_name(f"{name} ({copy}).wav")
    return path
