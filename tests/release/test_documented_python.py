"""A program that follows the first release's docs/python.md keeps working.

These tests pass on that release too, so they take the upgrade steps of CHANGELOG.md in a way that suits both.
"""

import csv
import dataclasses
import json
import shutil

import numpy as np
import pytest
import soundfile
from recordings import RATE_HZ
from release.stored_home import STORED
from voices import say

import act_core
from act_core import (
    AudioError,
    Captioner,
    CaptionerError,
    Library,
    LibraryError,
    ModelError,
    Segment,
    Timeline,
)

SIREN = STORED / "drive" / "allowed" / "siren.wav"
STREET = STORED / "drive" / "field" / "street.ogg"
ENTRY_KEYS = {
    "alternatives": ["caption", "score"],
    "tags": ["label", "mid", "score"],
    "segments": ["start", "end", "caption", "confidence"],
    "events": ["start", "end", "label", "score"],
}


class Cancelled(Exception):
    pass


def cancel(*_):
    raise Cancelled


@pytest.fixture(scope="module")
def timeline(captioner):
    return captioner.caption(str(SIREN))


@pytest.fixture
def recordings(tmp_path, siren, knocking):
    folder = tmp_path / "recordings"
    folder.mkdir()
    soundfile.write(folder / "a-siren.wav", siren[: 2 * RATE_HZ], RATE_HZ)
    soundfile.write(folder / "b-door.flac", knocking[: 2 * RATE_HZ], RATE_HZ)
    return folder


@pytest.fixture
def empty_library(tmp_path):
    with Library(str(tmp_path / "archive.db")) as library:
        yield library


@pytest.fixture
def library(empty_library, recordings, captioner):
    empty_library.add(str(recordings))
    empty_library.caption(captioner)
    return empty_library


def first_record(library):
    return next(iter(library.search("")))


@pytest.mark.slow
def test_a_captioner_takes_no_arguments_or_all():
    assert "siren" in Captioner().caption(SIREN).caption
    assert Captioner(model="builtin", device="cpu", precision="float32").caption(SIREN).model == "builtin"


def test_a_timeline_has_the_documented_attributes(timeline):
    assert isinstance(timeline, Timeline)
    assert timeline.path == str(SIREN)
    assert timeline.duration == 3
    assert timeline.model == "builtin"
    assert "siren" in timeline.caption
    assert timeline.uncertain is False
    assert timeline.warnings == ()
    assert timeline.speech == ()
    assert len(timeline.tags) == 10


def test_a_timeline_is_frozen(timeline):
    with pytest.raises(dataclasses.FrozenInstanceError):
        timeline.caption = "Another"


@pytest.mark.parametrize("name", ENTRY_KEYS)
def test_a_timelines_tuples_match_the_lists_of_its_json(timeline, name):
    entries = getattr(timeline, name)
    assert isinstance(entries, tuple)
    first_as_json = json.loads(json.dumps(timeline.to_dict()))[name][0]
    for key in ENTRY_KEYS[name]:
        assert getattr(entries[0], key) == pytest.approx(first_as_json[key], abs=0.001), key


@pytest.mark.parametrize(
    "arrange",
    [
        lambda wave: wave,
        lambda wave: np.stack([wave, wave]),
        lambda wave: np.stack([wave, wave], axis=1),
        lambda wave: (wave * 32_000).astype(np.int16),
    ],
    ids=["mono", "channels first", "channels last", "PCM"],
)
def test_an_array_is_captioned(captioner, siren, arrange):
    timeline = captioner.caption(audio=arrange(siren), rate_hz=RATE_HZ)
    assert timeline.path is None
    assert timeline.duration == 4
    assert timeline.tags[0].label == "Siren"


def test_a_parts_times_count_from_the_start_of_the_file(captioner):
    segments = captioner.caption(STREET, start_s=13, end_s=16).segments
    assert segments[0].start == 13
    assert segments[-1].end == 16


def test_the_search_is_set_by_keywords(captioner):
    timeline = captioner.caption(SIREN, beam_size=1, max_words=2, top_tags=4)
    assert timeline.alternatives == ()
    assert len(timeline.caption.split()) <= 2
    assert len(timeline.tags) == 4


def test_a_label_is_asked_for_by_style(captioner):
    assert captioner.caption(SIREN, style="label").caption.startswith("siren")


