import os
from pathlib import Path

import pytest
from fake_library import CAT, DOG, fill, named, record_tone
from tagged_files import add_chunks, ixml_chunk

from act_core.library.rename_planner import suggested_name
from act_core.library.skip_reasons import UNSURE, InManifest

ANVIL = "METLImpt_Anvil Hit Heavy_ACME_Metal.wav"
DOG_STEM = "ANMLDog_Dog Barks_NONE_NONE"


@pytest.fixture
def folder(library, tmp_path):
    """An empty folder whose files may be changed."""
    (tmp_path / "sounds").mkdir()
    library.permissions.set(tmp_path / "sounds", True)
    return tmp_path / "sounds"


def plan(library, path, **options):
    fill(library, path)
    return list(library.naming.plan(library.ids_at(path), **options))


def rename(library, path, **options):
    return library.naming.apply(plan(library, path, **options))


def undo(library):
    return library.naming.apply(library.naming.plan_undo(), undoing=True)


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_texts(folder, *names):
    for name in names:
        (folder / name).write_text(name)


def test_renaming_needs_permission(library):
    [refusal] = library.naming.apply(library.naming.plan(library.ids("dog")))
    assert "read-only" in refusal


def test_names_collide_with_nothing_and_are_undone(library, folder):
    record_tone(folder / "dog.wav", DOG, 2)
    record_tone(folder / "puppy.wav", DOG, 3)
    write_texts(folder, "anmldog_dog barks_j b_none.WAV")
    before = contents_of(folder)
    assert rename(library, folder, creator="J_B") == [None, None]
    assert names_in(folder) - set(before) == {
        f"ANMLDog_Dog Barks {take}_J B_NONE.wav" for take in ("02", "03")
    }
    assert all(Path(record.path).exists() for record in library.search())
    assert [change for change in plan(library, folder, creator="J_B") if not change.skipped] == []
    assert undo(library) == [None, None]
    assert contents_of(folder) == before


@pytest.mark.parametrize("name", [ANVIL, "METLImpt_Anvil.wav", "metlimpt-big_anvil_acme_metal_ms.WAV"])
def test_a_ucs_name_stays(library, folder, name):
    [change] = plan(library, record_tone(folder / name, DOG, 2))
    assert change.skipped == "it already has a UCS name"
    assert suggested_name(named(library, name)) == name


def test_a_copy_keeps_a_ucs_name_which_is_still_the_users(library, folder, tmp_path):
    rename(library, record_tone(folder / ANVIL, CAT, 2), copy_to=tmp_path / "out", creator="AB")
    assert names_in(tmp_path / "out") == {ANVIL}
    [change] = plan(library, tmp_path / "out")
    assert change.skipped == "it already has a UCS name"


@pytest.mark.parametrize("name", ["METLImpt_Anvil.wav", "METLImpt Anvil.wav"])
def test_a_partial_ucs_name_is_only_completed(library, folder, name):
    rename(library, record_tone(folder / name, DOG, 2), creator="AB")
    assert names_in(folder) == {"METLImpt_Anvil_AB_NONE.wav"}


def test_a_category_that_the_user_chose_changes_only_that_part(library, folder):
    fill(library, record_tone(folder / ANVIL, DOG, 2))
    library.edits.edit(library.ids_at(folder), add_tags=["TOOLHand"])
    rename(library, folder)
    assert names_in(folder) == {ANVIL.replace("METLImpt", "TOOLHand")}


def test_a_category_in_the_metadata_is_used(library, folder):
    theirs = ixml_chunk("<USER><CATID>METLImpt</CATID><FXNAME>Anvil/Hit</FXNAME></USER>")
    rename(library, add_chunks(record_tone(folder / "a.wav", DOG, 2), theirs))
    assert names_in(folder) == {"METLImpt_Anvil Hit_NONE_NONE.wav"}


def test_a_name_and_a_category_that_the_app_gave_follow_a_correction(library, folder):
    rename(library, record_tone(folder / "a.wav", DOG, 2))
    ids = library.ids_at(folder)
    library.embedding.apply(library.embedding.plan(ids))
    library.edits.edit(ids, caption="A crow caws", tags=["Caw"])
    rename(library, folder)
    assert names_in(folder) == {"BIRDCrow_Crow Caws_NONE_NONE.wav"}


def test_an_unsure_guess_becomes_a_name_only_when_asked_for(library, folder):
    [change] = plan(library, record_tone(folder / "a.wav", CAT))
    assert change.skipped == UNSURE
    rename(library, folder, include_unsure=True)
    assert names_in(folder) == {"ANMLCat_Cat Meows_NONE_NONE.wav"}


def test_a_file_in_a_manifest_is_renamed_only_when_asked(library, folder):
    (folder / "all.md5").write_text(f"{'0' * 32}  a.wav\n")
    [change] = plan(library, record_tone(folder / "a.wav", DOG, 2))
    assert isinstance(change.skipped, InManifest)
    assert rename(library, folder, ignore_manifests=True) == [None]


def test_sidecars_are_renamed_with_their_recording_and_come_back(library, folder):
    endings = [".srt", ".en.vtt", ".pbcore.xml", ".wav.asd", ".wav.reapeaks"]
    others = ["take.rpp", "take.2.srt", "take 2.srt", "take.flac.md5"]
    write_texts(folder, *(f"take{ending}" for ending in endings), *others)
    record_tone(folder / "take.2.wav", DOG, 3)
    path = record_tone(folder / "take.wav", DOG, 2)
    before = contents_of(folder)
    assert rename(library, path) == [None]
    assert names_in(folder) == {"take.2.wav", *others, *(DOG_STEM + ending for ending in [".wav", *endings])}
    assert undo(library) == [None]
    assert contents_of(folder) == before


