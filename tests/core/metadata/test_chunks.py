import io
import struct
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from act_core import MetadataError
from act_core.metadata import ixml, riff
from act_core.metadata.fields import Description
from act_core.metadata.rewrite import read_metadata, rewrite
from act_core.text import one_line

FORMAT = (b"fmt ", struct.pack("<HHIIHH", 1, 1, 8_000, 8_000, 1, 8))
TEXTS = [
    (b"bext", b"sTAKE=1".ljust(602, b"\0") + b"A=PCM\r\n"),
    (b"iXML", b"<BWFXML><NOTE>\xc3\xa9</NOTE><USER>plain</USER></BWFXML>\0\0"),
    (b"LIST", b"INFOINAM\2\0\0\0\xe9\0"),
]
unknown = st.tuples(st.sampled_from([b"JUNK", b"cue ", b"ID3 ", b"xyzw"]), st.binary(max_size=9))
audio = st.binary(min_size=1, max_size=9).map(lambda samples: (b"data", samples))
layouts = st.tuples(
    st.lists(unknown, max_size=4), st.lists(st.sampled_from(TEXTS), unique=True), audio
).flatmap(lambda parts: st.permutations([FORMAT, *parts[0], *parts[1], parts[2]]))
captions = st.text(st.characters(), max_size=300).map(one_line).filter(bool)
with_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def build(chunks, *, rf64=False, tail=b""):
    body = b"".join(riff.pack(*chunk) for chunk in chunks)
    if not rf64:
        return b"RIFF" + struct.pack("<I", 4 + len(body)) + b"WAVE" + body + tail
    size = len(dict(chunks)[b"data"])
    body = body.replace(b"data" + struct.pack("<I", size), b"data\xff\xff\xff\xff", 1)
    return (
        b"RF64\xff\xff\xff\xffWAVE"
        + riff.pack(b"ds64", struct.pack("<QQQI", 40 + len(body), size, size, 0))
        + body
        + tail
    )


def chunks_of(data):
    chunks = riff.parse(io.BytesIO(data)).chunks
    return [(one.name, data[one.start + 8 :][: one.size]) for one in chunks if one.name != b"ds64"]


def without_text(chunks):
    return [(name, body) for name, body in chunks if name not in dict(TEXTS)]


def write(path, changes):
    rewrite(str(path), changes, expected={}, before_replacing=lambda: None)


@with_a_folder
@given(layouts, st.booleans(), st.sampled_from([b"", b"\0", b"TAGtitle" + bytes(120)]), captions)
def test_any_layout_takes_any_caption_and_keeps_every_other_byte(tmp_path, chunks, rf64, tail, caption):
    original = build(chunks, rf64=rf64, tail=tail)
    path = tmp_path / "a.wav"
    path.write_bytes(original)
    assert chunks_of(original) == chunks
    file = read_metadata(str(path))
    changes = file.fit(Description(caption, "a, b"))
    write(path, changes)
    written = path.read_bytes()
    assert without_text(chunks_of(written)) == without_text(chunks)
    assert written.endswith(tail)
    size_field = written[20:28] if rf64 else written[4:8]
    assert int.from_bytes(size_field, "little") == len(written) - len(tail) - 8
    document = ElementTree.fromstring(dict(chunks_of(written))[b"iXML"].rstrip(b"\0"))
    assert document.findtext("USER/DESCRIPTION") == caption
    write(path, {name: file.fields.get(name) for name in changes})
    assert read_metadata(str(path)).fields == file.fields


@settings(with_a_folder, max_examples=300)
@given(
    layouts,
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), max_size=3),
    st.integers(0, 20),
)
def test_a_damaged_file_is_refused_untouched_or_keeps_its_audio(tmp_path, chunks, rf64, damage, cut):
    data = bytearray(build(chunks, rf64=rf64))
    for at, byte in damage:
        data[at % len(data)] = byte
    original = bytes(data[: len(data) - cut])
    path = tmp_path / "a.wav"
    path.write_bytes(original)
    with suppress(MetadataError):
        write(path, read_metadata(str(path)).fit(Description("Rain", "")))
    written = path.read_bytes()
    if written != original:
        assert dict(chunks_of(written))[b"data"] == dict(chunks_of(original))[b"data"]


@pytest.mark.parametrize("size", [0, 4, 0xFFFFFFFF])
def test_a_recording_whose_header_was_never_finished_is_refused(size):
    data = build([FORMAT, (b"data", bytes(100))]).replace(
        b"data\x64\0\0\0", b"data" + struct.pack("<I", size)
    )
    with pytest.raises(ValueError, match=r"unfinished|cut short"):
        riff.parse(io.BytesIO(data))


@pytest.mark.parametrize(
    "document",
    [
        b"<BWFXML/>",
        b"<BWFXML><USER a='>'/></BWFXML>",
        b"<BWFXML><!-- <USER> --><USER><DESCRIPTION/></USER></BWFXML>",
        b'<?xml version="1.0" encoding="ISO-8859-1"?><BWFXML><NOTE>\xe9</NOTE></BWFXML>',
    ],
)
def test_ixml_in_any_shape_takes_text(document):
    written = ixml.write(document, {"USER/DESCRIPTION": "é & 犬"})
    assert ElementTree.fromstring(written).findtext("USER/DESCRIPTION") == "é & 犬"


def test_ixml_that_cannot_be_trusted_is_left_alone_and_the_rest_is_written(tmp_path):
    with_entity = (b"iXML", b'<!DOCTYPE a [<!ENTITY b "c">]><BWFXML>&b;</BWFXML>')
    path = tmp_path / "a.wav"
    path.write_bytes(build([FORMAT, with_entity, (b"data", b"12")]))
    file = read_metadata(str(path))
    write(path, file.fit(Description("Rain", "")))
    assert with_entity in chunks_of(path.read_bytes())
    assert "left alone" in file.warnings[0]
    assert read_metadata(str(path)).fields == {"bext Description": "Rain", "INFO ICMT": "Rain"}