@pytest.mark.slow
def test_speech_is_asked_for_by_keywords(captioner, tiny_whisper, empty_library, tmp_path):
    soundfile.write(tmp_path / "thanks.wav", say("Thank you very much."), RATE_HZ)
    choices = {"speech": True, "speech_model": tiny_whisper, "language": "en", "translate": True}
    [line] = captioner.caption(tmp_path / "thanks.wav", **choices).speech
    assert "thank you" in line.text.lower()
    assert line.language == "en"
    assert line.start < line.end

    [sound] = empty_library.add(tmp_path / "thanks.wav").ids
    empty_library.caption(captioner, **choices)
    assert empty_library.timeline(sound).speech[0].text == line.text


def test_progress_gets_the_seconds_heard_and_in_all(captioner):
    calls = []
    captioner.caption(SIREN, progress=lambda heard_s, total_s: calls.append([heard_s, total_s]))
    heard_s, total_s = calls[-1]
    assert 0 < heard_s <= 3
    assert total_s == 3


def test_raising_from_progress_cancels(captioner):
    with pytest.raises(Cancelled):
        captioner.caption(SIREN, progress=cancel)


@pytest.mark.parametrize("name", ["AudioError", "ModelError", "DeviceError", "LibraryError", "MetadataError"])
def test_every_error_is_a_captioner_error(name):
    assert issubclass(getattr(act_core, name), CaptionerError)


def test_an_error_names_what_failed(captioner, tmp_path):
    with pytest.raises(AudioError, match=r"absent\.wav"):
        captioner.caption(tmp_path / "absent.wav")
    with pytest.raises(ModelError, match="no-such-model"):
        Captioner("no-such-model")
    (tmp_path / "notes.db").write_text("This is no database.\n" * 20)
    with pytest.raises(LibraryError, match=r"notes\.db"):
        Library(tmp_path / "notes.db")


def test_a_library_with_no_path_is_the_windows(home):
    Library().close()
    assert (home / "library.db").exists()


def test_adding_gives_ids_and_problems(empty_library, recordings):
    scan = empty_library.add(recordings, recordings.parent / "absent")
    assert list(scan.ids) == empty_library.ids("")
    assert scan.new == 2
    [problem] = scan.problems
    assert "absent" in problem


def test_adding_nothing_looks_through_the_known_folders(library, recordings):
    (recordings / "b-door.flac").rename(recordings / "moved.flac")
    shutil.copyfile(SIREN, recordings / "a-siren.wav")
    scan = library.add()
    assert scan.new == 0
    assert scan.changed == 1
    assert scan.moved == 1


def test_captioning_gives_and_reports_its_counts(empty_library, recordings, captioner):
    (recordings / "broken.wav").write_text("This is no recording.")
    empty_library.add(recordings)
    reported = {}

    def report(record, counts):
        reported[record.name] = counts.done

    counts = empty_library.caption(captioner, report=report)
    assert counts.total == 3
    assert counts.done == 3
    assert counts.failed == 1
    assert sorted(reported) == ["a-siren.wav", "b-door.flac", "broken.wav"]
    assert sorted(reported.values()) == [1, 2, 3]


def test_raising_from_report_stops_the_captioning(library, captioner):
    with pytest.raises(Cancelled):
        library.caption(captioner, again=True, report=cancel)


def test_chosen_sounds_are_captioned_again_with_other_settings(library, captioner):
    ids = [first_record(library).id]
    assert library.caption(captioner, ids).total == 0
    assert library.caption(captioner, ids=ids, again=True, beam_size=2, max_words=5, style="label").total == 1
    assert first_record(library).caption.startswith("siren")
    assert first_record(library).settings["beam_size"] == 2
    assert first_record(library).settings["max_words"] == 5


def test_a_record_has_the_documented_attributes(library, recordings):
    record = first_record(library)
    assert library.ids_at(recordings / "a-siren.wav") == [record.id]
    assert record.path == str(recordings / "a-siren.wav")
    assert record.name == "a-siren.wav"
    assert "siren" in record.caption
    assert "Siren" in record.tags
    assert record.reviewed is False
    assert record.uncertain is False
    assert record.confidence > 0.5
    assert record.duration == 2
    assert record.state == "done"
    assert record.presence == "here"
    assert record.error == ""
    assert record.model == "builtin"
    assert record.settings["style"] == "sentence"
    assert record.caption_by == "builtin"


