"""Change a file's text in a copy, which replaces the file once everything else is proved to be intact."""

import hashlib
import os
import secrets
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import av
import mutagen

from act_core.atomic import flush
from act_core.audio.files.ffmpeg import open_container
from act_core.errors import MetadataError, cause_of
from act_core.metadata import aiff, flac, id3, mp3, mp4, ogg, riff, wave
from act_core.metadata.attributes import copy_attributes, replace_file
from act_core.metadata.binary import read_at
from act_core.metadata.container import Container
from act_core.metadata.fields import Changes

_PARTIAL_SUFFIX = ".act-partial"
_MPEG_SUFFIXES = (".mp3", ".mp2", ".mpga")


def read_metadata(path: str) -> Container:
    with _as_metadata_errors(path):
        return _open(Path(path), Path(path).suffix)


def why_unwritable(file: Container, changes: Changes) -> str:
    """Why these changes must not be made to the file, or nothing if they may be."""
    with _as_metadata_errors(str(file.path)):
        status = file.path.stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(file.path, os.W_OK):
        return "the file is read-only"
    if status.st_nlink > 1:
        return "it has hard links, which would keep the old text"
    return file.refusal or (file.refusal_of_new_text if any(changes.values()) else "")


def rewrite(
    path: str,
    changes: Changes,
    *,
    expected: Changes,
    before_replacing: Callable[[Container], object] = lambda _: None,
) -> None:
    """After any error the file is as it was.

    `expected` is what the preview showed in those fields. `before_replacing` is given the original file.
    """
    target = Path(path).resolve()
    suffix = Path(path).suffix
    with _as_metadata_errors(path):
        identity = _identity(target)
        original = _open(target, suffix)
        if reason := why_unwritable(original, changes):
            raise ValueError(reason)
        if any(original.fields.get(name) != text for name, text in expected.items()):
            raise ValueError("its text has changed since the preview")
        with _partial_beside(target) as copy:
            with copy.open("r+b") as file:
                original.write(file, changes)
            flush(copy)
            _verify(original, _open(copy, suffix), changes)
            copy_attributes(target, copy)
            before_replacing(original)
            if _identity(target) != identity:
                raise ValueError("another program changed it meanwhile")
            replace_file(target, copy)
        with suppress(OSError):  # not every system can flush a folder
            flush(target.parent)


def _open(path: Path, suffix: str) -> Container:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is not a file")
    if not status.st_size:
        raise ValueError("it is empty")
    with path.open("rb") as file:
        after_tags = sum(map(len, id3.read_leading_tags(file)))
        start = read_at(file, after_tags, riff.FORM_HEADER_BYTES)
        if riff.is_wave(start):
            return wave.WaveFile(path, file)
        if start.startswith(flac.SIGNATURE):
            return flac.FlacFile(path, file)
        if aiff.is_aiff(start) and not after_tags:
            return aiff.AiffFile(path, file)
        if start.startswith(ogg.SIGNATURE) and not after_tags:
            return ogg.OggFile(path, file)
        if mp4.is_mp4(start) and not after_tags:
            return mp4.Mp4File(path, file)
        might_be_mpeg = after_tags or start.startswith(b"\xff") or suffix.lower() in _MPEG_SUFFIXES
        if might_be_mpeg and _is_mpeg_audio(file):
            return mp3.Mp3File(path, file)
    raise ValueError("text can be kept only in WAV, RF64, MP3, AIFF, FLAC, Ogg and M4A files")


def _is_mpeg_audio(file: BinaryIO) -> bool:
    file.seek(0)
    try:
        with open_container(file) as container:
            return bool(container.format.name == "mp3")
    except av.FFmpegError:
        return False


@contextmanager
def _partial_beside(target: Path) -> Iterator[Path]:
    """An empty, private file, which is removed afterwards unless it has been moved."""
    prefix = f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}."
    for abandoned in target.parent.glob(f"{prefix}*{_PARTIAL_SUFFIX}"):  # by a writer that was killed
        abandoned.unlink(missing_ok=True)
    partial = target.with_name(f"{prefix}{secrets.token_hex(4)}{_PARTIAL_SUFFIX}")
    partial.touch(mode=0o600, exist_ok=False)
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _verify(original: Container, copy: Container, changes: Changes) -> None:
    if copy.refusal or _checksum(copy, changes) != _checksum(original, changes):
        raise ValueError("the copy's audio or other metadata did not match, so the file was left as it was")
    wanted = {name: text for name, text in {**original.stored, **changes}.items() if text}
    if copy.stored != wanted:
        raise ValueError("the copy's text did not read back as written, so the file was left as it was")
    if hidden := _hidden_tags(original, copy, changes):
        raise ValueError(
            f"other programs would no longer show its {', '.join(hidden)}, so it was left as it was"
        )


def _checksum(file: Container, changes: Changes) -> bytes:
    digest = hashlib.sha256()
    for part in file.unchanged_bytes(changes):
        digest.update(part)
    return digest.digest()


def _hidden_tags(original: Container, copy: Container, changes: Changes) -> list[str]:
    """The tags that FFmpeg shows for the original and not for the copy, apart from those being removed.

    A new tag can hide an old one whose bytes are intact, and only another reader can tell.
    """
    removed = {original.stored.get(name) for name, text in changes.items() if not text}
    shown = _ffmpeg_tags(copy.path)
    return [
        key for key, text in _ffmpeg_tags(original.path).items() if key not in shown and text not in removed
    ]


def _ffmpeg_tags(path: Path) -> dict[str, str]:
    tags: dict[str, str] = {}
    with suppress(av.FFmpegError), path.open("rb") as file, open_container(file) as container:
        for metadata in (container.metadata, *(stream.metadata for stream in container.streams.audio)):
            tags |= {key.lower(): text for key, text in metadata.items() if text}
    if tags.get("time_reference") == "0":  # every bext chunk has one, whether or not anyone set it
        del tags["time_reference"]
    return tags


@contextmanager
def _as_metadata_errors(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, av.FFmpegError) as error:
        raise MetadataError(f"{path}: {cause_of(error)}") from error
    except mutagen.MutagenError as error:
        system_error = error.__context__  # such as a full disk
        cause = (
            cause_of(system_error) if isinstance(system_error, OSError) else f"its tags are damaged ({error})"
        )
        raise MetadataError(f"{path}: {cause}") from error
