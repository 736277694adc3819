from pathlib import Path

import pytest
from fake_library import DOG, RAIN, fill, record_tone

from act_core import Library


@pytest.fixture
def tapes(tmp_path):
    """Two recordings of the same name, with the ids 1 and 2, and one more."""
    record_tone(tmp_path / "tapes/reel1/side-a.wav", DOG)
    record_tone(tmp_path / "tapes/reel2/side-a.wav", RAIN)
    record_tone(tmp_path / "tapes/reel2/side-b.wav", RAIN, 2)
    return tmp_path / "tapes"


@pytest.fixture
def corrected(tapes, tmp_path):
    """Gives the recording that a table of one row corrects, or else why it corrects none."""

    def plan(**cells):
        table = tmp_path / "tables/mine.csv"
        table.parent.mkdir(exist_ok=True)
        table.write_text(f"{','.join(cells)},caption\n{','.join(map(str, cells.values()))},An air raid\n")
        change, *_ = library.corrections.plan(table)  # other columns are catalogue fields
        return change.skipped or Path(change.path).relative_to(tapes).as_posix()

    with Library() as library:
        fill(library, tapes)
        yield plan


def test_a_whole_path_outranks_an_id(corrected, tapes):
    path = tapes / "reel2/side-a.wav"
    assert corrected(id=1, path=path) == "reel2/side-a.wav"
    assert corrected(id=1, path=path, revision="r000000-000000-000000") == "reel2/side-a.wav"


def test_only_the_apps_own_ids_choose_between_equal_names(corrected):
    assert "2 sounds have this name" in corrected(id=2, path="side-a.wav")
    assert corrected(id=2, path="side-a.wav", revision="r000000-000000-000000") == "reel2/side-a.wav"


@pytest.mark.parametrize(
    "path",
    [
        "side-b.wav",
        "SIDE-B",
        "reel2/side-b.wav",
        ".\\reel2\\side-b.wav",
        "../tapes/reel2/side-b.wav",
        "E:\\reel2\\side-b.wav",
        "/Volumes/Archive/tapes/reel2/side-b.wav",
        '"""E:\\reel2\\side-b.wav"""',
        "file:///Volumes/My%20Archive/tapes/reel2/side%2Db.wav",
        "file:///E:/reel2/side-b.wav",
    ],
)
def test_a_path_may_be_partial_or_from_another_computer(corrected, path):
    assert corrected(path=path) == "reel2/side-b.wav"


@pytest.mark.parametrize(
    "path",
    [
        "reel3/side-b.wav",
        "1990/reel2/side-b.wav",
        "E:\\side-b.wav",
        "/Volumes/Archive/discs/reel2/side-b.wav",
        "{tapes}/reel3/side-b.wav",
        "{tapes}/old/tapes/reel2/side-b.wav",
    ],
)
def test_the_same_name_in_another_folder_is_another_recording(corrected, tapes, path):
    assert "not in the library" in corrected(path=path.format(tapes=tapes))


@pytest.mark.parametrize(
    "cells",
    [
        {"Filename": "side-a.wav", "FilePath": "reel2/side-a.wav"},
        {"Filename": "side-a.wav", "Folder": "reel2"},
        {"Filename": "side-a.wav", "Path": "tapes/reel2/"},
        {"Name": "Siren test", "Path": "reel2/side-a.wav"},
    ],
)
def test_a_folder_in_another_column_counts(corrected, cells):
    assert corrected(**cells) == "reel2/side-a.wav"


@pytest.mark.parametrize("path", ["side-b.wav", "./side-b.wav"])
def test_a_recording_beside_the_table_is_not_taken_for_its_namesake(corrected, tmp_path, path):
    record_tone(tmp_path / "tables/side-b.wav", DOG, 3)
    assert "not in the library" in corrected(path=path)


def test_a_path_from_the_tables_own_folder_chooses_between_equal_names(tapes):
    table = tapes / "reel2/notes.csv"
    table.write_text("path,caption\n./side-a.wav,An air raid\n")
    with Library() as library:
        fill(library, tapes)
        [change] = library.corrections.plan(table)
    assert change.path == str(tapes / "reel2/side-a.wav")


def test_names_that_differ_only_in_spacing_are_not_confused(tmp_path):
    record_tone(tmp_path / "tapes/side a.wav", DOG)
    wide = record_tone(tmp_path / "tapes/side  a.wav", RAIN)
    table = tmp_path / "all.csv"
    with Library() as library:
        fill(library, wide.parent)
        library.export(library.ids_at(wide), "csv", table)
        table.write_bytes(table.read_bytes().replace(b"Rain", b"Hail", 1))
        [change] = library.corrections.plan(table)
    assert change.path == str(wide)


def test_an_unchanged_export_does_not_split_a_tag_at_its_comma(tapes, tmp_path):
    with Library() as library:
        fill(library, tapes)
        library.edits.edit([1], tags=["loud, close"])
        library.export([1], "csv", tmp_path / "all.csv")
        assert library.corrections.plan(tmp_path / "all.csv") == []
