import struct

import av
import mutagen
import numpy as np
import pytest
import soundfile
from mutagen.id3 import TIT2, TXXX
from recordings import encode, read, write

from act_core.metadata import riff
from act_core.metadata.excerpt import save_excerpt
from act_core.metadata.rewrite import read_metadata, rewrite

RECORDERS = [
    "metacorder.WAV",
    "nuendo-first-order-ambisonic.wav",
    "nuendo-mono.wav",
    "pro-tools-umid.wav",
    "sampler-loop.wav",
    "sound-devices-odd-length.WAV",
    "sound-devices.WAV",
    "sound-grinder.wav",
]
MOVED = ("TimeReference", "TIME_REFERENCE", "SINCE_MIDNIGHT", "HISTORY/")
LEFT_BEHIND = ("FILE_UID", "LOUDNESS", "TRUE_PEAK", "SYNC_POINT", "PRE_RECORD", "UMID")


def fields_of(path):
    return read_metadata(str(path)).fields


def chunk_of(path, name):
    with path.open("rb") as file:
        return b"".join(riff.body_of(file, chunk) for chunk in riff.parse(file).named(name))


def time_reference_of(path):
    """As another program reads it."""
    with av.open(str(path), metadata_errors="replace") as container:
        return int(container.metadata.get("time_reference", 0))


def wave_with(path, *chunks):
    """A second of 16-bit silence at 8 kHz."""
    with path.open("wb") as file:
        fmt = struct.pack("<HHIIHH", 1, 1, 8_000, 16_000, 2, 16)
        riff.write(file, fmt, [riff.pack(*chunk) for chunk in chunks], [bytes(16_000)])
    return str(path)


@pytest.mark.parametrize("name", RECORDERS)
def test_a_recorders_file_keeps_its_samples_and_text_at_a_later_time(shared, name):
    path = shared / "bwf" / name
    excerpt = save_excerpt(str(path), 0.25, 0.75)
    rate_hz = soundfile.info(path).samplerate
    kept = {
        name: text
        for name, text in fields_of(path).items()
        if not any(word in name for word in MOVED + LEFT_BEHIND)
    }
    np.testing.assert_array_equal(read(excerpt), read(path, 0.25, 0.75))
    assert chunk_of(excerpt, b"fmt ") == chunk_of(path, b"fmt ")
    assert time_reference_of(excerpt) == time_reference_of(path) + round(0.25 * rate_hz)
    assert kept.items() <= fields_of(excerpt).items()
    assert [name for name in fields_of(excerpt) if any(word in name for word in LEFT_BEHIND)] == []


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("sound-devices.WAV", "iXML SPEED/TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO"),
        ("metacorder.WAV", "iXML BEXT/BWF_TIME_REFERENCE_LOW"),  # which it wrote as a negative number
    ],
)
def test_ixml_agrees_with_bext(shared, name, field):
    fields = fields_of(save_excerpt(str(shared / "bwf" / name), 0.5, 1))
    assert fields[field] == fields["bext TimeReference"]
    assert fields["iXML HISTORY/PARENT_FILENAME"] == name


def test_a_timestamp_carries_into_its_high_half_and_counts_at_its_own_rate(tmp_path):
    stamp = "TIMESTAMP_SAMPLES_SINCE_MIDNIGHT"
    speed = f"<{stamp}_LO>{2**32 - 1_000}</{stamp}_LO><TIMESTAMP_SAMPLE_RATE>16000</TIMESTAMP_SAMPLE_RATE>"
    path = wave_with(tmp_path / "a.wav", (b"iXML", f"<BWFXML><SPEED>{speed}</SPEED></BWFXML>".encode()))
    fields = fields_of(save_excerpt(path, 0.5, 1))
    assert (fields[f"iXML SPEED/{stamp}_HI"], fields[f"iXML SPEED/{stamp}_LO"]) == ("1", "7000")
    assert int(fields["bext TimeReference"]) == (2**32 + 7_000) // 2


def test_ixml_that_is_not_well_formed_keeps_its_text_and_loses_its_timestamp(tmp_path):
    stamp = b"<BWF_TIME_REFERENCE_LOW>5</BWF_TIME_REFERENCE_LOW>"
    path = wave_with(tmp_path / "a.wav", (b"iXML", b"<BWFXML><NOTE>hit & run</NOTE>%s</BWFXML>" % stamp))
    assert chunk_of(save_excerpt(path, 0.5, 1), b"iXML") == b"<BWFXML><NOTE>hit & run</NOTE></BWFXML>"


