"""The tags of MP3, AIFF, FLAC, Ogg and M4A files, through mutagen."""

import hashlib
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import mutagen
from mutagen import aiff, flac, id3, mp3, mp4, oggflac, oggopus, oggvorbis

from act_core.audio.files.decoders import open_container
from act_core.metadata.fields import Changes, Description

SEVERAL = "\0"  # between the values of a field that has more than one

_KINDS = [mp3.MP3, aiff.AIFF, flac.FLAC, oggvorbis.OggVorbis, oggopus.OggOpus, oggflac.OggFLAC, mp4.MP4]
_FIELDS = {  # those for the caption, and the one for the tags
    "ID3": (("TIT3", "COMM"), "TXXX:KEYWORDS"),
    "Vorbis": (("DESCRIPTION",), "KEYWORDS"),
    "MP4": (("desc",), "keyw"),
}
_ID3V1_BYTES = 128


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except (mutagen.MutagenError, av.FFmpegError) as error:
        if isinstance(cause := error.__context__, OSError) and cause.errno:
            raise cause from None
        raise ValueError(f"its tags or its audio cannot be read ({error})") from error


class TaggedFile:
    def __init__(self, path: Path, suffix: str) -> None:
        self._path, self.warnings = path, list[str]()
        with _as_value_errors(), path.open("rb") as file:
            start = file.read(4096)
            self._kind: Any = max(_KINDS, key=lambda kind: kind.score(suffix, file, start))
            if not self._kind.score(suffix, file, start):
                raise ValueError("text can be kept only in WAV, RF64, MP3, AIFF, FLAC, Ogg and M4A files")
            if start.startswith(b"ID3") and suffix.lower() == ".flac":
                self._kind = flac.FLAC
            self._prefix = {mp3.MP3: "ID3", aiff.AIFF: "ID3", mp4.MP4: "MP4"}.get(self._kind, "Vorbis")
            tags = self._load(path).tags
        self.fields = {f"{self._prefix} {name}": text for name, text in self._texts(tags) if text}
        self._too_old = self._prefix == "ID3" and tags is not None and tags.version < (2, 3)
        if self._too_old:
            self.warnings.append("its ID3v2.2 tag would lose frames in being rewritten, so it is left alone")

    def fit(self, description: Description) -> dict[str, str]:
        captions, keywords = _FIELDS[self._prefix]
        fields = dict.fromkeys(captions, description.caption) | {keywords: description.keywords}
        return {f"{self._prefix} {name}": text for name, text in fields.items() if text and not self._too_old}

    def write(self, copy: Path, changes: Changes) -> None:
        shutil.copyfile(self._path, copy)
        with _as_value_errors():
            audio = self._load(copy)
            fresh = audio.tags is None
            if fresh:
                audio.add_tags()
            for field, text in changes.items():
                name, values = field.partition(" ")[2], [] if text is None else text.split(SEVERAL)
                if self._prefix == "ID3":
                    _set_frame(audio.tags, name, values)
                elif values:
                    audio.tags[name] = values
                elif name in audio.tags:
                    del audio.tags[name]
            if self._prefix != "ID3":
                audio.save()
                return
            # More programs read 2.3 than 2.4, but a tag keeps the version that it has.
            options = {"v2_version": 3 if fresh else audio.tags.version[1], "v23_sep": None}
            if self._kind is aiff.AIFF:
                audio.save(**options)
                return
            old_style = self._id3v1()  # mutagen would rebuild it from the new tag, and lose what it says
            audio.save(v1=id3.ID3v1SaveOptions.REMOVE, **options)
            with copy.open("ab") as file:
                file.write(old_style)

    def checksum(self) -> bytes:
        digest = hashlib.sha256(self._id3v1())
        with _as_value_errors(), self._path.open("rb") as file, open_container(file) as container:
            streams = [s for s in container.streams if not s.disposition & s.disposition.attached_pic]
            for packet in container.demux(streams):
                digest.update(bytes(packet))
        return digest.digest()

    def _load(self, path: Path) -> Any:
        options = {"translate": False, "load_v1": False} if self._prefix == "ID3" else {}
        return self._kind(path, **options)

    def _texts(self, tags: Any) -> Iterator[tuple[str, str]]:
        for key, value in tags.items() if tags else ():
            if self._prefix == "ID3":
                plain = _plain_comment(tags) is value
                yield "COMM" if plain else key, SEVERAL.join(map(str, getattr(value, "text", ())))
            elif key.upper() != "METADATA_BLOCK_PICTURE" and key != "covr":
                values = value if isinstance(value, list) else [value]
                texts = (
                    one.decode(errors="replace") if isinstance(one, bytes) else str(one) for one in values
                )
                yield key.upper() if self._prefix == "Vorbis" else key, SEVERAL.join(texts)

    def _id3v1(self) -> bytes:
        with self._path.open("rb") as file:
            file.seek(max(0, file.seek(0, io.SEEK_END) - _ID3V1_BYTES))
            tail = file.read()
        return tail if self._kind is mp3.MP3 and tail.startswith(b"TAG") else b""


def _plain_comment(tags: Any) -> Any:
    """The comment that players show: the first with no description, in whatever language."""
    return min((frame for frame in tags.getall("COMM") if not frame.desc), key=lambda f: f.lang, default=None)


def _set_frame(tags: Any, name: str, values: list[str]) -> None:
    old = _plain_comment(tags) if name == "COMM" else tags.get(name)
    if old is not None:
        del tags[old.HashKey]
    if values:
        kind, _, description = name.partition(":")
        naming = {"COMM": {"lang": getattr(old, "lang", "eng")}, "TXXX": {"desc": description}}.get(kind, {})
        tags.add(id3.Frames[kind](encoding=id3.Encoding.UTF16, text=values, **naming))
