import csv

import pytest
from fake_library import DOG, fill, named, record_tone

from act_core import CaptionerError, Segment
from act_core.library.edits import split_tags, with_segment
from act_training.data.examples import find_examples
from act_training.schema import DataSource


def changes(library, table):
    return [(change.field, change.skipped or change.new) for change in library.corrections.plan(table)]


def test_an_edit_of_many_is_undone_and_redone_whole(library):
    library.edits.edit(library.ids(), add_tags=["Reel 7"], remove_tags=["bark"])
    library.edits.edit(library.ids("cat"), caption="Tom")
    assert named(library, "dog.wav").tags == ("Reel 7",)
    assert len(library.edits.undo()) == 1
    assert len(library.edits.undo()) == 3
    assert library.ids("reel") == []
    assert len(library.edits.redo()) == 3
    assert len(library.ids("reel")) == 3
    assert library.ids("tom") == []
    library.edits.edit(library.ids("rain"), caption="Drizzle")
    assert library.edits.redo() == []


def test_a_chosen_alternative_is_still_the_models_text(library):
    library.edits.edit(library.ids("cat"), caption="A cat meows twice")
    [cat] = library.search("cat")
    assert cat.caption_by == "pitch"
    assert cat.reviewed
    assert not cat.uncertain
    assert library.ids("edited:yes") == []


def test_segments_are_retimed_with_their_neighbours_and_never_overlap(library):
    storm = named(library, "storm.wav").id
    rain, siren = library.timeline(storm).segments
    moved = with_segment([rain, siren], siren, Segment(17, 25, "Sirens", 1))
    library.edits.edit([storm], segments=with_segment(moved, None, Segment(3, 4, "Thunder", 1)))
    assert [(one.start, one.end) for one in library.timeline(storm).segments] == [
        (0, 3),
        (3, 4),
        (4, 17),
        (17, 25),
    ]
    assert library.finder.search("thunder").moment(library.records[storm]) == 3
    with pytest.raises(CaptionerError, match="overlaps"):
        library.edits.edit([storm], segments=[rain, Segment(14, 20, "x", 1)])


@pytest.mark.parametrize(
    ("text", "tags"),
    [("dog, cat,", ["dog", "cat"]), ("Chirp, tweet", ["Chirp, tweet"]), ("a, b; c; C", ["a, b", "c"])],
)
def test_tags_are_split_as_people_type_them(text, tags):
    assert split_tags(text) == tags


def test_an_export_comes_back_with_only_what_a_person_changed_in_it(library, tmp_path):
    library.edits.edit(library.ids("rain"), caption="=1+1", tags=["-6 dB"])
    table = tmp_path / "out.csv"
    library.export(library.ids(), "csv", table)
    assert changes(library, table) == []
    library.edits.edit(library.ids("cat"), caption="Written since the export")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    rows[0] |= {"caption": "Rex barks", "tags": ""}
    rows[1] |= {"tags": "Tom; indoors"}
    with table.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0])[::-1], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    assert changes(library, table) == [("caption", "Rex barks"), ("tags", ""), ("tags", "Tom; indoors")]
    assert not library.ids("rex"), "a preview changes nothing"
    library.corrections.apply(library.corrections.plan(table))
    assert [record.caption for record in library.search()] == [
        "Rex barks",
        "Written since the export",
        "=1+1",
    ]
    assert len(library.edits.undo()) == 2


def test_a_row_that_is_ambiguous_is_named_and_the_rest_go_on(library, drive, tmp_path):
    fill(library, record_tone(drive / "pets/dog.wav", DOG, 2))
    rows = [
        "File Name,Caption",
        "dog.wav,Which",
        "D:\\pets\\DOG.wav,This",
        "storm,Wet",
        "gone.wav,x",
        "storm.wav,Dry",
    ]
    table = tmp_path / "mine.csv"
    table.write_text("\n".join(rows))
    assert changes(library, table) == [
        ("row", "line 2: 2 sounds have this name; give more of its path"),
        ("caption", "This"),
        ("caption", "line 6 corrects it again, differently"),
        ("row", "line 5: it is not in the library"),
    ]


def test_corrections_become_examples(library, drive, tmp_path):
    library.edits.edit(library.ids("dog"), caption="A vixen screams")
    library.edits.edit(library.ids("cat"), reviewed=True)
    library.corrections.save_examples(library.ids(), tmp_path / "examples.csv")
    [example] = find_examples(DataSource(path=tmp_path / "examples.csv")).examples
    assert example.path == drive / "dog.wav"
    assert example.captions == ("A vixen screams",)


def test_tags_given_as_one_string_are_split_at_semicolons(library):
    [sound] = library.edits.edit(library.ids("dog"), tags="yard; night", add_tags="wind")
    assert library.records[sound].tags == ("yard", "night", "wind")


@pytest.mark.parametrize(
    ("ending", "caption"), [("far off", "A dog barks far off"), (", close", "A dog barks, close")]
)
def test_text_is_appended_to_a_caption(library, ending, caption):
    [sound] = library.edits.edit(library.ids("dog"), append=ending)
    assert library.records[sound].caption == caption


def test_find_and_replace_changes_only_the_sounds_that_have_the_text(library):
    assert library.edits.edit(library.ids(), find_replace=("BARK", "growl")) == library.ids("name:dog")


def test_find_and_replace_takes_both_texts_literally_in_captions_and_tags(library):
    [sound] = library.edits.edit(library.ids("dog"), caption="Rex (2.)", tags=["2.", "20"])
    library.edits.edit([sound], find_replace=("2.", r"\1"))
    assert library.records[sound].caption == r"Rex (\1)"
    assert library.records[sound].tags == (r"\1", "20")
