import io
import os
import struct
from contextlib import suppress
from datetime import datetime
from xml.etree import ElementTree

import pytest
import wavinfo
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tagged_files import (
    FORMAT_CHUNK,
    add_chunks,
    bext_chunk,
    ffprobe_tags,
    id3_frame,
    id3_tag,
    info_chunk,
    tone,
    wave_bytes,
    write_caption,
)

from act_core import MetadataError
from act_core.metadata import bext, riff
from act_core.metadata.ixml import IxmlChunk
from act_core.metadata.rewrite import read_metadata, rewrite
from act_core.text import one_line

TEXT_CHUNKS = [
    (b"bext", b"sTAKE=1".ljust(602, b"\0") + b"A=PCM\r\n"),
    (b"iXML", b"<BWFXML><NOTE>\xc3\xa9</NOTE><USER>plain</USER></BWFXML>\0\0"),
    (b"LIST", b"INFOINAM\2\0\0\0\xe9\0"),
]
other_chunks = st.tuples(st.sampled_from([b"JUNK", b"cue ", b"ID3 ", b"xyzw"]), st.binary(max_size=9))
captions = st.text(st.characters(), max_size=300).map(one_line).filter(bool)
tails = st.sampled_from([b"", b"\0", b"TAGtitle" + bytes(120)])
damages = st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), max_size=3)
with_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


@st.composite
def layouts(draw):
    audio = (b"data", draw(st.binary(min_size=1, max_size=9)))
    others = draw(st.lists(other_chunks, max_size=4))
    texts = draw(st.lists(st.sampled_from(TEXT_CHUNKS), unique=True))
    return draw(st.permutations([FORMAT_CHUNK, audio, *others, *texts]))


def chunks_of(data):
    chunks = riff.parse(io.BytesIO(data)).chunks
    return [(one.name, data[one.start + 8 :][: one.size]) for one in chunks if one.name != b"ds64"]


def without_text(chunks):
    return [(name, body) for name, body in chunks if name not in dict(TEXT_CHUNKS)]


@with_a_folder
@given(layouts(), st.booleans(), tails, captions)
def test_any_layout_takes_any_caption_and_keeps_every_other_byte(tmp_path, chunks, rf64, tail, caption):
    path = tmp_path / "a.wav"
    path.write_bytes(wave_bytes(chunks, rf64=rf64, tail=tail))
    before = read_metadata(str(path)).fields
    undo = write_caption(path, caption)
    written = path.read_bytes()
    assert without_text(chunks_of(written)) == without_text(chunks)
    assert written.endswith(tail)
    size_field = written[20:28] if rf64 else written[4:8]
    assert int.from_bytes(size_field, "little") == len(written) - len(tail) - 8
    document = ElementTree.fromstring(dict(chunks_of(written))[b"iXML"].rstrip(b"\0"))
    assert document.findtext("USER/DESCRIPTION") == caption
    rewrite(str(path), undo, expected={})
    assert read_metadata(str(path)).fields == before


@settings(with_a_folder, max_examples=100)
@given(layouts(), st.booleans(), damages, st.integers(0, 20))
def test_a_damaged_file_is_refused_untouched_or_keeps_its_audio(tmp_path, chunks, rf64, damage, cut):
    data = bytearray(wave_bytes(chunks, rf64=rf64))
    for position, byte in damage:
        data[position % len(data)] = byte
    original = bytes(data[: len(data) - cut])
    path = tmp_path / "a.wav"
    path.write_bytes(original)
    with suppress(MetadataError):
        write_caption(path, "Rain")
    written = path.read_bytes()
    if written != original:
        assert dict(chunks_of(written))[b"data"] == dict(chunks_of(original))[b"data"]


@pytest.mark.parametrize("stale_size", [0, 4, 2_000, 0xFFFFFFFF])
@pytest.mark.parametrize("riff_size_is_stale", [False, True])
def test_a_file_with_a_stale_length_is_read_but_not_written(tmp_path, stale_size, riff_size_is_stale):
    data = bytearray(wave_bytes([FORMAT_CHUNK, info_chunk(INAM=b"Take"), (b"data", b"\x80\x81" * 4_000)]))
    audio_start = data.index(b"data") + 8
    data[audio_start - 4 : audio_start] = struct.pack("<I", stale_size)
    if riff_size_is_stale:
        data[4:8] = struct.pack("<I", min(audio_start - 8 + stale_size, 0xFFFFFFFF))
    path = tmp_path / "a.wav"
    path.write_bytes(data)
    assert read_metadata(str(path)).fields == {"INFO INAM": "Take"}
    with pytest.raises(MetadataError, match="header is unfinished"):
        write_caption(path)
    assert path.read_bytes() == data


