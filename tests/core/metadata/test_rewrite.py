import random
import struct
from contextlib import suppress

import av
import mutagen
import numpy as np
import pytest
import soundfile
from mutagen import flac, mp4
from recordings import RATE_HZ, encode
from tagged_files import SUFFIXES, ffprobe_tags, id3_frame, id3_tag, tone, write_caption

from act_core import MetadataError
from act_core.metadata import entries
from act_core.metadata.rewrite import read_metadata, rewrite
from act_core.metadata.wave import WaveFile


def samples_of(path):
    with av.open(str(path)) as container:
        return np.concatenate([frame.to_ndarray() for frame in container.decode(audio=0)], axis=1)


def with_title(path):
    """A file whose one field of interest is a title, "Cafe door"."""
    tone(path)
    field = {".wav": "INFO INAM", ".m4a": "MP4 ©nam", ".mp3": "ID3 TIT2", ".aiff": "ID3 TIT2"}
    rewrite(str(path), {field.get(path.suffix, "Vorbis TITLE"): "Cafe door"}, expected={})
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_takes_a_caption_and_keeps_its_audio(tmp_path, suffix):
    path = tone(tmp_path / f"a{suffix}")
    samples = samples_of(path)
    fields = read_metadata(str(path)).fields
    undo = write_caption(path)
    shown = ffprobe_tags(path)
    assert shown["description" if suffix == ".m4a" else "comment"] == "Rain 雨"
    assert shown["ikey" if suffix == ".wav" else "keywords"] == "wet, cold"
    assert np.array_equal(samples_of(path), samples)
    rewrite(str(path), undo, expected={})
    assert read_metadata(str(path)).fields == fields


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_copy_that_lost_another_field_never_replaces_the_file(tmp_path, suffix, monkeypatch):
    path = with_title(tmp_path / f"a{suffix}")
    original = path.read_bytes()
    with_changes = entries.with_changes
    monkeypatch.setattr(entries, "with_changes", lambda _, *rest: with_changes([], *rest))
    with pytest.raises(MetadataError, match="other metadata did not match"):
        write_caption(path)
    assert path.read_bytes() == original
    assert list(tmp_path.glob(".*")) == []


def test_a_copy_whose_audio_differs_never_replaces_the_file(tmp_path, monkeypatch):
    def write_faultily(self, copy, changes, write=WaveFile.write):
        write(self, copy, changes)
        copy.seek(-1, 2)
        copy.write(b"\x55")

    path = tone(tmp_path / "a.wav")
    original = path.read_bytes()
    monkeypatch.setattr(WaveFile, "write", write_faultily)
    with pytest.raises(MetadataError, match="did not match"):
        write_caption(path)
    assert path.read_bytes() == original


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_damaged_file_gives_only_a_metadata_error(tmp_path, suffix):
    path = with_title(tmp_path / f"a{suffix}")
    original = path.read_bytes()
    title = original.index(b"Cafe door")
    generator = random.Random(0)
    for _ in range(15):
        damaged = bytearray(original)
        damaged[generator.randrange(max(0, title - 100), title + 10)] = generator.randrange(256)
        path.write_bytes(damaged)
        with suppress(MetadataError):
            write_caption(path)
        written = path.read_bytes()
        assert written == damaged or b"wet, cold" in written


@pytest.mark.parametrize("suffix", [".flac", ".m4a"])
def test_a_field_in_the_wrong_encoding_keeps_its_bytes(tmp_path, suffix):
    path = with_title(tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes().replace(b"Cafe door", b"Caf\xe9 door"))
    write_caption(path)
    assert b"Caf\xe9 door" in path.read_bytes()


def test_a_flac_file_keeps_its_picture_and_a_comment_with_no_name(tmp_path):
    path = with_title(tmp_path / "a.flac")
    audio = flac.FLAC(path)
    picture = flac.Picture()
    picture.data = b"picture"
    audio.add_picture(picture)
    audio.save()
    path.write_bytes(path.read_bytes().replace(b"TITLE=Cafe", b"TITLE Cafe"))
    write_caption(path)
    assert flac.FLAC(path).pictures[0].data == b"picture"
    assert struct.pack("<I", 15) + b"TITLE Cafe door" in path.read_bytes()


def test_a_flac_file_keeps_an_id3_tag_in_front(tmp_path):
    path = tone(tmp_path / "a.flac")
    tag = id3_tag(id3_frame(b"TIT2", b"\0Door"))
    path.write_bytes(tag + path.read_bytes())
    write_caption(path)
    assert path.read_bytes().startswith(tag)
    assert flac.FLAC(path)["description"] == ["Rain 雨"]


def test_ogg_comments_can_outgrow_their_pages(tmp_path):
    path = tone(tmp_path / "a.ogg")
    samples, _ = soundfile.read(path)
    write_caption(path, "rain " * 30_000)
    assert mutagen.File(path)["description"] == ["rain " * 30_000]
    assert np.array_equal(soundfile.read(path)[0], samples)


def test_an_ogg_flac_file_takes_a_caption(tmp_path):
    path = encode(tmp_path / "a.oga", np.zeros(RATE_HZ, np.float32), "flac")
    write_caption(path)
    assert mutagen.File(path)["description"] == ["Rain 雨"]


def test_an_m4a_file_keeps_a_genre_that_is_a_number(tmp_path):
    path = tone(tmp_path / "a.m4a")
    audio = mp4.MP4(path)
    audio["tmpo"] = [18]
    audio.save()
    path.write_bytes(path.read_bytes().replace(b"tmpo", b"gnre"))
    write_caption(path)
    assert b"gnre" in path.read_bytes()


def test_an_m4a_file_whose_index_comes_first_keeps_its_audio(tmp_path):
    path = tmp_path / "a.m4a"
    source = av.open(str(tone(tmp_path / "source.m4a")))
    with source, av.open(str(path), "w", options={"movflags": "faststart"}) as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            target.mux(packet)
    samples = samples_of(path)
    write_caption(path)
    assert np.array_equal(samples_of(path), samples)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"plain text " * 99, "only in WAV")])
def test_a_file_that_cannot_hold_text_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.wma").write_bytes(content)
    with pytest.raises(MetadataError, match=rf"a\.wma: .*{cause}"):
        read_metadata(str(tmp_path / "a.wma"))
