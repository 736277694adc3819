import pytest
from fake_library import DOG, fill, named, record_tone
from tagged_files import add_chunks, bext_chunk

from act_core.library.file_info import FileInfo


@pytest.mark.parametrize(
    ("form", "bits"),
    [
        ({"subtype": "PCM_24"}, 24),
        ({"format": "FLAC"}, 16),
        ({"subtype": "FLOAT"}, 32),
        ({"format": "OGG"}, None),
    ],
)
def test_the_format_is_read_before_captioning(library, tmp_path, form, bits):
    library.add(record_tone(tmp_path / "a.wav", DOG, 2, **form))
    assert named(library, "a.wav").file_info == FileInfo(rate_hz=8_000, bits=bits, channels=1)


def test_a_damaged_file_has_no_format(library, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"RIFF\0\0\0\0WAVEjunk")
    library.add(tmp_path / "a.wav")
    assert named(library, "a.wav").file_info == FileInfo()


def test_a_description_that_another_program_adds_is_read_at_the_next_scan(library, drive):
    add_chunks(drive / "dog.wav", bext_chunk(b"Rex at the gate"))
    library.add()
    assert named(library, "dog.wav").file_info.description == "Rex at the gate"


def test_the_apps_own_text_is_not_the_files(library, tmp_path):
    fill(library, add_chunks(record_tone(tmp_path / "a.wav", DOG, 2), bext_chunk(b"Rex")))
    library.permissions.set(tmp_path, True)
    library.embedding.apply(library.embedding.plan(library.ids_at(tmp_path / "a.wav"), replace=True))
    assert named(library, "a.wav").file_info.texts == ()


@pytest.mark.parametrize(
    ("descending", "expected"), [(False, ["b.wav", "a.wav"]), (True, ["a.wav", "b.wav"])]
)
def test_sounds_without_a_value_are_sorted_last(library, tmp_path, descending, expected):
    library.add(add_chunks(record_tone(tmp_path / "a.wav", DOG, 2), bext_chunk(b"Zebra")))
    library.add(add_chunks(record_tone(tmp_path / "b.wav", DOG, 3), bext_chunk(b"ant")))
    ids = library.finder.ids(order="description", descending=descending)
    assert [record.name for record in library.records.each(ids[:2])] == expected
