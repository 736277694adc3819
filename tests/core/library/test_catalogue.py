import csv
import hashlib
import json
from dataclasses import replace
from datetime import date, datetime
from xml.etree import ElementTree

import openpyxl
import pytest
import soundfile
from fake_library import DOG, RAIN, PitchCaptioner, fill, named, record_tone

from act_core import CaptionerError, Library, Segment
from act_core.formats.languages import ISO_639_2
from act_core.library.table_mapping import with_choices
from act_core.library.transcript_edits import TranscriptEdits
from act_core.options import LANGUAGES
from act_core.timeline import Speech

CATALOGUE = """\
Harbour Voices, accession 12
Ref,Master,Title,Date,Interviewee,Access,Description,Donor
OH-12,dog.wav,Net mending,1974,Ann Lee,Closed until 2040,"Talk of nets, boats, tides",Müller
"""
FIELDS = {
    "identifier": "OH-12",
    "title": "Net mending",
    "date": "1974",
    "people": "Ann Lee (interviewee)",
    "rights": "Closed until 2040",
    "Description": "Talk of nets, boats, tides",
    "Donor": "Müller",
}
PERSON = {"model": None, "reviewed": False}
MODEL = {"model": "pitch", "reviewed": False}


@pytest.fixture
def table(tmp_path):
    (tmp_path / "catalogue.csv").write_text(CATALOGUE, encoding="utf-8")
    return tmp_path / "catalogue.csv"


def imported(library, table, **choices):
    sheet = library.corrections.read(table)
    library.corrections.apply(library.corrections.plan(sheet, with_choices(sheet, choices)))
    return named(library, "dog.wav")


def exported(library, format_name, query):
    return "".join(library.exports.render(library.ids(query), format_name))


def test_an_import_keeps_every_column_and_the_users_caption_until_it_is_undone(library, table):
    library.edits.edit(library.ids("dog"), caption="Rex")
    dog = imported(library, table)
    assert dog.fields == FIELDS
    assert dog.caption == "Rex"
    library.edits.undo()
    assert named(library, "dog.wav").fields == {}


def test_columns_can_be_mapped_otherwise(library, table):
    dog = imported(library, table, description="caption", Donor="skip", Date="Year")
    assert dog.caption == FIELDS["Description"]
    assert dog.fields.keys() == {"identifier", "title", "Year", "people", "rights"}


def test_repeated_and_unnamed_columns_are_kept_and_an_identifier_finds_its_sounds(library, table):
    library.edits.edit(library.ids(), fields={"identifier": "T1"})
    table.write_text("Identifier;Subject;Subject;\nt1;nets;boats;stray\n")
    assert imported(library, table).fields == {
        "identifier": "t1",
        "Subject": "nets",
        "Subject (2)": "boats",
        "Column 4": "stray",
    }
    assert len(library.ids("field:subject=nets")) == 3


def test_a_paper_folder_and_a_persons_name_are_no_part_of_the_path(library, table):
    table.write_text("Path,Name,Box,Folder\ndog.wav,Ann Lee,7,2\n")
    assert imported(library, table).fields == {"Name": "Ann Lee", "Box": "7", "Folder": "2"}


