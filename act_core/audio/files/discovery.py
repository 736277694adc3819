"""Which files in a folder are recordings."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_UNAMBIGUOUS_EXTENSIONS = frozenset(
    """
    3g2 3ga 3gp aac ac3 adts aif aifc aiff alac amr ape asf au avi awb bwf caf dff dsf dts dv dvr-ms eac3 ec3
    f4a f4v flac flv gsm m2t m2ts m4a m4b m4r m4v mka mkv mov mp2 mp3 mp4 mpa mpc mpeg mpg mxf oga ogg ogv
    opus ra rf64 rm rmvb snd sph spx tak tta voc vob w64 wav wave weba webm wma wmv wtv wv
    """.split()  # noqa: SIM905
)
# MPEG recordings share these with other files, such as TypeScript's, so only their content tells.
_AMBIGUOUS_EXTENSIONS = frozenset({"mod", "mts", "tod", "tp", "trp", "ts"})
AUDIO_EXTENSIONS = _UNAMBIGUOUS_EXTENSIONS | _AMBIGUOUS_EXTENSIONS

SIGNATURE_BYTES = 4_096
# For recordings whose extension is wrong or missing.
_SIGNATURE = re.compile(
    rb"""
    RF64 | riff | fLaC | OggS | caff | \.snd
    | \x1a\x45\xdf\xa3  # Matroska
    | \x30\x26\xb2\x75  # ASF
    | ID3[\x02-\x04] | \xff[\xfb\xf3]  # MP3
    | .{8} (WAVE | AIFF | AIFC)
    | .{4} ftyp (M4A | mp4 | isom | qt)
    """,
    re.DOTALL | re.VERBOSE,
)
# Five packets in a row, each with its sync byte. A capture can begin in the middle of one.
_TRANSPORT_STREAM = re.compile(rb".{0,203}?((G.{187}){5}|(G.{191}){5}|(G.{203}){5})", re.DOTALL)
_PROGRAM_STREAM = b"\x00\x00\x01\xba"


def find_recordings(paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """Each path, with folders replaced by the recordings under them, in name order.

    A folder that cannot be listed is given as it is, so that opening it reports the failure.
    """
    for path in (os.fspath(given) for given in paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from map(str, _walk(Path(path), set()))
        else:
            yield path


def _walk(folder: Path, visited: set[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    try:
        children = sorted(folder.iterdir(), key=lambda child: child.name.casefold())
    except OSError:
        yield folder
        return
    for child in children:
        if child.name.startswith("."):
            continue
        if os.path.isdir(child):  # noqa: PTH112
            yield from _walk(child, visited)
        elif is_recording(child):
            yield child


def is_recording(path: Path) -> bool:
    if path.suffix[1:].lower() in _UNAMBIGUOUS_EXTENSIONS:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
    except OSError:
        return False
    return has_signature(start) or is_mpeg_recording(start)


def has_signature(start: bytes) -> bool:
    return bool(_SIGNATURE.match(start))


def is_mpeg_recording(start: bytes) -> bool:
    """Whether these bytes begin a transport stream, as broadcasts do, or a program stream, as DVDs do."""
    if start.startswith(_PROGRAM_STREAM):
        return True
    # Text can have a G at every step, but no zero bytes, and samples can hold any pattern.
    return b"\0" in start and not has_signature(start) and bool(_TRANSPORT_STREAM.match(start))