def test_a_sidecar_that_two_recordings_share_stays_with_both(library, folder):
    write_texts(folder, "film.srt", "film.mp4")
    path = record_tone(folder / "film.wav", DOG, 2)
    before = contents_of(folder)
    rename(library, path)
    assert names_in(folder) == {"film.srt", "film.mp4", f"{DOG_STEM}.wav", f"{DOG_STEM}.srt"}
    undo(library)
    assert contents_of(folder) == before


def test_a_sidecar_made_after_renaming_goes_back_too(library, folder):
    rename(library, record_tone(folder / "a.wav", DOG, 2))
    write_texts(folder, f"{DOG_STEM}.srt")
    undo(library)
    assert names_in(folder) == {"a.wav", "a.srt"}


def test_a_renamed_export_is_still_known_as_the_apps_own(library, folder):
    fill(library, record_tone(folder / "a.wav", DOG, 2))
    ids = library.ids_at(folder)
    library.export(ids, "srt", None)
    rename(library, folder)
    library.edits.edit(ids, caption="Rex howls")
    assert library.export(ids, "srt", None) == []
    assert "howls" in (folder / f"{DOG_STEM}.srt").read_text()


def test_sidecars_are_copied_and_their_copies_deleted_unless_edited(library, folder, tmp_path):
    write_texts(folder, "a.srt", "a.txt")
    out = tmp_path / "out"
    rename(library, record_tone(folder / "a.wav", DOG, 2), copy_to=out)
    assert names_in(out) == {f"{DOG_STEM}{ending}" for ending in (".wav", ".srt", ".txt")}
    (out / f"{DOG_STEM}.txt").write_text("edited")
    undo(library)
    assert names_in(out) == {f"{DOG_STEM}.txt"}


def test_a_recording_keeps_its_name_if_a_sidecar_cannot_follow(library, folder):
    write_texts(folder, "a.srt")
    changes = plan(library, record_tone(folder / "a.wav", DOG, 2))
    write_texts(folder, f"{DOG_STEM}.srt")
    before = contents_of(folder)
    [refusal] = library.naming.apply(changes)
    assert "exists already" in refusal
    assert contents_of(folder) == before
    assert named(library, "a.wav").path == str(folder / "a.wav")
    assert list(library.naming.plan_undo()) == []


def test_a_name_taken_since_the_preview_is_not_overwritten(library, tmp_path):
    [change] = library.naming.plan(library.ids("dog"), copy_to=tmp_path)
    Path(change.new).write_text("theirs")
    [refusal] = library.naming.apply([change])
    assert "exists already" in refusal
    assert Path(change.new).read_text() == "theirs"


def test_undoing_a_copy_never_deletes_the_last_one(library, tmp_path):
    library.naming.apply(library.naming.plan(library.ids(), copy_to=tmp_path / "out"))
    Path(named(library, "dog.wav").path).unlink()
    undo(library)
    assert names_in(tmp_path / "out") == {f"{DOG_STEM}.wav"}


def test_raising_from_the_report_stops_before_the_next_file(library, tmp_path):
    def stop(outcome):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.naming.apply(library.naming.plan(library.ids(), copy_to=tmp_path / "out"), report=stop)
    assert len(names_in(tmp_path / "out")) == 1


@pytest.mark.parametrize("with_subtitles", ["a", "b"])
def test_sidecars_do_not_come_to_share_a_name_with_another_recording(library, folder, with_subtitles):
    record_tone(folder / "a.wav", DOG)
    record_tone(folder / "b.flac", DOG, 2, format="FLAC")
    write_texts(folder, f"{with_subtitles}.srt")
    rename(library, folder)
    [subtitles] = folder.glob("*.srt")
    assert len(list(folder.glob(f"{subtitles.stem}.*"))) == 2


@pytest.mark.skipif(os.name != "posix", reason="it checks POSIX permissions")
def test_the_copy_of_a_private_recording_is_private(library, folder, tmp_path):
    record_tone(folder / "a.wav", DOG).chmod(0o400)
    rename(library, folder, copy_to=tmp_path / "copies")
    assert (tmp_path / "copies" / f"{DOG_STEM}.wav").stat().st_mode & 0o777 == 0o600


def test_every_take_is_numbered_from_01_and_later_ones_follow(library, folder):
    record_tone(folder / "a.wav", DOG, 2)
    record_tone(folder / "b.wav", DOG, 3)
    rename(library, folder)
    rename(library, record_tone(folder / "c.wav", DOG, 4))
    assert names_in(folder) == {f"ANMLDog_Dog Barks {take}_NONE_NONE.wav" for take in ("01", "02", "03")}


def test_takes_in_different_folders_get_different_numbers(library, folder):
    record_tone(folder / "near" / "a.wav", DOG, 2)
    record_tone(folder / "far" / "a.wav", DOG, 3)
    rename(library, folder)
    record_tone(folder / "later" / "a.wav", DOG, 4)
    rename(library, folder)
    assert sorted(path.name for path in folder.rglob("*.wav")) == [
        f"ANMLDog_Dog Barks {take}_NONE_NONE.wav" for take in ("01", "02", "03")
    ]


def test_a_guess_is_marked(library, folder):
    [change] = plan(library, record_tone(folder / "a.wav", CAT), include_unsure=True)
    assert change.guess == "category and FX name"


def test_the_files_name_stands_in_for_an_unsure_caption(library, folder):
    rename(library, record_tone(folder / "shotgun-reload_03.wav", CAT))
    assert [name.split("_")[1] for name in names_in(folder)] == ["Shotgun Reload"]
