import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from shelves import DOG, fill, named, record_tone

from act_core import CaptionerError
from act_core.classes import audioset_classes
from act_core.formats.ucs import fx_name, suggest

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
    assert (dog.findtext("{*}description"), dog.findtext("{*}type")) == (NASTY, "Sound")
    assert "model pitch; not reviewed" in storm.findall("{*}description")[1].text


def test_every_format_has_the_persons_words(library):
    library.edits.edit(library.ids("dog"), caption="Rex")
    assert exported(library, "audacity", "rex") == "0.000000\t1.000000\tRex\n"
    assert "[rex]" in exported(library, "srt", "rex") and "[rex]" in exported(library, "vtt", "rex")  # noqa: PT018
    assert exported(library, "dcase").splitlines()[:2] == ["file_name,caption_predicted", "dog.wav,Rex"]
    first = json.loads(exported(library, "json").splitlines()[0])
    assert (first["caption"], first["caption_by"], first["ucs"]["cat_id"]) == ("Rex", None, "ANMLDog")


def test_a_sidecar_replaces_only_our_own(library, drive):
    fill(library, record_tone(drive / "dog.flac", DOG, format="FLAC"))
    (drive / "storm.srt").write_text("theirs")
    library.export(library.ids(), "srt", None)
    library.edits.edit(library.ids("dog"), caption="Rex")
    [error] = library.export(library.ids(), "srt", None)
    assert ("storm.srt" in error, (drive / "storm.srt").read_text()) == (True, "theirs")
    assert all("[rex]" in (drive / name).read_text() for name in ("dog.srt", "dog.flac.srt"))


def test_an_export_never_lands_on_a_recording_or_the_library(library, drive):
    for target in (drive / "dog.wav", library.path):
        with pytest.raises(CaptionerError, match="will not be overwritten"):
            library.export(library.ids(), "csv", target)


@pytest.mark.parametrize(
    ("tags", "cat_id"),
    [
        (["Animal", "Bark"], "ANMLDog"),
        (["mine", "Caw"], "BIRDCrow"),
        (["Rain", "doorwood"], "DOORWood"),
        (["x"], None),
    ],
)
def test_tags_suggest_a_category(tags, cat_id):
    assert getattr(suggest(tags), "cat_id", None) == cat_id


def test_nearly_every_class_has_a_category_and_a_name_is_short():
    assert sum(not suggest([sound.label]) for sound in audioset_classes()) < 30
    assert fx_name("A dog barks while cars pass_by on a wet road") == "Dog Barks Cars Pass Wet"


def test_renaming_needs_leave_collides_with_nothing_and_is_undone(library, drive):
    fill(library, record_tone(drive / "puppy.wav", DOG, 2))
    (drive / "anmldog_dog barks_j b_none.WAV").write_text("theirs")
    before = {path.name: path.read_bytes() for path in drive.glob("*.*")}
    plan = list(library.naming.plan(library.ids("dog"), creator="J_B"))
    assert [Path(change.new).name for change in plan] == [
        f"ANMLDog_Dog Barks 0{n}_J B_NONE.wav" for n in (2, 3)
    ]
    assert all("read-only" in error for error in library.naming.apply(plan))
    library.permissions.set(drive, True)
    assert list(library.naming.apply(plan)) == [None, None]
    assert all(Path(record.path).exists() for record in library.search())
    assert not list(library.naming.plan(library.ids("dog"), creator="J_B"))
    assert list(library.naming.apply(library.naming.plan_undo(), undoing=True)) == [None, None]
    assert {path.name: path.read_bytes() for path in drive.glob("*.*")} == before


def test_a_name_taken_since_the_preview_is_not_overwritten(library, tmp_path):
    [change] = library.naming.plan(library.ids("dog"), copy_to=tmp_path)
    Path(change.new).write_text("theirs")
    assert "exists already" in next(library.naming.apply([change]))
    assert Path(change.new).read_text() == "theirs"


def test_undoing_a_copy_never_deletes_the_last_one(library, drive, tmp_path):
    list(library.naming.apply(library.naming.plan(library.ids("animal"), copy_to=tmp_path / "out")))
    Path(named(library, "dog.wav").path).unlink()
    list(library.naming.apply(library.naming.plan_undo(), undoing=True))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["ANMLDog_Dog Barks_NONE_NONE.wav"]
