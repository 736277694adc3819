import os
import struct
import sys

import numpy as np
import pytest
from fake_tagger import fake_captioner
from hypothesis import given
from hypothesis import strategies as st
from recordings import RATE_HZ, encode, patch, read, write

from act_core import AudioError
from act_core.audio.files.opening import open_file
from act_core.audio.stream import CUT_OFF


@pytest.fixture(scope="module")
def clean(captioner, siren, tmp_path_factory):
    return captioner.caption(write(tmp_path_factory.mktemp("clean") / "clean.wav", siren))


@pytest.fixture
def assert_same(captioner, clean):
    def check(path, *, identical=False):
        timeline = captioner.caption(path)
        assert timeline.tags[0].label == clean.tags[0].label
        assert timeline.duration == pytest.approx(4, abs=0.1)
        assert timeline.warnings == ()
        if identical:
            assert timeline.caption == clean.caption

    return check


@pytest.mark.parametrize("subtype", ["PCM_U8", "IMA_ADPCM", "MS_ADPCM", "ULAW"])
def test_coarse_wav(assert_same, tmp_path, siren, subtype):
    assert_same(write(tmp_path / "a.wav", siren, subtype=subtype))


@pytest.mark.parametrize(
    "form",
    [
        "WAV PCM_24",
        "WAV PCM_32",
        "WAV FLOAT",
        "WAVEX PCM_16",
        "RF64 PCM_16",
        "W64 PCM_16",
        "AIFF PCM_16",
        "CAF PCM_16",
        "FLAC PCM_16",
    ],
)
def test_lossless_formats(assert_same, tmp_path, siren, form):
    container, subtype = form.split()
    assert_same(write(tmp_path / f"a.{container}", siren, format=container, subtype=subtype), identical=True)


@pytest.mark.parametrize(
    ("name", "codec", "picture"),
    [
        ("a.opus", "libopus", None),
        ("a.mp3", "mp3", None),
        ("cover.mp3", "mp3", "png"),
        ("a.m4a", "aac", None),
        ("alac.m4a", "alac", None),
        ("a.wma", "wmav2", None),
        ("a.mp4", "aac", "mpeg4"),
        ("a.mov", "pcm_s16le", "mpeg4"),
        ("a.mkv", "flac", "mpeg4"),
        ("a.webm", "libopus", "libvpx"),
    ],
)
def test_compressed_formats_and_video(assert_same, tmp_path, siren, name, codec, picture):
    assert_same(encode(tmp_path / name, siren, codec, picture=picture))


def test_vorbis(assert_same, tmp_path, siren):
    assert_same(write(tmp_path / "a.ogg", siren, format="OGG"))


@pytest.mark.parametrize("rate_hz", [8_000, 11_025, 16_000, 96_000, 384_000])
def test_any_rate(assert_same, tmp_path, siren, rate_hz):
    assert_same(write(tmp_path / "a.wav", siren, rate_hz))


@pytest.mark.parametrize(
    ("gains", "container"),
    [([1, 1], "WAV"), ([1, -1], "WAV"), ([0, 1], "WAV"), ([1] * 16, "WAV"), ([0, 0, 1, 0, 0, 0], "FLAC")],
)
def test_any_channels(assert_same, tmp_path, siren, gains, container):
    assert_same(write(tmp_path / "a", np.outer(siren, gains), format=container), identical=True)


@pytest.mark.parametrize(("gain", "offset"), [(10 ** (-30 / 20), 0), (30_000, 0), (0.3, 0.5)])
def test_any_level(assert_same, tmp_path, siren, gain, offset):
    assert_same(write(tmp_path / "a.wav", gain * siren + offset, subtype="FLOAT"), identical=True)


@pytest.mark.parametrize("seconds", [1 / RATE_HZ, 0.05, 10.01])
def test_no_sliver_segment(captioner, tmp_path, siren, seconds):
    timeline = captioner.caption(
        write(tmp_path / "a.wav", np.resize(siren[9_000:], round(seconds * RATE_HZ)))
    )
    [segment] = timeline.segments
    assert segment.start == 0
    assert segment.end == pytest.approx(seconds)
    assert segment.caption == timeline.caption


@pytest.mark.parametrize("offset", [0, 0.25])
def test_digital_silence(captioner, tmp_path, offset):
    timeline = captioner.caption(write(tmp_path / "a.wav", np.full(25 * RATE_HZ, offset, np.float32)))
    assert timeline.caption == "Silence"
    assert timeline.tags[0].label == "Silence"
    assert timeline.events == ()
    assert [segment.caption for segment in timeline.segments] == ["Silence"]


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_wav_with_no_true_size(assert_same, tmp_path, siren, size):
    assert_same(patch(write(tmp_path / "a.wav", siren), b"data", 4, struct.pack("<I", size)), identical=True)


def test_wav_with_an_empty_list(assert_same, tmp_path, siren):
    path = write(tmp_path / "a.wav", siren)
    path.write_bytes(path.read_bytes().replace(b"data", b"LIST\0\0\0\0data", 1))
    assert_same(patch(path, b"RIFF", 4, struct.pack("<I", path.stat().st_size - 8)), identical=True)


