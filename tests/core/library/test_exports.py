import hashlib
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from fake_library import DOG, RAIN, PitchCaptioner, fill, named, record_tone

from act_core import CaptionerError, Segment
from act_core.timeline import Tag

NASTY = '</b> & "Rex" --> ]]>'
STATED_AS_FACT = ["srt", "vtt", "audacity", "pbcore", "dublin-core"]
GUESS = Segment(15, 25, "A gun fires", 0.27)


def exported(library, format_name, query="", **options):
    return "".join(library.exports.render(library.ids(query), format_name, **options))


def caption_again(library, name, **changes):
    """Store a result that differs from the model's in these fields."""
    sound = named(library, name).id
    library.records.store(sound, replace(library.timeline(sound), **changes), None)
    return sound


def test_archive_records_are_in_order_and_say_who_wrote_them(library):
    library.edits.edit(library.ids("dog"), caption=f"{NASTY}\x07")
    library.edits.edit(library.ids("cat"), reviewed=True)
    documents = ElementTree.fromstring(exported(library, "pbcore"))
    elements = [child.tag.partition("}pbcore")[2] for child in documents[0]]
    assert elements == ["Identifier", "Title", "Subject", "Description", "Instantiation"]
    descriptions = [document.find("{*}pbcoreDescription") for document in documents]
    assert descriptions[0].text == NASTY
    assert [description.get("annotation") for description in descriptions] == [
        "Written by a person",
        "Machine-made by ACT Captioner, model pitch; reviewed by a person",
        "Machine-made by ACT Captioner, model pitch; not reviewed by a person",
    ]
    dog, _, storm = ElementTree.fromstring(exported(library, "dublin-core"))
    assert dog.findtext("{*}description") == NASTY
    assert dog.findtext("{*}type") == "Sound"
    assert "model pitch; not reviewed" in storm.findall("{*}description")[1].text


def test_every_format_has_the_persons_words(library):
    library.edits.edit(library.ids("dog"), caption="Rex")
    assert exported(library, "audacity", "rex") == "0.000000\t1.000000\tRex\n"
    assert "[Rex]" in exported(library, "srt", "rex")
    assert "[Rex]" in exported(library, "vtt", "rex")
    assert exported(library, "dcase").splitlines()[:2] == ["file_name,caption_predicted", "dog.wav,Rex"]
    first = json.loads(exported(library, "json").splitlines()[0])
    assert first["caption"] == "Rex"
    assert first["caption_by"] is None
    assert first["ucs"]["cat_id"] == "ANMLDog"


def test_json_has_the_old_checksum_of_a_file_whose_audio_changed(library, drive):
    old_checksum = hashlib.sha256((drive / "dog.wav").read_bytes()).hexdigest()
    fill(library, record_tone(drive / "dog.wav", RAIN, 2))
    fields = json.loads(exported(library, "json", "name:dog"))
    assert [version["sha256"] for version in fields["former_versions"]] == [old_checksum]
    assert fields["audio_changed_at"] is not None


def test_a_sidecar_replaces_only_our_own(library, drive):
    fill(library, record_tone(drive / "dog.flac", DOG, format="FLAC"))
    (drive / "storm.srt").write_text("theirs")
    library.export(library.ids(), "srt", None)
    library.edits.edit(library.ids("dog"), caption="Rex")
    [error] = library.export(library.ids(), "srt", None)
    assert "storm.srt" in error
    assert (drive / "storm.srt").read_text() == "theirs"
    assert "[Rex]" in (drive / "dog.srt").read_text()
    assert "[Rex]" in (drive / "dog.flac.srt").read_text()


def test_an_export_never_lands_on_a_recording_or_the_library(library, drive):
    for target in (drive / "dog.wav", library.path):
        with pytest.raises(CaptionerError, match="will not be overwritten"):
            library.export(library.ids(), "csv", target)


def test_an_export_does_not_replace_that_of_another_recording(library, drive, tmp_path):
    fill(library, record_tone(drive / "dog.flac", RAIN, format="FLAC"))
    (folder := tmp_path / "out").mkdir()
    for recording in ("dog.wav", "dog.flac", "dog.flac"):
        assert library.export(library.ids_at(drive / recording), "srt", folder) == []
    assert sorted(file.name for file in folder.iterdir()) == ["dog.flac.srt", "dog.srt"]
    assert "dog barks" in (folder / "dog.srt").read_text()
    assert "rain falls" in (folder / "dog.flac.srt").read_text()


def test_a_sidecar_that_a_person_changed_is_kept(library, drive):
    library.export(library.ids("dog"), "srt", None)
    (drive / "dog.srt").write_text("retimed")
    [error] = library.export(library.ids("dog"), "srt", None)
    assert "was not replaced" in error
    assert (drive / "dog.srt").read_text() == "retimed"


def test_a_sidecar_from_a_version_1_library_is_replaced(library, drive):
    library.export(library.ids("dog"), "srt", None)
    with library.database.transaction():
        library.database.rows("UPDATE sidecars SET sound = NULL")
    [dog] = library.edits.edit(library.ids("dog"), caption="Rex")
    library.export([dog], "srt", None)
    assert "[Rex]" in (drive / "dog.srt").read_text()


