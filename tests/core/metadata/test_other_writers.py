"""Text in the places where other programs put it is found, and is not hidden by a write."""

import struct

import pytest
from mutagen import apev2, flac
from tagged_files import (
    add_chunks,
    bext_chunk,
    ffprobe_tags,
    id3_frame,
    id3_tag,
    id3v1_tag,
    mp3_between,
    tone,
    write_caption,
)

from act_core import MetadataError
from act_core.metadata import riff
from act_core.metadata.fields import Role
from act_core.metadata.rewrite import read_metadata, rewrite

PISTOL = b"Pistol, Glock 17"
XMP = (
    b'<x xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><li>%b</li></dc:description>'
    b"<dc:subject><li>gun</li><li>shot</li></dc:subject></x>"
) % PISTOL
XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def texts_in(path, role=Role.DESCRIPTION):
    return list(read_metadata(str(path)).texts_in(role).values())


def append(path, data):
    path.write_bytes(path.read_bytes() + data)
    return path


def box(name, body):
    return struct.pack(">I4s", 8 + len(body), name) + body


def add_to_moov(path, child):
    data = path.read_bytes()
    start = data.rindex(b"moov") - 4  # it is the last box
    path.write_bytes(data[:start] + box(b"moov", data[start + 8 :] + child))
    return path


@pytest.mark.parametrize(
    "chunk",
    [
        (b"iXML", b"<BWFXML><PROJECT>R&D</PROJECT><NOTE>%b</NOTE></BWFXML>" % PISTOL),
        (
            b"iXML",
            b"<BWFXML><TAPE>Caf\xe9</TAPE><USER><DESCRIPTION>%b</DESCRIPTION></USER></BWFXML>" % PISTOL,
        ),
        (b"LIST", b"INFO" + riff.pack(b"ICMT", PISTOL + b"\0") + b"IART\xff\0\0\0Ann\0"),
        (b"bext", PISTOL),
    ],
    ids=["bare ampersand", "wrong encoding", "wrong length", "cut short"],
)
def test_a_description_in_a_damaged_chunk_is_found(tmp_path, chunk):
    assert texts_in(add_chunks(tone(tmp_path / "a.wav"), chunk)) == [PISTOL.decode()]


@pytest.mark.parametrize("frame", [id3_frame(b"PRIV", b"XMP\0" + XMP), id3_frame(b"TDES", b"\0" + PISTOL)])
def test_a_description_by_adobe_or_of_a_podcast_is_found_in_mp3(tmp_path, frame):
    assert texts_in(mp3_between(tmp_path / "a.mp3", id3_tag(frame))) == [PISTOL.decode()]


@pytest.mark.parametrize(
    ("name", "body"), [(b"APPL", b"XMP " + XMP), (b"iXML", b"<BWFXML><NOTE>%b</NOTE></BWFXML>" % PISTOL)]
)
def test_a_description_in_xml_is_found_in_aiff(tmp_path, name, body):
    path = append(tone(tmp_path / "a.aiff"), name + struct.pack(">I", len(body)) + body)
    assert texts_in(path) == [PISTOL.decode()]


def test_the_description_of_the_wav_that_a_flac_was_made_from_is_found(tmp_path):
    file = flac.FLAC(tone(tmp_path / "a.flac"))
    application = flac.MetadataBlock(b"riff" + riff.pack(*bext_chunk(PISTOL)))
    application.code = 2
    file.metadata_blocks.append(application)
    file.save()
    assert texts_in(file.filename) == [PISTOL.decode()]


def test_an_id3v1_comment_is_found_in_ogg(tmp_path):
    assert texts_in(append(tone(tmp_path / "a.ogg"), id3v1_tag(PISTOL))) == [PISTOL.decode()]


def test_xmp_is_found_in_m4a(tmp_path):
    path = append(tone(tmp_path / "a.m4a"), box(b"uuid", XMP_UUID + XMP))
    assert texts_in(path) == [PISTOL.decode()]
    assert texts_in(path, Role.KEYWORDS) == ["gun shot"]


@pytest.mark.parametrize("version", [b"", bytes(4)], ids=["QuickTime", "MP4"])
def test_a_description_under_one_of_apples_keys_is_found(tmp_path, version):
    keys = box(b"keys", struct.pack(">II", 0, 1) + box(b"mdta", b"com.apple.quicktime.description"))
    items = box(b"ilst", box(struct.pack(">I", 1), box(b"data", struct.pack(">II", 1, 0) + PISTOL)))
    path = add_to_moov(tone(tmp_path / "a.m4a"), box(b"meta", version + keys + items))
    assert texts_in(path) == [PISTOL.decode()]


def test_a_wav_that_is_tagged_only_in_id3_gets_no_chunk_that_would_hide_it(tmp_path):
    path = add_chunks(tone(tmp_path / "a.wav"), (b"id3 ", id3_tag(id3_frame(b"TBPM", b"\x00120"))))
    write_caption(path, "Rain")
    assert b"bext" not in path.read_bytes()
    assert ffprobe_tags(path)["tbpm"] == "120"
    assert ffprobe_tags(path)["comment"] == "Rain"


@pytest.mark.parametrize(("ape_title", "shown"), [("Gate", "Door"), ("Door slams", "Door slams")])
def test_ape_text_completes_id3v1_text_and_does_not_replace_it(tmp_path, ape_title, shown):
    path = mp3_between(tmp_path / "a.mp3")
    tag = apev2.APEv2()
    tag.update({"Title": ape_title, "Composer": "Bo"})
    tag.save(path)
    write_caption(append(path, id3v1_tag()))
    assert ffprobe_tags(path)["title"] == shown
    assert ffprobe_tags(path)["composer"] == "Bo"


def test_an_mp4_with_an_index_of_fragments_is_left_alone(tmp_path):
    path = append(tone(tmp_path / "a.m4a"), box(b"mfra", box(b"mfro", bytes(8))))
    with pytest.raises(MetadataError, match="fragmented"):
        write_caption(path)


def test_joined_wav_files_are_left_alone(tmp_path):
    path = tone(tmp_path / "a.wav")
    with pytest.raises(MetadataError, match="joined"):
        write_caption(append(path, path.read_bytes()))


@pytest.mark.parametrize(
    ("name", "tail"),
    [("a.m4a", box(b"mfra", b"")), ("a.aiff", id3v1_tag()), ("a.wav", b"TAGx".ljust(127, b"\0") + b"\x0c")],
    ids=["fragment index", "ID3v1", "ID3v1 that looks like a chunk"],
)
def test_an_earlier_write_can_be_undone_whatever_ends_the_file(tmp_path, name, tail):
    path = tone(tmp_path / name)
    undo = write_caption(path)
    rewrite(str(append(path, tail)), undo, expected={})
    assert texts_in(path) == []
    assert path.read_bytes().endswith(tail)
