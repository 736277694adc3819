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
from fake_library import CAT, DOG, fill, record_tone
from tagged_files import (
    SUFFIXES,
    add_chunks,
    bext_chunk,
    ffprobe_tags,
    id3_frame,
    id3_tag,
    id3v1_tag,
    info_chunk,
    ixml_chunk,
    mp3_between,
    tone,
)

from act_core.library.skip_reasons import HAS_OTHER_TEXT, UNSURE
from act_core.metadata import riff
from act_core.metadata.fields import Role
from act_core.metadata.rewrite import read_metadata, rewrite

CAPTION = "Café <dog> & “cat”"
PISTOL = "Pistol, Glock 17, single shot"
RECORDERS_FILES = {  # by name, whether it has a description
    "izotope-rx-cues.wav": False,
    "metacorder.WAV": True,
    "nuendo-first-order-ambisonic.wav": True,
    "nuendo-mono.wav": True,
    "pro-tools-umid.wav": False,
    "sampler-loop.wav": False,
    "sound-devices-odd-length.WAV": False,
    "sound-devices.WAV": False,
    "sound-grinder.wav": True,
}
XMP = f'<x xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><li>{PISTOL}</li></dc:description></x>'
NUENDO = f"<ATTR_LIST><ATTR><NAME>MediaComment</NAME><VALUE>{PISTOL}</VALUE></ATTR></ATTR_LIST>"
DESCRIBING_CHUNKS = {
    "bext": bext_chunk(PISTOL.encode()),
    "INFO": info_chunk(ICMT=PISTOL.encode()),
    "iXML": ixml_chunk(f"<USER><DESCRIPTION>{PISTOL}</DESCRIPTION></USER>"),
    "iXML note": ixml_chunk(f"<NOTE>{PISTOL}</NOTE>"),
    "Nuendo": ixml_chunk(f"<STEINBERG>{NUENDO}</STEINBERG>"),
    "ID3": (b"id3 ", id3_tag(id3_frame(b"COMM", b"\0eng\0" + PISTOL.encode()))),
    "XMP": (b"_PMX", XMP.encode()),
}


class Embedder:
    """Each method returns the errors."""

    def __init__(self, library):
        self._library = library

    def write(self, path, caption=None, **options):
        """Write the model's caption, or one that a person gives."""
        ids = self._ids(path)
        if caption:
            self._library.edits.edit(ids, caption=caption, tags=["Bark", "garden"])
        return self._apply(self._library.embedding.plan(ids, **options))

    def undo(self, path, **options):
        return self._apply(self._library.embedding.plan_undo(self._ids(path), **options), undoing=True)

    def _ids(self, path):
        fill(self._library, path)
        return self._library.ids_at(path)

    def _apply(self, plan, **options):
        self.plan = list(plan)
        refusals = [change.skipped for change in self.plan if change.is_error]
        return refusals + list(filter(None, self._library.embedding.apply(self.plan, **options)))


@pytest.fixture
def embed(library, tmp_path):
    library.permissions.set(tmp_path, True)
    return Embedder(library)


@pytest.fixture
def dog(tmp_path):
    return record_tone(tmp_path / "a.wav", DOG)


@pytest.fixture(params=RECORDERS_FILES)
def original(request, shared):
    return shared / "bwf" / request.param


@pytest.fixture
def recorded(original, tmp_path):
    return Path(shutil.copyfile(original, tmp_path / original.name))


def fields_of(path):
    return read_metadata(str(path)).fields


def texts_in(path, role):
    return set(read_metadata(str(path)).texts_in(role).values())


def chunks_without_text(path):
    data = path.read_bytes()
    with path.open("rb") as file:
        chunks = [data[chunk.start : chunk.end] for chunk in riff.parse(file).chunks]
    return [chunk for chunk in chunks if chunk[:4] not in (b"bext", b"iXML") and chunk[8:12] != b"INFO"]