def test_an_empty_path_is_refused(library, drive):
    with pytest.raises(CaptionerError, match="empty"):
        library.export(library.ids(), "csv", "")
    assert list(drive.rglob("*.csv")) == []


def test_a_path_that_ends_in_a_separator_is_a_folder(library, tmp_path):
    library.export(library.ids(), "pbcore", f"{tmp_path}/new/")
    assert len(list((tmp_path / "new").rglob("*.xml"))) == 3


def test_a_name_that_would_be_too_long_is_shortened(library, drive, tmp_path):
    fill(
        library, record_tone(drive / f"{'é' * 125}a.wav", DOG), record_tone(drive / f"{'é' * 125}b.wav", DOG)
    )
    (folder := tmp_path / "out").mkdir()
    assert library.export(library.ids(), "pbcore", folder) == []
    assert len(list(folder.rglob("*.xml"))) == 5


@pytest.mark.parametrize("format_name", STATED_AS_FACT)
def test_an_unsure_guess_is_stated_only_on_request_or_after_review(library, format_name):
    assert "meow" not in exported(library, format_name, "cat").lower()
    assert "cat meows" in exported(library, format_name, "cat", include_unsure=True)
    library.edits.edit(library.ids("cat"), reviewed=True)
    assert "cat meows" in exported(library, format_name, "cat")


@pytest.mark.parametrize("format_name", ["csv", "dcase", "json"])
def test_a_table_keeps_an_unsure_guess(library, format_name):
    assert "A cat meows" in exported(library, format_name, "cat")


def test_a_pbcore_record_with_no_sure_caption_still_has_the_description_that_its_schema_requires(library):
    [document] = ElementTree.fromstring(exported(library, "pbcore", "cat"))
    description = document.find("{*}pbcoreDescription")
    assert description.text is None
    assert "unsure" in description.get("annotation")


def test_a_weak_tag_of_a_sure_caption_is_no_subject(library):
    caption_again(library, "dog.wav", tags=(Tag("Bark", "", 0.9), Tag("Gunshot, gunfire", "", 0.27)))
    [document] = ElementTree.fromstring(exported(library, "pbcore", "dog"))
    assert [subject.text for subject in document.findall("{*}pbcoreSubject")] == ["Bark"]


@pytest.mark.parametrize("format_name", ["srt", "pbcore"])
def test_correcting_one_segment_does_not_vouch_for_the_others(library, format_name):
    unsure_rain = Segment(0, 15, "Rain falls", 0.3)
    storm = caption_again(library, "storm.wav", segments=(unsure_rain, GUESS))
    library.edits.edit([storm], segments=[replace(unsure_rain, caption="A tap runs"), GUESS], reviewed=True)
    text = exported(library, format_name, "storm")
    assert "tap runs" in text
    assert "gun fires" not in text


def test_a_corrected_caption_stands_for_segments_that_are_all_guesses(library):
    segments = (Segment(0, 5, "Silence", 1), Segment(5, 15, "Rain falls", 0.3), GUESS)
    storm = caption_again(library, "storm.wav", segments=segments)
    library.edits.edit([storm], caption="A tap runs")
    assert exported(library, "srt", "name:storm") == "1\n00:00:05,000 --> 00:00:11,000\n[A tap runs]\n\n"


def test_a_corrected_caption_is_a_subtitle_however_unsure_the_model_was(library):
    library.caption(PitchCaptioner(), library.ids("cat"), again=True, speech=True)
    library.edits.edit(library.ids("cat"), caption="A child whispers")
    text = exported(library, "srt", "child")
    assert "hello Meow" in text
    assert "[A child whispers]" in text


@pytest.mark.parametrize(
    ("format_name", "element", "location"),
    [
        ("pbcore", "instantiationLocation", "pets/Café_Take01.wav"),
        ("dublin-core", "identifier", "pets/Caf%C3%A9_Take01.wav"),
    ],
)
def test_an_archive_record_gives_only_the_path_below_the_added_folder(
    library, format_name, element, location
):
    records = ElementTree.fromstring(exported(library, format_name, "cat"))
    assert records.findtext(f".//{{*}}{element}") == location


@pytest.mark.parametrize("format_name", ["pbcore", "dublin-core"])
def test_an_archive_record_of_a_file_that_was_added_alone_names_no_folder(library, tmp_path, format_name):
    fill(library, record_tone(tmp_path / "donor/alone.wav", DOG))
    assert "donor" not in exported(library, format_name, "alone")


@pytest.mark.parametrize("format_name", ["pbcore", "srt"])
def test_an_export_that_would_be_invalid_or_empty_leaves_the_old_file(library, tmp_path, format_name):
    (folder := tmp_path / "out").mkdir()
    (folder / "old.txt").write_text("old")
    with pytest.raises(CaptionerError, match="no captioned sounds"):
        library.export([], format_name, folder / "old.txt")
    assert [file.read_text() for file in folder.iterdir()] == ["old"]
