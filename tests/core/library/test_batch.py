import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fake_library import CAT, DOG, RAIN, PitchCaptioner, fill, named, record_tone

from act_core import LibraryError

KILLED_AFTER_FOUR = """
import os, sys
from act_core import Library
from fake_library import PitchCaptioner

def report(record, batch):
    if batch.done == 4:
        os._exit(9)

library = Library()
library.add(sys.argv[1])
library.caption(PitchCaptioner(), report=report)
"""


def edit(library, name, caption="Rex at the gate"):
    library.edits.edit([named(library, name).id], caption=caption)


def test_a_second_run_captions_only_what_is_new_or_changed(library, drive):
    record_tone(drive / "new.wav", DOG, 2)
    record_tone(drive / "dog.wav", CAT)
    os.utime(drive / "storm.wav", (1, 1))
    assert sorted(fill(library, drive)) == ["dog.wav", "new.wav"]
    assert named(library, "dog.wav").caption == "A cat meows"
    assert fill(library) == []


def test_a_result_records_its_model_and_another_never_overwrites_a_person(library):
    edit(library, "dog.wav")
    library.edits.edit([named(library, "storm.wav").id], reviewed=True)
    library.caption(PitchCaptioner("newer", " softly"), again=True, beam_size=5)
    dog, cat, storm = library.search()
    assert dog.caption == "Rex at the gate"
    assert dog.caption_by is None
    assert cat.caption == "A cat meows softly"
    assert cat.caption_by == "newer"
    assert storm.caption == "Rain falls"
    assert storm.caption_by == "pitch"
    assert dog.model == "newer"
    assert dog.settings["beam_size"] == 5


@pytest.mark.parametrize("how", ["file", "folder", "another disk"])
def test_a_moved_file_keeps_its_edits_and_is_not_captioned_again(library, drive, how):
    edit(library, "dog.wav")
    if how == "file":
        (drive / "dog.wav").rename(drive / "pets/rex.wav")
    elif how == "folder":
        drive = drive.rename(drive.with_name("renamed"))
    else:
        shutil.copytree(drive, drive.with_name("copy"), copy_function=shutil.copyfile)
        shutil.rmtree(drive)
        drive = drive.with_name("copy")
    assert fill(library, drive) == []
    [rex] = library.search("rex")
    assert Path(rex.path).exists()
    assert rex.presence == "here"
    assert len(library.ids()) == 3


def test_renumbered_takes_keep_their_own_edits(library, tmp_path):
    takes = [record_tone(tmp_path / f"takes/{n}.wav", pitch) for n, pitch in enumerate([DOG, CAT, RAIN])]
    for n, take in enumerate(takes):
        os.utime(take, (n, n))
    fill(library, tmp_path / "takes")
    for n in range(3):
        edit(library, f"{n}.wav", f"take {n}")
    takes[1].replace(takes[0])
    takes[2].replace(takes[1])
    assert fill(library, tmp_path / "takes") == []
    assert named(library, "0.wav").caption == "take 1"
    assert named(library, "1.wav").caption == "take 2"
    assert [record.caption for record in library.search("state:missing")] == ["take 0"]


def test_an_unplugged_drive_is_offline_and_loses_nothing_even_to_its_backup(library, drive):
    edit(library, "dog.wav")
    backup = shutil.copytree(drive, drive.with_name("backup"))
    away = drive.rename(drive.with_name("away"))
    assert fill(library) == []
    assert {record.presence for record in library.search()} == {"offline"}
    fill(library, backup)
    away.rename(drive)
    fill(library, drive)
    [rex] = library.search("rex")
    assert {rex.path, *library.records.other_paths(rex.id)} == {
        str(drive / "dog.wav"),
        str(backup / "dog.wav"),
    }


def test_a_drive_that_goes_in_mid_batch_leaves_its_sounds_waiting(library, tmp_path):
    library.add(record_tone(tmp_path / "usb/a.wav", DOG, 3))
    (tmp_path / "usb").rename(tmp_path / "away")
    assert library.caption(PitchCaptioner()).failed == 0
    (tmp_path / "away").rename(tmp_path / "usb")
    assert fill(library) == ["a.wav"]


def test_a_batch_counts_only_what_it_captioned_before_its_drive_went(library, tmp_path):
    usb = tmp_path / "usb"
    library.add(*(record_tone(usb / f"{number}.wav", DOG + number) for number in range(5)))

    def unplug(record, batch):
        if record.name == "1.wav":
            usb.rename(tmp_path / "away")

    batch = library.caption(PitchCaptioner(), report=unplug)
    assert batch.done == 2
    assert batch.offline == 3
    assert batch.total == 5


def test_a_bad_file_fails_with_its_cause_and_the_rest_go_on(library, drive):
    (drive / "a.wav").write_text("notes")
    record_tone(drive / "b.wav", DOG, 2)
    assert len(fill(library, drive)) == 2
    [failed] = library.search("state:failed")
    assert failed.error.startswith(f"{drive / 'a.wav'}: it is not audio")
    assert fill(library, drive) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8_is_captioned_once(library, drive):
    record_tone(drive / "b\udce9.wav", DOG, 2)
    assert len(fill(library, drive)) == 1
    assert named(library, "b\ufffd.wav").path == str(drive / "b\udce9.wav")
    assert fill(library, drive) == []


def test_a_removed_sound_stays_out_until_it_is_added_and_then_has_its_edits(library, drive):
    edit(library, "dog.wav")
    library.remove(library.ids("rex"))
    assert fill(library) == []
    assert library.ids("rex") == []
    assert fill(library, drive / "dog.wav") == []
    assert len(library.ids("rex")) == 1


@pytest.mark.slow
def test_killed_in_mid_batch_it_resumes(library, tmp_path):
    for n in range(6):
        record_tone(tmp_path / f"more/{n}.wav", DOG + n)
    command = [sys.executable, "-c", KILLED_AFTER_FOUR, tmp_path / "more"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2])
    assert run.returncode == 9
    assert fill(library, tmp_path / "more") == ["4.wav", "5.wav"]


def test_a_full_disk_stops_the_batch_and_loses_nothing(library, tmp_path):
    library.add(*(record_tone(tmp_path / f"more/{n}.wav", DOG + n) for n in range(40)))
    library.database.rows(f"PRAGMA max_page_count = {library.database.value('PRAGMA page_count') + 2}")
    with pytest.raises(LibraryError, match="disk is full"):
        library.caption(first := PitchCaptioner())
    library.database.rows("PRAGMA max_page_count = 1000000")
    assert len(first.heard) - 1 + len(fill(library)) == 40
