import json
from xml.etree import ElementTree

import pytest
from shelves import DOG, fill, record_tone

from act_core import CaptionerError

NASTY = '</b> & "Rex" --> ]]>'


def exported(library, format_name, query=""):
    return "".join(library.exports.render(library.ids(query), format_name))


def test_archive_records_are_in_order_and_say_who_wrote_them(library):
    library.edits.edit(library.ids("dog"), caption=f"{NASTY}\x07")
    library.edits.edit(library.ids("cat"), reviewed=True)
    documents = ElementTree.fromstring(exported(library, "pbcore"))
    assert [child.tag.partition("}pbcore")[2] for child in documents[0]] == [
        *("Identifier", "Title", "Subject", "Description", "Instantiation")
    ]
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
    assert "[rex]" in exported(library, "srt", "rex")
    assert "[rex]" in exported(library, "vtt", "rex")
    assert exported(library, "dcase").splitlines()[:2] == ["file_name,caption_predicted", "dog.wav,Rex"]
    first = json.loads(exported(library, "json").splitlines()[0])
    assert first["caption"] == "Rex"
    assert first["caption_by"] is None
    assert first["ucs"]["cat_id"] == "ANMLDog"


def test_a_sidecar_replaces_only_our_own(library, drive):
    fill(library, record_tone(drive / "dog.flac", DOG, format="FLAC"))
    (drive / "storm.srt").write_text("theirs")
    library.export(library.ids(), "srt", None)
    library.edits.edit(library.ids("dog"), caption="Rex")
    [error] = library.export(library.ids(), "srt", None)
    assert "storm.srt" in error
    assert (drive / "storm.srt").read_text() == "theirs"
    assert all("[rex]" in (drive / name).read_text() for name in ("dog.srt", "dog.flac.srt"))


def test_an_export_never_lands_on_a_recording_or_the_library(library, drive):
    for target in (drive / "dog.wav", library.path):
        with pytest.raises(CaptionerError, match="will not be overwritten"):
            library.export(library.ids(), "csv", target)
