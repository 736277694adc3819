import zlib

import mutagen
import pytest
from mutagen import apev2
from tagged_files import ffprobe_tags, id3_frame, id3_tag, id3v1_tag, mp3_between, tone, write_caption

from act_core import MetadataError
from act_core.metadata.mp3 import Mp3File
from act_core.metadata.rewrite import read_metadata, rewrite

TITLE = id3_frame(b"TIT2", b"\0Door")
LONG_TITLE = b"\0" + b"Door " * 60
COMPRESSED = (5).to_bytes(4, "big") + zlib.compress(b"\0Door")
ODD_FRAMES = {  # the tag's version, and its frames
    "a date in words": (4, id3_frame(b"TDRC", b"\3circa 1950", version=4)),
    "repeated frames": (3, id3_frame(b"USLT", b"\0eng\0one") + id3_frame(b"USLT", b"\0eng\0two")),
    "Latin-1 marked as UTF-8": (4, id3_frame(b"TIT2", b"\3Caf\xe9 door", version=4)),
    "junk as a language": (3, id3_frame(b"COMM", b"\0\xff\xfe\0take\0my note")),
    "an empty frame": (3, id3_frame(b"TALB", b"") + TITLE),
    "a picture and an unknown frame": (3, id3_frame(b"APIC", b"\0\0\0\0\xff\xd8") + id3_frame(b"XYZ1", b"?")),
    "a compressed frame": (3, id3_frame(b"TIT2", COMPRESSED, flags=0x80)),
    "iTunes's plain sizes": (4, id3_frame(b"TIT2", LONG_TITLE) + id3_frame(b"TPE1", b"\0Ann")),
    "version 2.2": (2, id3_frame(b"TT2", b"\0Door", version=2) + id3_frame(b"XYZ", b"?", version=2)),
}


@pytest.mark.parametrize("case", ODD_FRAMES)
def test_other_frames_keep_their_bytes(tmp_path, case):
    version, frames = ODD_FRAMES[case]
    path = mp3_between(tmp_path / "a.mp3", id3_tag(frames + bytes(20), version=version))
    original = path.read_bytes()
    undo = write_caption(path)
    assert frames in path.read_bytes()
    assert mutagen.File(path).tags["TIT3"] == "Rain 雨"
    rewrite(str(path), undo, expected={})
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    "tag",
    [
        id3_tag(TITLE.replace(b"\0Door", b"\0\xff\0oor"), flags=0x80),
        id3_tag(id3_frame(b"TIT2", b"\0\xff\0oor", version=4, flags=2), version=4, flags=0x80),
        id3_tag(b"\0\0\0\6" + bytes(6) + id3_frame(b"TIT2", b"\0\xffoor"), flags=0x40),
    ],
    ids=["unsynchronised 2.3", "unsynchronised 2.4", "an extended header"],
)
def test_a_tag_with_flags_is_read_and_written(tmp_path, tag):
    path = mp3_between(tmp_path / "a.mp3", tag)
    write_caption(path, "ÿÿ")
    tags = mutagen.File(path).tags
    assert tags["TIT2"] == "ÿoor"
    assert tags["TIT3"] == "ÿÿ"


def test_a_tag_with_a_damaged_frame_is_refused(tmp_path):
    path = mp3_between(tmp_path / "a.mp3", id3_tag(TITLE + b"\1junk" + TITLE))
    with pytest.raises(MetadataError, match="damaged frame"):
        write_caption(path)


def test_a_replaced_comment_keeps_its_language(tmp_path):
    path = mp3_between(tmp_path / "a.mp3", id3_tag(id3_frame(b"COMM", b"\0deu\0Ihr Text")))
    write_caption(path)
    assert mutagen.File(path).tags["COMM::deu"] == "Rain 雨"


def test_an_aiff_file_keeps_its_odd_frames(tmp_path):
    _, frames = ODD_FRAMES["repeated frames"]
    path = tone(tmp_path / "a.aiff")
    tag = id3_tag(frames)
    body = path.read_bytes()[8:] + b"ID3 " + len(tag).to_bytes(4, "big") + tag
    path.write_bytes(b"FORM" + len(body).to_bytes(4, "big") + body)
    write_caption(path)
    assert frames in path.read_bytes()
    assert ffprobe_tags(path)["comment"] == "Rain 雨"


def test_text_that_was_only_in_id3v1_is_still_shown(tmp_path):
    path = mp3_between(tmp_path / "a.mp3", after=id3v1_tag(b"take 3"))
    original = path.read_bytes()
    shown = ffprobe_tags(path)
    undo = write_caption(path, caption="")
    assert shown.items() <= ffprobe_tags(path).items()
    assert path.read_bytes().endswith(id3v1_tag(b"take 3"))
    rewrite(str(path), undo, expected={})
    assert path.read_bytes() == original


def test_text_that_was_only_in_an_ape_tag_is_still_shown(tmp_path):
    path = mp3_between(tmp_path / "a.mp3")
    tag = apev2.APEv2()
    tag["Title"] = "Door"
    tag.save(path)
    write_caption(path)
    assert mutagen.File(path).tags["TIT2"] == "Door"


def test_a_copy_that_hides_a_tag_never_replaces_the_file(tmp_path, monkeypatch):
    path = mp3_between(tmp_path / "a.mp3", after=id3v1_tag())
    monkeypatch.setattr(Mp3File, "required_with", lambda *_: {})
    with pytest.raises(MetadataError, match="would no longer show its title"):
        write_caption(path)
    assert "ID3 TIT3" not in read_metadata(str(path)).fields
