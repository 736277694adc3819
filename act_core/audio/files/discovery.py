"""Which files in a folder are recordings."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

AUDIO_EXTENSIONS = frozenset(
    """
    3g2 3gp aac ac3 adts aif aifc aiff alac amr ape au avi bwf caf dff dsf dts dv eac3 flac flv gsm m2ts
    m4a m4b m4r m4v mka mkv mov mp2 mp3 mp4 mpc mpeg mpg mts mxf oga ogg ogv opus ra rf64 rm snd sph spx
    tta voc vob w64 wav wave weba webm wma wmv wv
    """.split()  # noqa: SIM905
)
# For recordings whose extension is wrong or missing: (offset, bytes).
_SIGNATURES = (
    *(
        (0, magic)
        for magic in (b"RF64", b"riff", b"fLaC", b"OggS", b"caff", b".snd", b"\x1aE\xdf\xa3", b"0&\xb2u")
    ),
    *((0, magic) for magic in (b"ID3\2", b"ID3\3", b"ID3\4", b"\xff\xfb", b"\xff\xf3")),
    *((8, magic) for magic in (b"WAVE", b"AIFF", b"AIFC")),
    *((4, magic) for magic in (b"ftypM4A", b"ftypmp4", b"ftypisom", b"ftypqt")),
)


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
    if path.suffix[1:].lower() in AUDIO_EXTENSIONS:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(16)
    except OSError:
        return False
    return has_signature(start)


def has_signature(start: bytes) -> bool:
    return any(start.startswith(magic, offset) for offset, magic in _SIGNATURES)
