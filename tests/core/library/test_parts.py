import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from fake_library import named

from act_core import CaptionerError, Segment
from act_core.library.edits import with_segment, without_part
from act_core.timeline import Provenance, Speech, Stage

TALK, MUSIC, STREET = PARTS = (
    Segment(0, 10, "People talk", 0.9),
    Segment(10, 15, "Piano music plays", 0.8),
    Segment(15, 20, "A waterfall rushes", 0.3),
)
SPEECH = (
    Speech(1, 4, "We fished for herring off Lowestoft.", "en", "Speaker 1"),
    Speech(5, 9, "Was the herring good?", "en", "Speaker 2"),
)
HYMN = replace(MUSIC, caption="Ann's <hymn> & chorus", confidence=1.0)


def store(library, sound, parts):
    timeline = library.records.stages.timeline(sound)
    provenance = {**timeline.provenance, Stage.SPEECH: Provenance("whisper", "", {})}
    library.records.store(sound, replace(timeline, parts=parts, speech=SPEECH, provenance=provenance), None)


@pytest.fixture
def tape(library):
    sound = named(library, "storm.wav").id
    store(library, sound, PARTS)
    return sound


@pytest.fixture
def edited(library, tape):
    library.edits.edit([tape], parts=[TALK, HYMN, STREET])
    return tape


def exported(library, sound, format_name):
    return "".join(library.exports.render([sound], format_name))


def texts(library, sound, format_name, path):
    return [one.text for one in ElementTree.fromstring(exported(library, sound, format_name)).iterfind(path)]


def test_an_edit_survives_captioning_again(library, edited):
    store(library, edited, (Segment(0, 20, "Rain falls", 0.9),))
    assert library.timeline(edited).parts == (TALK, HYMN, STREET)


def test_an_edit_is_undone(library, edited):
    library.edits.undo()
    assert library.timeline(edited).parts == PARTS


def test_only_the_edited_part_is_a_persons(library, edited):
    authors = json.loads(exported(library, edited, "json"))["parts_by"]
    assert [author["model"] for author in authors] == ["pitch", None, "pitch"]


def test_a_moved_part_is_still_the_models(library, tape):
    library.edits.edit([tape], parts=with_segment(PARTS, MUSIC, replace(MUSIC, start=8)))
    authors = json.loads(exported(library, tape, "json"))["parts_by"]
    assert authors == [{"model": "pitch", "reviewed": False}] * 3


def test_the_description_follows_an_edit(library, edited):
    assert f"0:10 {HYMN.caption}; " in library.timeline(edited).description.text


def test_a_persons_caption_stands_for_a_lone_part(library, tape):
    store(library, tape, (TALK,))
    library.edits.edit([tape], caption="Ann Lee remembers")
    assert library.timeline(tape).parts[0].caption == "Ann Lee remembers"


def test_a_search_finds_a_part_and_its_start(library, edited):
    assert library.finder.search("hymn").moment(library.records[edited]) == 10


def test_a_replaced_title_is_no_longer_found(library, edited):
    assert library.ids('caption:"piano"') == []


def test_overlapping_parts_are_refused(library, tape):
    with pytest.raises(CaptionerError, match="the part from 5 to 15 s overlaps"):
        library.edits.edit([tape], parts=[TALK, replace(MUSIC, start=5)])


@pytest.mark.parametrize(("old", "times"), [(TALK, [(0, 15), (15, 20)]), (STREET, [(0, 10), (10, 20)])])
def test_a_deleted_parts_time_goes_to_its_neighbour(old, times):
    assert [(part.start, part.end) for part in without_part(PARTS, old)] == times


def test_pbcore_has_each_part_and_no_unsure_guess(library, edited):
    titles = texts(library, edited, "pbcore", ".//{*}pbcorePart/{*}pbcoreTitle")
    assert titles == [TALK.caption, HYMN.caption, "Unidentified sound"]


def test_pbcore_has_the_names_in_the_transcript(library, tape):
    assert texts(library, tape, "pbcore", "*/{*}pbcoreSubject[@subjectType='Name']") == ["Lowestoft"]


@pytest.mark.parametrize("format_name", ["pbcore", "dublin-core", "ohms", "text"])
def test_an_export_has_the_description_without_its_guesses(library, tape, format_name):
    text = "0:15 Unidentified sound. 2 voices, in English. Topics: herring. Names: Lowestoft."
    assert text in exported(library, tape, format_name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("time", ["0", "10", "15"]),
        ("title", ["People talk, 2 voices", HYMN.caption, "Unidentified sound"]),
        ("keywords", ["herring;Lowestoft", None, None]),
    ],
)
def test_ohms_has_a_point_for_each_part(library, edited, name, values):
    assert texts(library, edited, "ohms", f".//{{*}}point/{{*}}{name}") == values


def test_a_transcript_has_a_heading_for_each_part(library, tape):
    assert "== [00:00:00] People talk ==\n\n[00:00:01] Speaker 1: We" in exported(library, tape, "text")


def test_an_unsure_part_with_a_transcript_is_speech(library, tape):
    store(library, tape, (replace(TALK, caption="A baby cries", confidence=0.5), MUSIC))
    assert "0:00 Speech; 0:10 Piano music plays." in exported(library, tape, "text")


@pytest.mark.parametrize(
    ("format_name", "path"),
    [("ohms", ".//{*}point/{*}title"), ("pbcore", ".//{*}pbcorePart/{*}pbcoreDescription")],
)
def test_nothing_is_added_to_a_persons_title(library, tape, format_name, path):
    library.edits.edit([tape], parts=[replace(TALK, caption="Childhood"), MUSIC])
    assert texts(library, tape, format_name, path)[0] == "Childhood"
