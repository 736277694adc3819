"""Files that change: after they were captioned, and while they are."""

import hashlib
import os
import shutil

import pytest
from fake_library import CAT, DOG, PitchCaptioner, fill, named, record_tone

from act_core.library.runner import MAX_REREADS


@pytest.fixture
def dog(library):
    """The id of a sound whose caption was accepted."""
    [sound] = library.edits.edit(library.ids("dog"), reviewed=True)
    return sound


class WhileCopying(PitchCaptioner):
    """Each file grows by a second just after it is read, this many times."""

    def __init__(self, times):
        super().__init__()
        self._times = times

    def caption_each(self, paths, options, progress, **keywords):
        for result in super().caption_each(paths, options, progress, **keywords):
            if len(self.heard) <= self._times:
                record_tone(self.file, DOG, 1 + len(self.heard))
            yield result


def caption_while_copying(library, file, times):
    captioner = WhileCopying(times)
    captioner.file = file
    return fill(library, file, captioner=captioner)


@pytest.mark.parametrize("scanned", [True, False], ids=["found by a scan", "captioned again"])
def test_other_audio_loses_the_review_and_the_accepted_text(library, dog, drive, scanned):
    record_tone(drive / "dog.wav", CAT)
    if scanned:
        library.add()
    library.caption(PitchCaptioner(), [dog], again=True)
    record = library.records[dog]
    assert not record.reviewed
    assert record.caption == "A cat meows"
    assert record.tags == ("Meow",)
    assert library.ids("changed:yes") == [dog]


def test_a_changed_file_is_not_reviewed_while_it_waits(library, dog, drive):
    record_tone(drive / "dog.wav", CAT)
    library.add()
    assert library.ids("reviewed:yes") == []


def test_what_a_person_wrote_stays_and_needs_a_new_review(library, dog, drive):
    library.edits.edit([dog], caption="Rex at the gate")
    record_tone(drive / "dog.wav", CAT)
    fill(library)
    assert library.records[dog].caption == "Rex at the gate"
    assert library.records[dog].has_unreviewed_change
    library.edits.edit([dog], reviewed=True)
    assert not library.records[dog].has_unreviewed_change


def test_every_earlier_checksum_is_kept(library, dog, drive):
    checksums = []
    for seconds in (2, 3):
        checksums.append(hashlib.sha256((drive / "dog.wav").read_bytes()).hexdigest())
        record_tone(drive / "dog.wav", CAT, seconds)
        fill(library)
    assert [version.sha256 for version in library.former_versions(dog)] == checksums


def test_new_metadata_keeps_the_review(library, dog, drive):
    record_tone(drive / "dog.wav", DOG, format="WAVEX")
    fill(library, captioner=PitchCaptioner("newer", " softly"))
    assert library.ids("reviewed:yes") == [dog]
    assert library.records[dog].caption == "A dog barks"
    assert library.ids("changed:yes") == []


def test_captioning_the_same_file_again_makes_no_version(library, dog):
    library.caption(PitchCaptioner(), again=True)
    assert library.former_versions(dog) == []


def test_the_review_returns_with_its_audio(library, dog, drive, tmp_path):
    original = shutil.copy(drive / "dog.wav", tmp_path)
    record_tone(drive / "dog.wav", CAT)
    fill(library)
    shutil.copy(original, drive)
    fill(library)
    assert library.ids("reviewed:yes") == [dog]


def test_an_undo_does_not_put_the_old_review_on_new_audio(library, dog, drive):
    library.edits.edit([dog], add_tags=["Rex"])
    record_tone(drive / "dog.wav", CAT)
    fill(library)
    library.edits.undo()
    assert not library.records[dog].reviewed
    assert library.records[dog].caption == "A cat meows"


def test_a_file_that_finishes_copying_is_read_again(library, drive):
    caption_while_copying(library, record_tone(drive / "take.wav", DOG + 1), times=1)
    assert named(library, "take.wav").duration == 2
    assert fill(library) == []


def test_a_file_that_failed_because_it_was_incomplete_is_read_again(library, drive):
    (drive / "take.wav").write_bytes(b"RIFF")
    caption_while_copying(library, drive / "take.wav", times=1)
    assert named(library, "take.wav").state == "done"


def test_a_file_that_keeps_growing_is_marked_and_the_next_scan_completes_it(library, drive):
    reads = caption_while_copying(library, record_tone(drive / "take.wav", DOG + 1), times=99)
    assert len(reads) == 1 + MAX_REREADS
    [warning] = library.timeline(named(library, "take.wav").id).warnings
    assert "still being written" in warning
    fill(library)
    assert named(library, "take.wav").duration == 1 + len(reads)


def test_other_audio_of_the_same_size_and_date_loses_the_review(library, dog, drive):
    file = drive / "dog.wav"
    before = file.stat()
    record_tone(file, CAT, library.records[dog].duration)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert library.add().changed == 1
    assert not library.records[dog].reviewed


def test_a_change_of_permissions_keeps_the_review(library, dog, drive):
    (drive / "dog.wav").chmod(0o400)
    assert library.add().changed == 0
    assert library.records[dog].reviewed


def test_takes_of_the_same_size_and_date_that_change_places_keep_their_own_edits(library, tmp_path):
    folder = tmp_path / "unzipped"
    folder.mkdir()
    for name, pitch in (("1.wav", DOG), ("2.wav", CAT)):
        record_tone(folder / name, pitch, 1.5)
        os.utime(folder / name, (1e9, 1e9))
    fill(library, folder)
    [first] = library.edits.edit(library.ids_at(folder / "1.wav"), caption="Rex")
    (folder / "1.wav").rename(folder / "0.wav")
    (folder / "2.wav").rename(folder / "1.wav")
    (folder / "0.wav").rename(folder / "2.wav")
    library.add(folder)
    assert library.records[first].name == "2.wav"