def test_a_recorders_file_keeps_all_of_its_own(embed, original, recorded):
    assert embed.write(recorded, CAPTION) == []
    before = wavinfo.WavInfoReader(original)
    after = wavinfo.WavInfoReader(recorded, info_encoding="utf-8")
    assert ffprobe_tags(original).items() <= ffprobe_tags(recorded).items()
    if before.bext:
        filled = {name: value for name, value in before.bext.to_dict().items() if value}
        assert filled.items() <= after.bext.to_dict().items()
    if before.ixml:
        kept = iter((element.tag, element.text) for element in after.ixml.parsed.iter())
        assert all((element.tag, element.text) in kept for element in before.ixml.parsed.iter())
    assert chunks_without_text(recorded) == chunks_without_text(original)
    assert np.array_equal(soundfile.read(recorded)[0], soundfile.read(original)[0])

    has_description = RECORDERS_FILES[original.name]
    assert after.ixml.parsed.findtext("USER/DESCRIPTION") == (None if has_description else CAPTION)
    assert after.ixml.parsed.findtext("USER/CATID") == "ANMLDog"
    assert after.ixml.parsed.findtext("ASWG/catId") == "ANMLDog"


def test_replacing_a_recorders_description_leaves_no_stale_copy_and_is_undone(embed, original, recorded):
    assert embed.write(recorded, "Replaced", replace=True) == []
    written = wavinfo.WavInfoReader(recorded)
    assert written.bext.description == "Replaced"
    assert written.ixml.parsed.findtext("BEXT/BWF_DESCRIPTION") in (None, "Replaced")
    assert ffprobe_tags(recorded)["comment"] == "Replaced"
    assert embed.undo(recorded) == []
    assert fields_of(recorded) == fields_of(original)


@pytest.mark.parametrize("form", ["WAV", "WAVEX", "RF64"])
def test_undoing_gives_back_a_plain_file_byte_for_byte(embed, tmp_path, form):
    path = record_tone(tmp_path / "a.wav", DOG, format=form)
    before = path.read_bytes()
    assert embed.write(path, CAPTION) == []
    assert soundfile.info(path).frames == 8_000
    assert ffprobe_tags(path)["comment"] == CAPTION
    assert wavinfo.WavInfoReader(path).bext.description == 'Cafe <dog> & "cat"'
    assert embed.undo(path) == []
    assert path.read_bytes() == before


@pytest.mark.parametrize("place", DESCRIBING_CHUNKS)
def test_a_description_in_any_place_of_a_wav_is_its_description(embed, dog, place):
    add_chunks(dog, DESCRIBING_CHUNKS[place])
    assert embed.write(dog) == []
    assert b"Dog Barks" not in dog.read_bytes()
    assert texts_in(dog, Role.DESCRIPTION) == {PISTOL}
    assert texts_in(dog, Role.KEYWORDS) == {"Bark"}
    assert [change.old for change in embed.plan if change.skipped == HAS_OTHER_TEXT] == [PISTOL]


@pytest.mark.parametrize(
    ("suffix", "field"),
    [
        (".mp3", "ID3 COMM"),
        (".mp3", "ID3 TXXX:comment"),
        (".aiff", "ID3 TIT3"),
        (".flac", "Vorbis COMMENT"),
        (".opus", "Vorbis COMMENT"),
        (".m4a", "MP4 ©cmt"),
    ],
)
def test_a_description_in_any_place_of_another_format_is_its_description(embed, tmp_path, suffix, field):
    path = tone(tmp_path / f"a{suffix}")
    rewrite(str(path), {field: PISTOL}, expected={})
    assert embed.write(path, CAPTION) == []
    assert texts_in(path, Role.DESCRIPTION) == {PISTOL}


def test_an_id3v1_comment_stays_the_description_through_later_writes(embed, tmp_path):
    path = mp3_between(tmp_path / "a.mp3", after=id3v1_tag(b"take 3"))
    assert embed.write(path, "First") == []
    assert embed.write(path, "Second") == []
    shown = ffprobe_tags(path)
    assert shown["comment"] == "take 3"
    assert shown["title"] == "Door"


def test_scene_and_take_data_is_neither_replaced_nor_hidden(embed, dog):
    add_chunks(dog, bext_chunk(b"sSCENE=1\r\nsTAKE=2"))
    embed.write(dog)
    assert ffprobe_tags(dog)["comment"] == "sSCENE=1\r\nsTAKE=2"
    assert fields_of(dog)["iXML USER/DESCRIPTION"] == "A dog barks"


def test_replacing_updates_the_comment_in_a_wavs_id3_chunk(embed, dog):
    add_chunks(dog, DESCRIBING_CHUNKS["ID3"])
    embed.write(dog, replace=True)
    assert mutagen.File(dog).tags["COMM::eng"] == "A dog barks"