def test_xmp_has_the_later_time_reference(tmp_path):
    path = wave_with(tmp_path / "a.wav", (b"_PMX", b"<bext:timeReference>5</bext:timeReference>"))
    assert b">4005<" in chunk_of(save_excerpt(path, 0.5, 1), b"_PMX")


def test_markers_inside_move_with_their_labels_and_others_are_dropped(tmp_path):
    cues = [struct.pack("<II4s8xI", number, at, b"data", at) for number, at in ((1, 100), (2, 5_000))]
    labels = riff.pack(b"labl", b"\1\0\0\0early\0") + riff.pack(b"labl", b"\2\0\0\0hit\0")
    path = wave_with(tmp_path / "a.wav", (b"cue ", b"\2\0\0\0" + b"".join(cues)), (b"LIST", b"adtl" + labels))
    with av.open(str(save_excerpt(path, 0.5, 1))) as container:
        assert [(mark["start"], mark["metadata"]["title"]) for mark in container.chapters()] == [
            (1_000, "hit")
        ]


@pytest.mark.parametrize(("start_s", "loops"), [(0.25, [(1_000, 2_000)]), (0.4, [])])
def test_a_sampler_loop_is_kept_only_whole(tmp_path, start_s, loops):
    sampler = struct.pack("<12xI12xII8xII8x", 64, 1, 0, 3_000, 4_000)
    kept = chunk_of(save_excerpt(wave_with(tmp_path / "a.wav", (b"smpl", sampler)), start_s, 1), b"smpl")
    assert kept[12] == 64, "the root note"
    assert list(struct.iter_unpack("<8xII8x", kept[36:])) == loops


@pytest.mark.parametrize("name", [b"bext", b"iXML", b"cue ", b"smpl", b"LIST", b"_PMX"])
@pytest.mark.parametrize("body", [b"", b"adtl" + 40 * b"\xff"])
def test_a_damaged_chunk_does_not_stop_the_excerpt(tmp_path, name, body):
    excerpt = save_excerpt(wave_with(tmp_path / "a.wav", (name, body)), 0.5, 1)
    assert len(read(excerpt)) == 4_000
    assert time_reference_of(excerpt) == 4_000


def test_a_flac_files_comments_become_wav_fields(tmp_path, siren):
    path = write(tmp_path / "a.flac", siren, format="FLAC")
    tags = mutagen.File(path)
    tags.update(title="Sirène", description="Passes <left> & right", catid="ALRMSirn", time_reference="1000")
    tags.update({"mic model": "MKH\x0b416", "replaygain_track_gain": "-3 dB"})
    tags.save()
    excerpt = save_excerpt(str(path), 1, 2)
    np.testing.assert_array_equal(read(excerpt), read(path, 1, 2))
    assert fields_of(excerpt) == {
        "bext Description": "Passes <left> & right",
        "bext TimeReference": "45100",
        "INFO INAM": "Sirène",
        "INFO ICMT": "Passes <left> & right",
        "iXML USER/DESCRIPTION": "Passes <left> & right",
        "iXML USER/CATID": "ALRMSirn",
        "iXML USER/MIC_MODEL": "MKH 416",
        "iXML HISTORY/PARENT_FILENAME": "a.flac",
    }


def test_an_mp3_files_frames_become_wav_fields(tmp_path, siren):
    path = encode(tmp_path / "a.mp3", siren, "mp3")
    tags = mutagen.File(path)
    tags.tags.add(TIT2(text="Siren"))
    tags.tags.add(TXXX(desc="KEYWORDS", text="police; wail"))
    tags.save()
    fields = fields_of(save_excerpt(str(path), 1, 2))
    assert (fields["INFO INAM"], fields["INFO IKEY"]) == ("Siren", "police; wail")
    assert fields["bext TimeReference"] == "48000"


def test_a_compressed_wav_is_decoded_and_keeps_its_text(tmp_path, siren):
    path = write(tmp_path / "a.wav", siren, subtype="IMA_ADPCM")
    rewrite(str(path), {"INFO ICMT": "A siren"}, expected={})
    excerpt = save_excerpt(str(path), 1, 2)
    np.testing.assert_array_equal(read(excerpt), read(path, 1, 2))
    assert fields_of(excerpt)["INFO ICMT"] == "A siren"


def test_an_excerpt_too_large_for_wav_is_rf64(tmp_path, siren, monkeypatch):
    monkeypatch.setattr(riff, "_LARGEST_RIFF_BYTES", 1_000)
    path = write(tmp_path / "a.wav", siren)
    excerpt = save_excerpt(str(path), 1, 2)
    assert soundfile.info(excerpt).format == "RF64"
    np.testing.assert_array_equal(read(excerpt), read(path, 1, 2))