def test_sounds_are_found_by_query_and_by_likeness(library):
    siren, door = library.ids("", order="name")
    assert [record.id for record in library.search(query="tag:knock reviewed:no", order="certainty")] == [
        door
    ]
    assert library.ids(query="tag:siren") == [siren]
    assert [record.id for record in library.like(siren, count=5)] == [door]


def test_every_kind_of_edit_is_made(library):
    ids = [first_record(library).id]
    segment = Segment(start=0, end=1, caption="It nears", confidence=1)
    assert library.edits.edit(ids, caption="An ambulance", tags=["Siren", "city"], segments=[segment]) == ids
    assert library.edits.edit(ids, add_tags=["night"], remove_tags=["city"], reviewed=False) == ids
    assert first_record(library).tags == ("Siren", "night")
    assert first_record(library).reviewed is False
    assert library.timeline(ids[0]).caption == "An ambulance"
    assert library.timeline(ids[0]).segments == (Segment(0, 1, "It nears", 1),)


def test_undo_redo_and_revert_give_the_ids_that_changed(library):
    ids = [first_record(library).id]
    library.edits.edit(ids, caption="An ambulance")
    assert library.edits.undo() == ids
    assert library.edits.redo() == ids
    assert library.edits.revert(library.ids("")) == ids
    assert first_record(library).caption_by == "builtin"


def test_corrections_come_from_a_table_and_are_saved_as_examples(library, tmp_path):
    (tmp_path / "table.csv").write_text("file_name,caption\na-siren.wav,An ambulance\n")
    [change] = library.corrections.plan(table=tmp_path / "table.csv")
    assert change.path == first_record(library).path
    assert change.field == "caption"
    assert change.old == first_record(library).caption
    assert change.new == "An ambulance"
    assert not change.skipped
    library.corrections.apply(changes=[change])
    library.corrections.save_examples(ids=library.ids("edited:yes"), table=tmp_path / "examples.csv")
    [example] = csv.DictReader((tmp_path / "examples.csv").read_text("utf-8-sig").splitlines())
    assert example["caption"] == "An ambulance"


def test_an_export_goes_to_a_file_or_to_sidecars(library, recordings, tmp_path):
    assert library.export(ids=library.ids(""), format="json", output=tmp_path / "all.json") == []
    assert len((tmp_path / "all.json").read_text().splitlines()) == 2
    (recordings / "b-door.srt").write_text("Someone else's subtitles")
    [message] = library.export(library.ids(""), "srt", None)
    assert "b-door.srt" in message
    assert "siren" in (recordings / "a-siren.srt").read_text()


def test_metadata_is_written_with_permission_and_taken_back(library, recordings):
    ids = library.ids("tag:siren")
    siren = recordings / "a-siren.wav"
    [refusal] = library.embedding.apply(library.embedding.plan(ids))
    assert "a-siren.wav" in refusal
    library.permissions.set(folder=recordings, writable=True)
    assert list(library.embedding.apply(library.embedding.plan(ids, replace=True))) == [None]
    assert first_record(library).caption.encode() in siren.read_bytes()
    assert list(library.embedding.apply(changes=library.embedding.plan_undo(ids), undoing=True)) == [None]
    assert first_record(library).caption.encode() not in siren.read_bytes()


def test_a_file_is_renamed_and_gets_its_name_back(library, recordings):
    library.permissions.set(recordings, True)
    changes = library.naming.plan(library.ids("tag:siren"), creator="AB", source="Reel7")
    assert list(library.naming.apply(changes)) == [None]
    assert first_record(library).name.endswith("_AB_Reel7.wav")
    assert list(library.naming.apply(changes=library.naming.plan_undo(), undoing=True)) == [None]
    assert first_record(library).name == "a-siren.wav"


def test_a_file_is_copied_to_its_ucs_name(library, tmp_path):
    list(library.naming.apply(library.naming.plan(library.ids("tag:siren"), copy_to=tmp_path / "copies")))
    [copy] = (tmp_path / "copies").iterdir()
    assert copy.name.startswith("ALRMSirn_")


def test_a_backup_brings_removed_sounds_back(library, tmp_path):
    library.back_up(file=tmp_path / "backup.db")
    library.remove(ids=library.ids(""))
    assert library.ids("") == []
    Library.restore(backup=tmp_path / "backup.db", path=tmp_path / "archive.db")
    assert len(library.ids("")) == 2