def test_a_workbook_is_read_as_it_is_shown(library, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Tapes")
    sheet.append(["File name", "ID", "Date", "Dubbed", "Reels"])
    sheet.append(["dog.wav", 42, date(1974, 5, 2), datetime(1999, 3, 1), 2.0])
    sheet["B2"].number_format = "0000"
    sheet["D2"].number_format = "mmm yyyy"
    book.save(file := tmp_path / "tapes.xlsx")
    expected = {"identifier": "0042", "date": "1974-05-02", "Dubbed": "1999-03", "Reels": "2"}
    assert imported(library, file).fields == expected
    assert library.corrections.read(file).unread == ["Sheet"]
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(CaptionerError, match=r"tapes\.xlsx: .* damaged"):
        library.corrections.plan(file)


def test_only_the_changed_fields_of_an_export_come_back(library, tmp_path):
    ids = library.edits.edit(library.ids("dog"), fields={"title": "Old", "place": "Hull", "State": "=mouldy"})
    library.export(ids, "csv", file := tmp_path / "all.csv")
    library.edits.edit(ids, fields={"title": "New"})
    file.write_bytes(file.read_bytes().replace(b"Hull", b"Whitby"))
    assert imported(library, file).fields == {"title": "New", "place": "Whitby", "State": "=mouldy"}


def test_fields_are_searched_and_sorted_and_outlast_a_revert(library):
    dog, cat, storm = library.ids()
    library.edits.edit([storm], fields={"Rights": "Closed until 2040", "Donor": "Müller", "date": "1974"})
    library.edits.edit([dog], fields={"donor": "Zeta"})
    library.edits.revert([storm])
    for query in ("rights:closed", 'field:"donor=MÜLLER"', "date:197", "muller"):
        assert library.ids(query) == [storm]
    assert library.ids("2040", order="relevance") == [storm]
    assert library.ids("rights:none") == [dog, cat]
    assert library.ids(order="field:Donor") == [storm, dog, cat]


def test_a_files_metadata_fills_the_fields_until_a_person_changes_them(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", 8_000, 1) as file:
        file.title, file.artist, file.date, file.copyright = "Reel 1", "Ann Lee", "1974", "CC0"
        file.write([0.0] * 800)
    with Library() as library:
        ids = library.add(tmp_path / "a.wav").ids
        library.edits.edit(ids, fields={"title": "Nets", "rights": ""})
        assert named(library, "a.wav").fields == {"title": "Nets", "people": "Ann Lee", "date": "1974"}
        assert "Nets" in exported(library, "pbcore", "")


def test_what_the_app_wrote_into_a_file_fills_no_field(library, drive):
    library.permissions.set(drive, True)
    library.embedding.apply(library.embedding.plan(ids := library.ids("dog")))
    library.records.update(*ids, file_info=None)
    library.add()
    assert named(library, "dog.wav").fields == {}


def test_archive_records_carry_the_catalogue(library, table, drive):
    ids = [imported(library, table).id]
    library.edits.edit(ids, fields={"place": "Hull"})
    library.caption(PitchCaptioner(), ids, again=True, speech=True, language="de")
    sha256 = hashlib.sha256((drive / "dog.wav").read_bytes()).hexdigest()
    [document] = ElementTree.fromstring(exported(library, "pbcore", "dog"))
    expected = {
        "pbcoreAssetDate": "1974",
        "pbcoreIdentifier": "OH-12",
        "pbcoreTitle": "Net mending",
        "coverage": "Hull",
        "contributor": "Ann Lee",
        "contributorRole": "interviewee",
        "rightsSummary": "Closed until 2040",
        "instantiationLanguage": "ger",
        "essenceTrackSamplingRate": "8",
        "essenceTrackBitDepth": "16",
        "instantiationAnnotation": sha256,
        "pbcoreAnnotation[@annotationType='Donor']": "Müller",
    }
    assert {name: document.findtext(f".//{{*}}{name}") for name in expected} == expected
    [record] = ElementTree.fromstring(exported(library, "dublin-core", "dog"))
    assert {(child.tag.partition("}")[2], child.text) for child in record} >= {
        ("identifier", "OH-12"),
        ("identifier", f"sha256:{sha256}"),
        ("rights", "Closed until 2040"),
        ("language", "ger"),
        ("format", "00:00:01.000; 8 kHz; 16-bit; 1 channel; 16044 bytes"),
    }


@pytest.mark.parametrize(
    ("format_name", "description", "subject"),
    [
        ("pbcore", "pbcoreDescription", "pbcoreSubject"),
        ("dublin-core", "description", "subject"),
        ("ohms", "description", "subject"),
    ],
)
def test_the_catalogues_description_and_subjects_come_first(
    library, table, format_name, description, subject
):
    library.edits.edit([imported(library, table).id], fields={"Keywords": "Nets, drift; Tides"})
    root = ElementTree.fromstring(exported(library, format_name, "dog"))
    assert root.findtext(f".//{{*}}{description}") == FIELDS["Description"]
    assert [one.text for one in root.findall(f".//{{*}}{subject}")][:2] == ["Nets, drift", "Tides"]


def test_dublin_core_does_not_call_the_catalogues_description_machine_made(library, table):
    imported(library, table)
    assert "Caption “A dog barks”: Machine-made" in exported(library, "dublin-core", "dog")


def test_every_language_has_a_three_letter_code():
    assert set(ISO_639_2) == set(LANGUAGES)


@pytest.mark.parametrize("is_from_the_release", [False, True])
def test_each_segment_keeps_its_author_when_another_model_captions_it(library, is_from_the_release):
    [storm] = library.ids("storm")
    rain, siren = library.timeline(storm).segments
    library.edits.edit([storm], segments=[replace(rain, caption="A tap runs"), siren])
    if is_from_the_release:
        library.records.set_edits(storm, replace(library.records[storm].edits, segments_by=None).to_json())
    library.caption(PitchCaptioner("other"), [storm], again=True)
    assert json.loads(exported(library, "json", "storm"))["segments_by"] == [PERSON, MODEL]


def test_a_confirmed_segment_is_still_the_models(library):
    [storm] = library.ids("storm")
    rain, siren = library.timeline(storm).segments
    segments = [replace(rain, confidence=1), replace(siren, end=20), Segment(20, 25, "A bell rings", 1)]
    library.edits.edit([storm], segments=segments, offered="A bell rings")
    reviewed = MODEL | {"reviewed": True}
    assert json.loads(exported(library, "json", "storm"))["segments_by"] == [reviewed, MODEL, reviewed]


def test_each_spoken_line_has_its_author(library):
    ids = library.ids("dog")
    library.caption(PitchCaptioner(), ids, again=True, speech=True)
    transcript = TranscriptEdits(written=(Speech(0.6, 0.9, "Sit", "en"),))
    library.edits.apply(ids, lambda record: replace(record.edits, transcript=transcript))
    assert [by["model"] for by in json.loads(exported(library, "json", "dog"))["speech_by"]] == [
        "Whisper",
        None,
    ]


def test_a_review_records_who_and_when(library):
    library.edits.reviewer = "Ann"
    ids = library.edits.edit(library.ids("dog"), reviewed=True)
    library.edits.reviewer = "Bo"
    library.edits.edit(ids, favourite=True)
    [row] = csv.DictReader(exported(library, "csv", "dog").splitlines())
    assert row["reviewed_by"] == "Ann"
    assert datetime.fromisoformat(row["reviewed_at"]).tzinfo
    library.edits.edit(ids, reviewed=False)
    assert named(library, "dog.wav").edits.reviewed_by is None


@pytest.mark.parametrize("added", [["."], ["tape1", "tape2"], ["tape1/side-A.wav", "tape2/side-A.wav"]])
def test_an_export_to_a_folder_keeps_the_tree(tmp_path, added):
    record_tone(tmp_path / "in/tape1/side-A.wav", DOG)
    record_tone(tmp_path / "in/tape2/side-A.wav", RAIN)
    with Library() as library:
        fill(library, *(tmp_path / "in" / path for path in added))
        for sound in library.ids():
            library.export([sound], "srt", f"{tmp_path}/out/")
    assert "dog barks" in (tmp_path / "out/tape1/side-A.srt").read_text()
    assert "rain falls" in (tmp_path / "out/tape2/side-A.srt").read_text()
