import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import mutagen
import numpy as np
import pytest
import soundfile
import wavinfo
from mutagen import id3
from recordings import RATE_HZ, encode
from shelves import DOG, fill, record_tone

from act_core.metadata import riff
from act_core.metadata.rewrite import read_metadata
from act_core.metadata.wave import WaveFile

CAPTION = "Café <dog> & “cat”"
BWF = (
    *("izotope-rx-cues.wav", "metacorder.WAV", "nuendo-first-order-ambisonic.wav", "nuendo-mono.wav"),
    *("pro-tools-umid.wav", "sampler-loop.wav", "sound-devices-odd-length.WAV", "sound-devices.WAV"),
    "sound-grinder.wav",
)


@pytest.fixture
def embed(library, tmp_path):
    """Gives a file a caption and writes it in, or with None undoes that. Gives the errors."""
    library.permissions.set(tmp_path, True)

    def run(path, caption=CAPTION, **options):
        fill(library, path)
        ids = library.ids_at(path)
        embedding = library.embedding
        if caption:
            library.edits.edit(ids, caption=caption, tags=["Bark", "garden"])
        plan = list(embedding.plan(ids, **options) if caption else embedding.plan_undo(ids))
        refusals = [change.skipped for change in plan if change.is_error]
        return refusals + list(filter(None, embedding.apply(plan, undoing=not caption)))

    return run


def probe(path):
    if not shutil.which("ffprobe"):
        pytest.skip("it needs ffprobe")
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", "format_tags:stream_tags", path]
    said = json.loads(
        subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    )
    return {
        key.lower(): text
        for part in (said["format"], *said["streams"])
        for key, text in part.get("tags", {}).items()
    }


def other_chunks(path):
    data = path.read_bytes()
    with path.open("rb") as file:
        chunks = [data[chunk.start : chunk.end] for chunk in riff.parse(file).chunks]
    return [chunk for chunk in chunks if chunk[:4] not in (b"bext", b"iXML") and chunk[8:12] != b"INFO"]


@pytest.mark.parametrize("name", BWF)
def test_a_recorders_file_gains_our_text_and_keeps_all_of_its_own(embed, shared, tmp_path, name):
    original = shared / "bwf" / name
    path = Path(shutil.copyfile(original, tmp_path / name))
    assert embed(path) == []
    before, after = wavinfo.WavInfoReader(original), wavinfo.WavInfoReader(path, info_encoding="utf-8")
    theirs = before.bext.to_dict() if before.bext else {}
    assert after.bext.description == (theirs.pop("description", "") or 'Cafe <dog> & "cat"')
    assert theirs.items() <= after.bext.to_dict().items()
    assert after.ixml.parsed.findtext("USER/DESCRIPTION") == CAPTION
    assert after.ixml.parsed.findtext("USER/CATID") == "ANMLDog"
    assert after.ixml.parsed.findtext("ASWG/catId") == "ANMLDog"
    if before.ixml:
        kept = iter((element.tag, element.text) for element in after.ixml.parsed.iter())
        assert all((element.tag, element.text) in kept for element in before.ixml.parsed.iter())
    assert after.info.keywords == ((before.info and before.info.keywords) or "Bark, garden")
    assert after.info.comment == ((before.info and before.info.comment) or CAPTION)
    assert other_chunks(path) == other_chunks(original)
    assert np.array_equal(soundfile.read(path)[0], soundfile.read(original)[0])
    assert probe(path)["ikey"] == after.info.keywords

    assert embed(path, "Theirs replaced", replace=True) == []
    assert probe(path)["comment"] == "Theirs replaced"
    assert wavinfo.WavInfoReader(path).bext.description == "Theirs replaced"
    assert embed(path, None) == []
    assert embed(path, None) == []
    assert read_metadata(str(path)).fields == read_metadata(str(original)).fields
    assert other_chunks(path) == other_chunks(original)


@pytest.mark.parametrize("form", ["WAV", "WAVEX", "RF64"])
def test_undoing_gives_back_a_plain_file_byte_for_byte(embed, tmp_path, form):
    before = (path := record_tone(tmp_path / "a.wav", DOG, format=form)).read_bytes()
    assert embed(path) == []
    assert soundfile.info(path).frames == 8_000
    assert probe(path)["comment"] == CAPTION
    assert embed(path, None) == []
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "codec", "field"),
    [
        ("a.mp3", "libmp3lame", "comment"),
        ("a.aiff", "pcm_s16be", "comment"),
        ("a.flac", "flac", "comment"),
        ("a.opus", "libopus", "comment"),
        ("a.ogg", None, "comment"),
        ("a.m4a", "aac", "description"),
    ],
)
def test_other_formats_get_their_usual_tags(embed, tmp_path, name, codec, field):
    path, wave = tmp_path / name, np.sin(np.arange(RATE_HZ, dtype=np.float32) / 20)
    encode(path, wave, codec) if codec else soundfile.write(path, wave, RATE_HZ)
    before = read_metadata(str(path)).fields
    assert embed(path) == []
    said = probe(path)
    assert said[field] == CAPTION
    assert said["keywords"] == "Bark, garden"
    assert embed(path, None) == []
    assert read_metadata(str(path)).fields == before


