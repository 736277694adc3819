"""Build audio files with unusual metadata, and read them with other programs."""

import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from recordings import RATE_HZ, encode

from act_core.metadata import bext, riff
from act_core.metadata.fields import Description
from act_core.metadata.rewrite import read_metadata, rewrite

FORMAT_CHUNK = (b"fmt ", struct.pack("<HHIIHH", 1, 1, 8_000, 8_000, 1, 8))
CODECS = {".mp3": "libmp3lame", ".aiff": "pcm_s16be", ".flac": "flac", ".opus": "libopus", ".m4a": "aac"}
SUFFIXES = [".wav", ".ogg", *CODECS]


def tone(path):
    """A short file in the format that its extension names."""
    wave = np.sin(np.arange(RATE_HZ // 4, dtype=np.float32) / 20)
    if path.suffix in CODECS:
        return encode(path, wave, CODECS[path.suffix])
    soundfile.write(path, wave, RATE_HZ)
    return path


def wave_bytes(chunks, *, rf64=False, tail=b""):
    body = b"".join(riff.pack(*chunk) for chunk in chunks)
    if not rf64:
        return b"RIFF" + struct.pack("<I", 4 + len(body)) + b"WAVE" + body + tail
    size = len(dict(chunks)[b"data"])
    body = body.replace(b"data" + struct.pack("<I", size), b"data\xff\xff\xff\xff", 1)
    ds64 = riff.pack(b"ds64", struct.pack("<QQQI", 40 + len(body), size, size, 0))
    return b"RF64\xff\xff\xff\xffWAVE" + ds64 + body + tail


def add_chunks(path, *chunks):
    """Append chunks to a WAV file."""
    body = path.read_bytes()[8:] + b"".join(riff.pack(*chunk) for chunk in chunks)
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return path


def bext_chunk(description):
    return b"bext", description + bext.EMPTY[len(description) :]


def info_chunk(**texts):
    return b"LIST", b"INFO" + b"".join(riff.pack(name.encode(), text + b"\0") for name, text in texts.items())


def ixml_chunk(content):
    return b"iXML", f"<BWFXML>{content}</BWFXML>".encode()


def syncsafe(number):
    return bytes((number >> shift) & 0x7F for shift in (21, 14, 7, 0))


def id3_frame(name, content, *, version=3, flags=0):
    if version == 2:
        return name + len(content).to_bytes(3, "big") + content
    size = syncsafe(len(content)) if version == 4 else len(content).to_bytes(4, "big")
    return name + size + bytes([0, flags]) + content


def id3_tag(body, *, version=3, flags=0):
    return b"ID3" + bytes([version, 0, flags]) + syncsafe(len(body)) + body


def id3v1_tag(comment=b""):
    texts = b"".join(text.ljust(30, b"\0") for text in (b"Door", b"Ann", b"Foley"))
    track_7, blues = b"\0\7", b"\0"
    return b"TAG" + texts + b"1999" + comment.ljust(28, b"\0") + track_7 + blues


def mp3_between(path, before=b"", after=b""):
    """An MP3 file with exactly these bytes around its audio."""
    data = tone(path).read_bytes()
    path.write_bytes(before + data[data.index(b"\xff\xfb") :] + after)
    return path


def write_caption(path, caption="Rain 雨", keywords="wet, cold"):
    """Write into every usual field. Returns the changes that would undo it."""
    file = read_metadata(str(path))
    changes = file.fit(Description(caption, keywords), replace=True)
    changes = file.required_with(changes) | changes
    rewrite(str(path), changes, expected={})
    return {name: file.stored.get(name) for name in changes}


def ffprobe_tags(path):
    if not shutil.which("ffprobe"):
        pytest.skip("it needs ffprobe")
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", "format_tags:stream_tags", path]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    report = json.loads(output.decode(errors="replace"))
    parts = (report["format"], *report["streams"])
    return {key.lower(): text for part in parts for key, text in part.get("tags", {}).items()}