def test_a_guess_that_hides_a_later_description_is_taken_out(embed, dog):
    embed.write(dog)
    rewrite(str(dog), {"bext Description": PISTOL}, expected={})
    assert embed.write(dog) == []
    assert ffprobe_tags(dog)["comment"] == PISTOL
    assert b"A dog barks" not in dog.read_bytes()


def test_undo_leaves_the_date_of_a_bext_that_someone_now_uses(embed, dog):
    embed.write(dog)
    rewrite(str(dog), {"bext Description": PISTOL}, expected={})
    assert embed.undo(dog) == []
    assert set(fields_of(dog)) == {"bext Description", "bext OriginationDate", "bext OriginationTime"}


def test_a_second_write_changes_nothing(embed, dog):
    add_chunks(dog, DESCRIBING_CHUNKS["iXML note"])
    embed.write(dog, replace=True)
    embed.write(dog)
    assert [change for change in embed.plan if not change.skipped] == []


def test_a_correction_updates_our_text_and_not_what_someone_changed_since(embed, library, drive):
    path = drive / "dog.wav"
    embed.write(path, "First words")
    path.write_bytes(path.read_bytes().replace(b"First words", b"Their words", 1))
    assert embed.write(path, "Second") == []
    assert fields_of(path)["bext Description"] == "Their words"
    assert fields_of(path)["INFO ICMT"] == "Second"
    assert fill(library, drive) == [], "our own writing is no reason to caption it again"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_file_says_which_text_is_machine_made(embed, tmp_path, suffix):
    path = tone(tmp_path / f"a{suffix}")
    assert embed.write(path, include_unsure=True) == []
    [caption] = texts_in(path, Role.DESCRIPTION)
    statement = f'Machine-made description: "{caption}" (ACT Captioner, model pitch, not reviewed).'
    assert any(statement in text for text in ffprobe_tags(path).values())


def test_the_note_says_that_a_person_accepted_the_text(embed, library, dog):
    embed.write(dog)
    library.edits.edit(library.ids_at(dog), reviewed=True)
    embed.write(dog)
    [note] = texts_in(dog, Role.PROVENANCE)
    assert '"A dog barks" (ACT Captioner, model pitch, reviewed by a person)' in note


def test_the_note_covers_only_the_text_that_a_person_did_not_write(embed, library, dog):
    embed.write(dog)
    library.edits.edit(library.ids_at(dog), caption="Rex")
    embed.write(dog)
    [note] = texts_in(dog, Role.PROVENANCE)
    assert "description" not in note
    assert 'keywords: "Bark"' in note
    embed.write(dog, "Rex again")
    assert texts_in(dog, Role.PROVENANCE) == set()


def test_an_unsure_guess_is_written_only_when_asked_for(embed, tmp_path):
    path = record_tone(tmp_path / "a.wav", CAT)
    before = path.read_bytes()
    assert embed.write(path) == []
    assert [change.skipped for change in embed.plan] == [UNSURE]
    assert path.read_bytes() == before
    embed.write(path, include_unsure=True)
    assert fields_of(path)["INFO ICMT"] == "A cat meows"


def test_correcting_the_caption_does_not_make_an_unsure_tag_a_fact(embed, library, drive):
    library.edits.edit(library.ids("cat"), caption="A hinge squeaks")
    embed.write(drive / "pets")
    path = drive / "pets" / "Café_Take01.wav"
    assert texts_in(path, Role.DESCRIPTION) == {"A hinge squeaks"}
    assert texts_in(path, Role.KEYWORDS) == set()
    assert "ANMLCat" not in texts_in(path, Role.CATEGORY)


def test_an_unsure_guess_is_written_once_it_is_reviewed(embed, library, drive):
    library.edits.edit(library.ids("cat"), reviewed=True)
    embed.write(drive / "pets")
    assert fields_of(drive / "pets" / "Café_Take01.wav")["INFO ICMT"] == "A cat meows"


@pytest.mark.parametrize("replace", [False, True])
def test_a_valid_category_in_the_file_stays(embed, dog, replace):
    add_chunks(dog, ixml_chunk("<USER><CATID>METLImpt</CATID></USER>"))
    embed.write(dog, replace=replace)
    assert texts_in(dog, Role.CATEGORY) == {"METLImpt"}