def test_a_file_with_an_id3_tag_in_front_is_read_but_not_written(tmp_path):
    path = tone(tmp_path / "a.wav")
    data = id3_tag(id3_frame(b"TIT2", b"\0Title")) + path.read_bytes()
    path.write_bytes(data)
    assert "Title" in read_metadata(str(path)).fields.values()
    with pytest.raises(MetadataError, match="ID3 tag before its WAV header"):
        write_caption(path)
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    "document",
    [
        b"<BWFXML/>",
        b"<BWFXML><USER a='>'/></BWFXML>",
        b"<BWFXML><!-- <USER> --><USER><DESCRIPTION/></USER></BWFXML>",
        b'<?xml version="1.0" encoding="ISO-8859-1"?><BWFXML><NOTE>\xe9</NOTE></BWFXML>',
    ],
)
def test_ixml_in_any_shape_takes_text(tmp_path, document):
    path = add_chunks(tone(tmp_path / "a.wav"), (b"iXML", document))
    write_caption(path, "é & 犬")
    written = dict(chunks_of(path.read_bytes()))[b"iXML"]
    assert ElementTree.fromstring(written).findtext("USER/DESCRIPTION") == "é & 犬"


def test_an_ixml_chunk_has_an_even_length():
    lengths = [len(IxmlChunk(b"<BWFXML/>").with_changes({"USER/A": text})) for text in ("a", "ab")]
    assert [length % 2 for length in lengths] == [0, 0]


def test_ixml_with_entities_is_not_changed_and_the_rest_is_written(tmp_path):
    with_entity = (b"iXML", b'<!DOCTYPE a [<!ENTITY b "c">]><BWFXML>&b;</BWFXML>')
    path = add_chunks(tone(tmp_path / "a.wav"), with_entity)
    write_caption(path, "Rain")
    file = read_metadata(str(path))
    assert with_entity in chunks_of(path.read_bytes())
    assert "iXML was not changed" in file.warnings[0]
    assert file.fields["INFO ICMT"] == "Rain"


def test_a_new_bext_has_the_date_and_time_of_the_file(tmp_path):
    path = tone(tmp_path / "a.wav")
    recorded = datetime(2019, 3, 4, 5, 6, 7).timestamp()
    os.utime(path, (recorded, recorded))
    write_caption(path, "Rain")
    written = wavinfo.WavInfoReader(path).bext
    assert written.originator_date == "2019-03-04"
    assert written.originator_time == "05:06:07"


def test_a_new_bext_takes_the_date_that_the_file_states(tmp_path):
    path = add_chunks(tone(tmp_path / "a.wav"), info_chunk(ICRD=b"2004-05-28"))
    write_caption(path, "Rain")
    assert wavinfo.WavInfoReader(path).bext.originator_date == "2004-05-28"


def test_the_date_of_a_new_bext_does_not_hide_a_vaguer_one(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(wave_bytes([FORMAT_CHUNK, info_chunk(ICRD=b"circa 1950"), (b"data", bytes(800))]))
    write_caption(path, "Rain")
    assert ffprobe_tags(path)["date"] == "circa 1950"


@pytest.mark.parametrize(
    ("encoding", "description", "title"),
    [
        ("cp1251", "Выстрел из пистолета", "Тир"),
        ("cp932", "雨の音、東京の夜", "雨"),
        ("cp1250", "Vrzání dveří ve věži", "Dveře"),
        ("cp1252", "Café près de la gare", "Été"),
    ],
)
def test_text_in_a_windows_encoding_is_shown_rightly(tmp_path, encoding, description, title):
    chunks = bext_chunk(description.encode(encoding)), info_chunk(INAM=title.encode(encoding))
    path = add_chunks(tone(tmp_path / "a.wav"), *chunks)
    assert read_metadata(str(path)).fields == {"bext Description": description, "INFO INAM": title}
    write_caption(path)
    assert riff.pack(b"INAM", title.encode(encoding) + b"\0") in path.read_bytes()


@pytest.mark.parametrize(
    ("text", "is_slate"),
    [
        ("sSCENE=A101\r\nsTAKE=3\r\nsNOTE=\r\n", True),
        ("gSCENE=2C\r\ngNOTE=Cloth noise\r\n", False),
        ("Pistol\r\nsTAKE=3", False),
        ("Pistol, Glock 17", False),
    ],
)
def test_scene_and_take_data_is_told_from_a_description(text, is_slate):
    assert bext.is_slate(text) is is_slate