def test_an_mp3_keeps_its_picture_its_version_and_its_old_style_tag(embed, tmp_path):
    path = encode(tmp_path / "a.mp3", np.sin(np.arange(RATE_HZ, dtype=np.float32) / 20), "libmp3lame")
    tags = id3.ID3()
    for frame in (id3.APIC(data=b"picture"), id3.TYER(text="1968"), id3.COMM(lang="deu", text="Ihr Text")):
        tags.add(frame)
    tags.save(path, v2_version=3)
    path.write_bytes(path.read_bytes() + (old_style := b"TAGOnly here".ljust(128, b"\0")))
    assert embed(path) == []
    tags = mutagen.File(path).tags
    assert tags.version[1] == 3
    assert tags["APIC:"].data == b"picture"
    assert tags["COMM::deu"] == "Ihr Text"
    assert tags["TIT3"] == CAPTION
    assert path.read_bytes().endswith(old_style)


def test_a_correction_updates_our_text_and_not_what_someone_changed_since(embed, library, drive):
    path = drive / "dog.wav"
    embed(path, "First words")
    path.write_bytes(path.read_bytes().replace(b"First words", b"Their words", 1))
    assert embed(path, "Second") == []
    fields = read_metadata(str(path)).fields
    assert fields["bext Description"] == "Their words"
    assert fields["INFO ICMT"] == "Second"
    assert fill(library, drive) == [], "our own writing is no reason to caption it again"


def test_a_file_that_has_changed_does_not_get_its_old_caption(library, drive):
    record_tone(drive / "dog.wav", DOG + 600, 2)
    [change] = library.embedding.plan(library.ids("dog"))
    assert "changed since" in change.skipped


def test_a_folder_is_read_only_until_allowed_and_permission_for_once_stops_at_a_protected_one(library, drive):
    before = (drive / "dog.wav").read_bytes()
    embedding = library.embedding
    assert "read-only" in embedding.apply(embedding.plan(library.ids("dog")))[0]
    library.permissions.set(drive, False)
    assert "read-only" in embedding.apply(embedding.plan(library.ids("dog")), this_once=True)[0]
    assert (drive / "dog.wav").read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="it needs Unix's permissions and links")
def test_permissions_and_links_are_kept_or_the_file_is_refused(embed, drive):
    (drive / "dog.wav").chmod(0o640)
    (drive / "link.wav").symlink_to(drive / "dog.wav")
    assert embed(drive / "link.wav") == []
    assert (drive / "link.wav").is_symlink()
    assert (drive / "dog.wav").stat().st_mode & 0o777 == 0o640
    (drive / "dog.wav").chmod(0o444)
    assert set(embed(drive / "link.wav", "Again")) == {"the file is read-only"}
    os.link(drive / "storm.wav", drive / "twin.bak")
    assert "hard links" in embed(drive / "storm.wav")[0]


def test_a_copy_whose_audio_differs_never_replaces_the_file(embed, drive, monkeypatch):
    def faulty(self, copy, changes, write=WaveFile.write):
        write(self, copy, changes)
        copy.write_bytes(copy.read_bytes()[:-1] + b"\x55")

    before = (drive / "dog.wav").read_bytes()
    monkeypatch.setattr(WaveFile, "write", faulty)
    assert "did not match" in embed(drive / "dog.wav")[0]
    assert (drive / "dog.wav").read_bytes() == before
    assert list(drive.glob(".*")) == []


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["act_core.metadata.riff.blocks", "pathlib.Path.replace"])
def test_killed_in_mid_write_the_original_is_intact(embed, drive, moment):
    code = f"""
import os, signal, unittest.mock, act_core
library = act_core.Library()
plan = list(library.embedding.plan(library.ids("dog")))
with unittest.mock.patch("{moment}", lambda *_: os.kill(os.getpid(), getattr(signal, "SIGKILL", 9))):
    library.embedding.apply(plan)
"""
    before = (drive / "dog.wav").read_bytes()
    assert subprocess.run([sys.executable, "-c", code]).returncode in (-9, 9)
    assert (drive / "dog.wav").read_bytes() == before
    assert len(list(drive.glob(".*"))) == 1
    assert embed(drive / "dog.wav") == []
    assert list(drive.glob(".*")) == []
    assert embed(drive / "dog.wav", None) == []
    assert (drive / "dog.wav").read_bytes() == before


def test_apply_writes_when_it_is_called_and_reports_each_file(library, drive):
    library.permissions.set(drive, True)
    reported = []
    outcomes = library.embedding.apply(library.embedding.plan(library.ids("animal")), report=reported.append)
    assert read_metadata(str(drive / "dog.wav")).fields["INFO ICMT"] == "A dog barks"
    assert outcomes == [None, None]
    assert reported == outcomes