def test_the_category_in_a_ucs_name_is_the_one_written(embed, tmp_path):
    path = record_tone(tmp_path / "METLImpt_Anvil Hit_ACME_Metal.wav", DOG)
    embed.write(path)
    assert fields_of(path)["iXML USER/CATID"] == "METLImpt"
    assert fields_of(path)["iXML USER/FXNAME"] == "Anvil Hit"


def test_text_in_a_windows_encoding_is_previewed_rightly_and_comes_back_as_its_bytes(embed, dog):
    text = "Выстрел из пистолета"
    before = add_chunks(dog, bext_chunk(text.encode("cp1251"))).read_bytes()
    assert embed.write(dog, replace=True) == []
    assert text in [change.old for change in embed.plan]
    assert embed.undo(dog) == []
    assert text in [change.new for change in embed.plan]
    assert dog.read_bytes() == before


def test_a_file_in_a_manifest_is_changed_only_when_asked(embed, dog):
    before = dog.read_bytes()
    dog.with_name("all.md5").write_text(f"{'0' * 32}  a.wav\n")
    embed.write(dog)
    assert [change.skipped for change in embed.plan] == ["a checksum manifest lists it (all.md5)"]
    assert dog.read_bytes() == before
    embed.write(dog, ignore_manifests=True)
    embed.undo(dog)
    assert fields_of(dog)["INFO ICMT"] == "A dog barks"
    embed.undo(dog, ignore_manifests=True)
    assert dog.read_bytes() == before


def test_a_file_that_has_changed_does_not_get_its_old_caption(library, drive):
    record_tone(drive / "dog.wav", DOG + 600, 2)
    [change] = library.embedding.plan(library.ids("dog"))
    assert "changed since" in change.skipped


def test_a_folder_is_read_only_until_allowed(library):
    [refusal] = library.embedding.apply(library.embedding.plan(library.ids("dog")))
    assert "read-only" in refusal


def test_permission_for_once_does_not_cover_a_protected_folder(library, drive):
    before = (drive / "dog.wav").read_bytes()
    library.permissions.set(drive, False)
    [refusal] = library.embedding.apply(library.embedding.plan(library.ids("dog")), this_once=True)
    assert "read-only" in refusal
    assert (drive / "dog.wav").read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="it needs Unix's links")
def test_a_symbolic_link_is_written_through(embed, dog):
    link = dog.with_name("link.wav")
    link.symlink_to(dog)
    assert embed.write(link) == []
    assert link.is_symlink()
    assert fields_of(dog)["INFO ICMT"] == "A dog barks"


def test_a_read_only_file_is_refused(embed, dog):
    dog.chmod(0o444)
    assert embed.write(dog) == ["the file is read-only"]


def test_a_file_with_hard_links_is_refused(embed, dog):
    os.link(dog, dog.with_name("twin.bak"))
    [refusal] = embed.write(dog)
    assert "hard links" in refusal


@pytest.mark.slow
@pytest.mark.parametrize(
    "moment", ["act_core.metadata.riff.blocks", "act_core.metadata.rewrite.replace_file"]
)
def test_killed_in_mid_write_the_original_is_intact(embed, drive, moment):
    code = f"""
import os, signal, unittest.mock, act_core
library = act_core.Library()
plan = list(library.embedding.plan(library.ids("dog")))
with unittest.mock.patch("{moment}", lambda *_: os.kill(os.getpid(), getattr(signal, "SIGKILL", 9))):
    library.embedding.apply(plan)
"""
    path = drive / "dog.wav"
    before = path.read_bytes()
    assert subprocess.run([sys.executable, "-c", code]).returncode in (-9, 9)
    assert path.read_bytes() == before
    assert len(list(drive.glob(".*"))) == 1
    assert embed.write(path) == []
    assert list(drive.glob(".*")) == []
    assert embed.undo(path) == []
    assert path.read_bytes() == before


def test_apply_writes_when_it_is_called_and_reports_each_file(library, drive):
    library.permissions.set(drive, True)
    reported = []
    outcomes = library.embedding.apply(library.embedding.plan(library.ids()), report=reported.append)
    assert fields_of(drive / "dog.wav")["INFO ICMT"] == "A dog barks"
    assert outcomes == [None, None]
    assert reported == outcomes
