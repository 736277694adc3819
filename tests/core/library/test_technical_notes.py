import csv
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import soxr
from fake_library import named
from recordings import RATE_HZ, write

from act_core.timeline import TechnicalNote

NOTES = (
    TechnicalNote(2.5, 2.55, "dropout", "Dropout of 50 ms"),
    TechnicalNote(10, 22, "hum", "Mains hum at 50 Hz"),
)


@pytest.fixture
def storm(library):
    sound = named(library, "storm.wav").id
    library.records.store(sound, replace(library.timeline(sound), technical_notes=NOTES), None)
    return sound


def exported(library, format_name):
    return "".join(library.exports.render(library.ids(""), format_name))


def test_notes_are_stored(library, storm):
    assert library.timeline(storm).technical_notes == NOTES


def test_a_sound_with_notes_is_marked_to_be_checked(library, storm):
    assert library.records[storm].warned


def test_a_search_finds_the_sound_and_the_moment(library, storm):
    assert library.ids("technical:hum") == [storm]
    assert library.finder.search("technical:hum").moment(library.records[storm]) == 10


def test_the_table_has_a_row_for_each_note(library, storm):
    rows = [row[1:] for row in csv.reader(exported(library, "technical-notes").splitlines())]
    assert rows == [
        ["start", "end", "kind", "note"],
        ["00:00:02.500", "00:00:02.550", "dropout", "Dropout of 50 ms"],
        ["00:00:10.000", "00:00:22.000", "hum", "Mains hum at 50 Hz"],
    ]


def test_pbcore_annotates_the_instantiation(library, storm):
    document = ElementTree.fromstring(exported(library, "pbcore"))
    annotations = document.findall(
        ".//{*}instantiationAnnotation[@annotationType='Technical note, machine-made']"
    )
    assert [one.text for one in annotations] == ["0:02.5 Dropout of 50 ms", "0:10-0:22 Mains hum at 50 Hz"]


def test_dublin_core_describes_them(library, storm):
    assert "Technical note, machine-made: 0:10-0:22 Mains hum" in exported(library, "dublin-core")


def test_the_caption_command_keeps_them_out_of_its_output(cli, tmp_path, siren):
    telephoned = soxr.resample(soxr.resample(siren, RATE_HZ, 8_000), 8_000, RATE_HZ)
    _, output, errors = cli("caption", write(tmp_path / "telephone.wav", telephoned))
    assert "Low bandwidth" in errors
    assert len(output.splitlines()) == 1
