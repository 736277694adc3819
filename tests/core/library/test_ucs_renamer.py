from pathlib import Path

import pytest
from shelves import DOG, fill, named, record_tone

from act_core.ontology import audioset
from act_core.formats.ucs import fx_name, suggest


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
    assert sum(not suggest([sound.label]) for sound in audioset()) < 30
    assert fx_name("A dog barks while cars pass_by on a wet road") == "Dog Barks Cars Pass Wet"


def test_renaming_needs_permission_collides_with_nothing_and_is_undone(library, drive):
    fill(library, record_tone(drive / "puppy.wav", DOG, 2))
    (drive / "anmldog_dog barks_j b_none.WAV").write_text("theirs")
    before = {path.name: path.read_bytes() for path in drive.glob("*.*")}
    plan = list(library.naming.plan(library.ids("dog"), creator="J_B"))
    assert [Path(change.new).name for change in plan] == [
        f"ANMLDog_Dog Barks 0{n}_J B_NONE.wav" for n in (2, 3)
    ]
    assert all("read-only" in error for error in library.naming.apply(plan))
    library.permissions.set(drive, True)
    assert library.naming.apply(plan) == [None, None]
    assert all(Path(record.path).exists() for record in library.search())
    assert not list(library.naming.plan(library.ids("dog"), creator="J_B"))
    assert library.naming.apply(library.naming.plan_undo(), undoing=True) == [None, None]
    assert {path.name: path.read_bytes() for path in drive.glob("*.*")} == before


def test_a_name_taken_since_the_preview_is_not_overwritten(library, tmp_path):
    [change] = library.naming.plan(library.ids("dog"), copy_to=tmp_path)
    Path(change.new).write_text("theirs")
    assert "exists already" in library.naming.apply([change])[0]
    assert Path(change.new).read_text() == "theirs"


def test_undoing_a_copy_never_deletes_the_last_one(library, drive, tmp_path):
    library.naming.apply(library.naming.plan(library.ids("animal"), copy_to=tmp_path / "out"))
    Path(named(library, "dog.wav").path).unlink()
    library.naming.apply(library.naming.plan_undo(), undoing=True)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["ANMLDog_Dog Barks_NONE_NONE.wav"]


def test_raising_from_the_report_stops_before_the_next_file(library, tmp_path):
    def stop(outcome):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.naming.apply(library.naming.plan(library.ids(), copy_to=tmp_path / "out"), report=stop)
    assert len(list((tmp_path / "out").iterdir())) == 1
