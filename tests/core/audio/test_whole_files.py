"""A file is read to its end, whatever its header says, and only a damaged one gets a warning."""

import os
import struct

import numpy as np
import pytest
import soundfile
from mutagen.apev2 import APEv2
from recordings import RATE_HZ, encode, patch, read, write
from videos import write_video

from act_core import AudioError
from act_core.audio.files import parts
from act_core.audio.files.opening import open_file
from act_core.audio.stream import CUT_OFF

TIMES_S = np.arange(2 * RATE_HZ) / RATE_HZ
RISING = (0.5 * np.sin(2 * np.pi * (200 + 100 * TIMES_S) * TIMES_S)).astype(np.float32)
FALLING = RISING[::-1].copy()

ID3V1 = b"TAG" + b"Title".ljust(124, b"\0") + b"\xff"
LIST = b"LIST\x12\0\0\0INFOINAM\x06\0\0\0Title\0"
LOSSLESS = ["WAV", "WAVEX", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC"]


def id3v2(content=b"\0Title"):
    frame = b"PRIV" + struct.pack(">IH", len(content), 0) + content
    return b"ID3\3\0\0" + bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0)) + frame


def join(path, *pieces):
    path.write_bytes(b"".join(piece if isinstance(piece, bytes) else piece.read_bytes() for piece in pieces))
    return path


def warnings_of(path):
    with open_file(path) as stream:
        list(stream.blocks())
    return stream.warnings


def assert_read_whole(path, wave):
    np.testing.assert_allclose(read(path)[:, 0], wave, atol=1e-4)
    np.testing.assert_allclose(read(path, 1.5)[:, 0], wave[round(1.5 * RATE_HZ) :], atol=1e-4)
    assert warnings_of(path) == []


@pytest.mark.parametrize("container", LOSSLESS)
@pytest.mark.parametrize("stated_frames", [0, 1_000, RATE_HZ])
def test_a_header_that_was_last_written_earlier(tmp_path, container, stated_frames):
    whole = write(tmp_path / "whole", RISING, format=container).read_bytes()
    earlier = write(tmp_path / "earlier", RISING[:stated_frames], format=container).read_bytes()
    if container == "FLAC":
        stale = whole[:22] + struct.pack(">I", stated_frames) + whole[26:]
    else:
        header_bytes = len(whole) - 2 * len(RISING)
        stale = earlier[:header_bytes] + whole[header_bytes:]
    assert_read_whole(join(tmp_path / "stale", stale), RISING)


def test_chunks_after_audio_of_a_stale_length_are_not_heard(tmp_path):
    stale = patch(write(tmp_path / "a.wav", RISING), b"data", 4, struct.pack("<I", 2_000))
    assert_read_whole(join(stale, stale, LIST), RISING)


def test_an_mp3_that_outruns_its_xing_header(tmp_path):
    path = write(tmp_path / "a.mp3", np.tile(RISING, 2), format="MP3")
    patch(path, b"Xing", 8, struct.pack(">II", 20, path.stat().st_size // 8))
    assert len(read(path)) / RATE_HZ == pytest.approx(4, abs=0.1)
    assert warnings_of(path) == []


@pytest.mark.parametrize("size", [0x7FFF_FFFF, 0x7FFF_F000, 0x8000_0000, 0xFFFF_FFFF])
def test_a_wav_that_was_written_to_a_pipe(tmp_path, size):
    assert_read_whole(patch(write(tmp_path / "a.wav", RISING), b"data", 4, struct.pack("<I", size)), RISING)


@pytest.mark.parametrize("container", LOSSLESS)
def test_lossless_files_joined_end_to_end(tmp_path, container):
    first = write(tmp_path / "1", RISING[:44_101], format=container)
    second = write(tmp_path / "2", FALLING, format=container)
    expected = np.concatenate([RISING[:44_101], FALLING, FALLING])
    assert_read_whole(join(tmp_path / "joined", first, second, second), expected)


@pytest.mark.parametrize("container", ["WAV", "FLAC"])
def test_tagged_files_joined_end_to_end(tmp_path, container):
    tagged = [id3v2(), write(tmp_path / "a", RISING, format=container), ID3V1]
    assert_read_whole(join(tmp_path / "joined", *tagged, *tagged), np.tile(RISING, 2))


def test_piped_wavs_joined_end_to_end(tmp_path):
    piped = patch(write(tmp_path / "a.wav", RISING), b"data", 4, b"\xff" * 4)
    assert_read_whole(join(tmp_path / "joined", piped, piped), np.tile(RISING, 2))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.opus", "libopus"),
        ("a.oga", "flac"),
        ("a.mp3", "mp3"),
        ("a.aac", "aac"),
        ("a.m4a", "aac"),
        ("a.mka", "flac"),
        ("a.webm", "libopus"),
        ("a.avi", "pcm_s16le"),
    ],
)
def test_compressed_files_joined_end_to_end(tmp_path, name, codec):
    one = encode(tmp_path / name, RISING, codec)
    joined = join(tmp_path / f"joined-{name}", one, one, one)
    whole = read(joined)
    assert len(whole) / 48_000 == pytest.approx(6, abs=0.15)
    region = read(joined, 4.5, 4.6)
    found_at = np.correlate(whole[212_000:225_000, 0], region[:, 0]).argmax() + 212_000
    assert found_at / 48_000 == pytest.approx(4.5, abs=0.02)
    assert warnings_of(joined) == []


@pytest.mark.parametrize("container", ["WAV", "FLAC", "OGG", "MP3"])
def test_joined_files_may_differ_in_rate_and_channels(tmp_path, container):
    first = write(tmp_path / "1", RISING, 22_050, format=container)
    second = write(tmp_path / "2", np.outer(FALLING, [1, 1]), 48_000, format=container)
    with open_file(join(tmp_path / "joined", first, second)) as stream:
        whole = np.concatenate(list(stream.blocks()))
    assert len(whole) / stream.rate_hz == pytest.approx(4, abs=0.15)
    assert stream.warnings == []