def test_flac_with_no_length(assert_same, tmp_path, siren):
    assert_same(
        patch(write(tmp_path / "a.flac", siren, format="FLAC"), b"fLaC", 22, bytes(4)), identical=True
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it needs sparse files")
def test_wav_over_4_gib_is_read_to_its_end(tmp_path):
    path = write(tmp_path / "a.wav", np.zeros(RATE_HZ, np.float32))
    with path.open("r+b") as file:
        file.seek(2**32 + path.stat().st_size - 200)
        file.write(b"\0\x40" * 100)
    tail = read(path, 2**31 / RATE_HZ)
    path.unlink()
    assert tail[-101:, 0].tolist() == [0] + [0.5] * 100


@pytest.mark.parametrize("container", ["WAV", "AIFF", "FLAC", "OGG", "MP3"])
def test_a_cut_off_file_is_captioned_with_a_warning(captioner, clean, tmp_path, siren, container):
    path = write(tmp_path / "a", np.tile(siren, 2), format=container)
    os.truncate(path, path.stat().st_size // 2)
    timeline = captioner.caption(path)
    assert timeline.tags[0].label == clean.tags[0].label
    assert timeline.warnings == (CUT_OFF,)
    assert 2.5 < timeline.duration < 4.5


def test_nan_samples_bring_a_warning(captioner, clean, tmp_path, siren):
    wave = siren.copy()
    wave[[5, 9_000]] = np.nan, np.inf
    timeline = captioner.caption(write(tmp_path / "a.wav", wave, subtype="FLOAT"))
    assert timeline.tags[0].label == clean.tags[0].label
    assert "not numbers" in timeline.warnings[0]


@pytest.mark.parametrize(
    "name",
    [
        "a.MP3",
        "a.raw",
        "A.WAV",
        "no extension",
        "café 雨 🎵.wav",
        "it's 100%d.wav",
        "-dash.wav",
        "\udcff.wav",
    ],
)
def test_any_name(assert_same, tmp_path, siren, name):
    if "\udcff" in name and sys.platform != "linux":
        pytest.skip("only Linux allows such names")
    assert_same(write(tmp_path / name, siren), identical=True)
    assert_same(write(tmp_path / name, siren, format="FLAC"), identical=True)


BAD_FILES = {
    "0 bytes": lambda path, _: path.write_bytes(b""),
    "no samples": lambda path, wave: write(path, wave[:0]),
    "not audio": lambda path, _: path.write_text("These are my notes.\n" * 50),
    "no sound track": lambda path, _: encode(path.with_suffix(".mp4"), None, None, picture="mpeg4").rename(
        path
    ),
    "No such file|cannot find|not found": lambda *_: None,
    "300 channels": lambda path, wave: patch(write(path, wave), b"fmt ", 10, struct.pack("<H", 300)),
    "rate of 10 Hz": lambda path, wave: patch(write(path, wave), b"fmt ", 12, struct.pack("<I", 10)),
    "larger than the file": lambda path, wave: patch(write(path, wave), b"data", 0, b"bext\0\0\0\x7f"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, siren, cause):
    BAD_FILES[cause](tmp_path / "bad.wav", siren)
    with pytest.raises(AudioError, match=rf"bad\.wav: .*({cause})"):
        fake_captioner().caption(tmp_path / "bad.wav")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"),
        ("a.ffconcat", "ffconcat version 1.0\nfile real.mp3\n"),
        ("a.wav", "ffconcat version 1.0\nfile real.mp3\n"),
    ],
)
def test_a_playlist_is_never_followed(tmp_path, siren, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text.format(encode(tmp_path / "real.mp3", siren, "mp3")))
    with pytest.raises(AudioError):
        read(tmp_path / name)


@pytest.mark.parametrize("container", ["WAV", "FLAC", "MP3"])
def test_a_region_has_the_samples_of_that_time(tmp_path, siren, container):
    path = write(tmp_path / "a", siren, format=container)
    np.testing.assert_allclose(read(path, 1.5, 2), read(path)[66_150:88_200], atol=1e-3)


@given(
    container=st.sampled_from(["WAV", "FLAC", "OGG", "AIFF", "RF64", "W64", "CAF", "AU"]),
    damage=st.dictionaries(st.integers(0, 80), st.integers(0, 255), max_size=4),
)
def test_a_damaged_header_gives_finite_samples_or_a_message(tmp_path_factory, siren, container, damage):
    path = write(tmp_path_factory.mktemp("damaged") / "a", siren[:3_000], format=container)
    path.write_bytes(bytes(damage.get(at, byte) for at, byte in enumerate(path.read_bytes())))
    try:
        with open_file(path) as stream:
            blocks = list(stream.blocks())
    except AudioError as error:
        assert str(error).startswith(f"{path}: ")  # noqa: PT017 (either outcome is right)
    else:
        assert all(np.isfinite(block).all() for block in blocks)