def test_an_mp3_may_change_its_rate_in_mid_stream(tmp_path):
    second = np.zeros(44_100, np.float32)
    parts = [encode(tmp_path / "part.mp3", second, "mp3", rate_hz=hz).read_bytes() for hz in (48_000, 32_000)]
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts))
    with open_file(tmp_path / "joined.mp3") as stream:
        assert sum(map(len, stream.blocks())) / stream.rate_hz == pytest.approx(2, abs=0.15)


def test_a_picture_between_joined_mp3s_is_not_taken_for_sound(tmp_path):
    cover = id3v2(np.random.default_rng(0).bytes(200_000))
    one = write(tmp_path / "a.mp3", RISING, format="MP3")
    joined = join(tmp_path / "joined.mp3", cover, one, ID3V1, cover, one, ID3V1)
    assert len(read(joined)) / RATE_HZ == pytest.approx(4, abs=0.15)
    assert warnings_of(joined) == []


def test_a_damaged_stream_does_not_hide_those_after_it(tmp_path):
    good = write(tmp_path / "a.flac", RISING, format="FLAC")
    joined = join(tmp_path / "joined.flac", good, good.read_bytes()[:20], good)
    assert len(read(joined)) == 2 * len(RISING)
    assert warnings_of(joined) == [CUT_OFF]


def test_too_many_streams_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MAX_PARTS", 2)
    one = write(tmp_path / "a.wav", RISING[:10])
    with pytest.raises(AudioError, match="over 2 streams in a row"):
        read(join(tmp_path / "joined.wav", one, one, one))


@pytest.mark.parametrize("container", LOSSLESS)
@pytest.mark.parametrize(
    "front", [id3v2(), id3v2() + id3v2(), id3v2() + bytes(301)], ids=["1", "2", "padded"]
)
def test_id3_tags_in_front(tmp_path, container, front):
    assert_read_whole(
        join(tmp_path / "tagged", front, write(tmp_path / "a", RISING, format=container)), RISING
    )


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.opus", "libopus"), ("a.wv", "wavpack")])
def test_an_id3_tag_in_front_of_a_compressed_file(tmp_path, name, codec):
    plain = encode(tmp_path / name, RISING, codec)
    np.testing.assert_array_equal(read(join(tmp_path / f"tagged-{name}", id3v2(), plain)), read(plain))


@pytest.mark.parametrize("container", ["WAV", "AIFF", "RF64", "FLAC", "OGG", "MP3"])
@pytest.mark.parametrize("trailer", ["ID3v1", "ID3v2", "APE", "zeros", "newline"])
def test_what_follows_the_audio_is_neither_sound_nor_damage(tmp_path, container, trailer):
    path = write(tmp_path / "a", RISING, format=container)
    expected = read(path)
    if trailer == "APE":
        tag = APEv2()
        tag["Cover Art (Front)"] = np.random.default_rng(0).bytes(20_000)
        tag.save(path)
    else:
        trailers = {"ID3v1": ID3V1, "ID3v2": id3v2(bytes(9_000)), "zeros": bytes(9_000), "newline": b"\r\n"}
        join(path, path, trailers[trailer])
    samples = read(path)
    np.testing.assert_array_equal(samples[: len(expected)], expected)
    assert len(samples) - len(expected) <= (1_152 if container == "MP3" else 0)  # an encoder's padding
    assert warnings_of(path) == []


@pytest.mark.parametrize("pad", [b"", b"\0"])
def test_an_odd_length_with_or_without_its_pad_byte(tmp_path, pad):
    data = write(tmp_path / "a.wav", RISING[:9_001], subtype="PCM_24").read_bytes()
    path = join(tmp_path / "odd.wav", data[: 44 + 3 * 9_001], pad, b"junk\0\x20\0\0", b"\x55" * 0x2000, LIST)
    assert len(read(path)) == 9_001
    assert warnings_of(path) == []


def test_files_from_field_recorders_and_editors_are_read_as_they_are(shared):
    paths = sorted((shared / "bwf").glob("*.[wW][aA][vV]"))
    assert paths
    for path in paths:
        np.testing.assert_array_equal(read(path), soundfile.read(path, dtype="float32", always_2d=True)[0])
        assert warnings_of(path) == []


@pytest.mark.parametrize("container", [*LOSSLESS, "OGG", "MP3"])
def test_a_cut_off_recording_gets_one_warning(tmp_path, container):
    path = write(tmp_path / "a", np.tile(RISING, 4), format=container)
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert warnings_of(path) == [CUT_OFF]
    assert 4 < len(read(path)) / RATE_HZ < 7


@pytest.mark.parametrize(("name", "codec"), [("a.wma", "wmav2"), ("a.avi", "pcm_s16le"), ("a.wv", "wavpack")])
def test_a_cut_off_file_in_another_container_gets_a_warning(tmp_path, name, codec):
    path = encode(tmp_path / name, np.tile(RISING, 2), codec)
    assert warnings_of(path) == []
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert warnings_of(path) == [CUT_OFF]


def test_a_file_that_has_grown_since_it_was_last_opened_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MIN_CACHED_BYTES", 0)
    path = write(tmp_path / "a.wav", RISING)
    read(path)
    assert len(read(join(path, path, path))) == 2 * len(RISING)


def test_a_cut_off_video_gets_a_warning(tmp_path):
    path = write_video(tmp_path / "a.mkv", 8, {0: np.tile(RISING, 4)})
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert warnings_of(path) == [CUT_OFF]
