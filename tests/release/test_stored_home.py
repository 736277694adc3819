"""Everything that the first release stored for a user opens whole, and still works."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pytest
import soundfile
from release.stored_home import EXPECTED, STORED, expected_under, unpack

from act_core import Library
from act_core.formats.ucs import parse_name

RENAMED = "allowed/MUSCMisc_Music Plays_AB_Reel7.ogg"
RECORDING_COPY = "DOORKnck_Knocks Cafés Oak Door_AB_NONE.ogg"
DOOR_CAPTION = "Someone knocks at the café's oak door"


@pytest.fixture(autouse=True)
def drive(tmp_path, home):
    unpack(tmp_path, home)
    return tmp_path / "drive"


@pytest.fixture
def library(drive):
    with Library() as library:
        yield library


@pytest.fixture
def expected(tmp_path):
    return expected_under(tmp_path)


def record_of(library, name):
    [record] = [record for record in library.search() if record.name == name]
    return record


def as_json(value):
    return json.loads(json.dumps(value))


def restricted_to(keys, mapping):
    """Later releases may add keys."""
    return {key: mapping[key] for key in keys}


def test_the_stored_library_is_of_version_1(home):
    with closing(sqlite3.connect(home / "library.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] == 1


def test_every_sound_is_listed_in_its_order(library, expected):
    assert [record.name for record in library.search()] == list(expected["records"])


@pytest.mark.parametrize(
    "attribute", [name for name in EXPECTED["records"]["door.ogg"] if name != "settings"]
)
def test_the_records_are_unchanged(library, expected, attribute):
    found = {record.name: as_json(getattr(record, attribute)) for record in library.search()}
    assert found == {name: record[attribute] for name, record in expected["records"].items()}


def test_each_result_keeps_the_settings_that_made_it(library, expected):
    for record in library.search():
        settings = expected["records"][record.name]["settings"]
        assert restricted_to(settings, record.settings) == settings, record.name


@pytest.mark.parametrize("key", [key for key in EXPECTED["timelines"]["door.ogg"] if key != "tags"])
def test_the_timelines_are_unchanged(library, expected, key):
    for name, timeline in expected["timelines"].items():
        then = [line | {"speaker": None} for line in timeline[key]] if key == "speech" else timeline[key]
        assert library.timeline(record_of(library, name).id).to_dict()[key] == then, name


@pytest.mark.parametrize("name", ["birds.flac", "siren.wav", "street.ogg", "interview.ogg"])
def test_the_scores_of_unedited_tags_are_unchanged(library, expected, name):
    timeline = library.timeline(record_of(library, name).id)
    assert timeline.to_dict()["tags"] == expected["timelines"][name]["tags"]


@pytest.mark.parametrize("query", EXPECTED["searches"])
def test_a_search_finds_what_it_did(library, expected, query):
    assert [record.name for record in library.search(query)] == expected["searches"][query]


def test_an_edited_segment_is_found_at_its_moment(cli):
    _, output, _ = cli("search", "blackbird", "--format", "json")
    assert json.loads(output)["moment"] == 4.5


def test_similar_sounds_rank_as_they_did(library, expected):
    for name, similar in expected["like"].items():
        assert [record.name for record in library.like(record_of(library, name).id, 3)] == similar, name


def test_a_newly_captioned_sound_is_compared_with_the_stored_ones(library, exact):
    library.caption(exact)
    [nearest] = library.like(record_of(library, "waiting.ogg").id, 1)
    assert nearest.name in {"birds.flac", "street.ogg"}


# The release ignored a file's own name, even a valid UCS one, and put unsure captions into names.
BETTER_UCS_NAMES = {
    "MUSCMisc_Music Plays_NONE_NONE.ogg": "MUSCMisc_Music Plays_AB_Reel7.ogg",
    "BIRDMisc_Bird Calls_NONE_NONE.flac": "BIRDMisc_Birds_NONE_NONE.flac",
    "ALRMSirn_Siren Wailing_NONE_NONE.ogg": "VEHSirn_Ambulance_NONE_NONE.ogg",
    "ALRMSirn_Birds Chirp Sing Knocks_NONE_NONE.ogg": "AMBUrbn_Street_NONE_NONE.ogg",
}


def with_better_ucs_name(released):
    """A line of the JSON export, or a row of the CSV."""
    if name := BETTER_UCS_NAMES.get((released.get("ucs") or {}).get("name")):
        return released | {"ucs": vars(parse_name(name).category) | {"name": name}}
    if name := BETTER_UCS_NAMES.get(released.get("ucs_name")):
        return released | {"ucs_name": name, "ucs_category": parse_name(name).category.cat_id}
    return released


def test_the_json_export_is_unchanged(cli, expected):
    _, output, _ = cli("export", "--format", "json")
    released_lines = map(with_better_ucs_name, expected["json_export"])
    for line, released in zip(output.splitlines(), released_lines, strict=True):
        keys = released.keys() - {"settings", "tags", "speech"}  # their own tests allow for what is new
        assert restricted_to(keys, json.loads(line)) == restricted_to(keys, released)


def test_the_csv_export_is_unchanged(cli, expected):
    _, output, _ = cli("export", "--format", "csv")
    released_rows = map(with_better_ucs_name, csv.DictReader(io.StringIO(expected["csv_export"])))
    for row, released in zip(csv.DictReader(io.StringIO(output)), released_rows, strict=True):
        assert restricted_to(released, row) == released


def test_a_table_that_the_release_exported_still_gives_corrections(library, expected, tmp_path):
    table = tmp_path / "corrected.csv"
    table.write_text(expected["csv_export"].replace("A man speaks", "A patient asks for help"), "utf-8")
    [change] = library.corrections.plan(table)
    assert change.new == "A patient asks for help"


def test_a_batch_captions_only_the_sound_that_was_waiting(library, exact):
    captioned = []
    library.add()
    library.caption(exact, report=lambda record, _: captioned.append(record.name))
    assert captioned == ["waiting.ogg"]


def test_the_batch_command_leaves_finished_sounds_as_they_are(cli, drive):
    _, before, _ = cli("export", "--format", "json")
    status, _, _ = cli("batch", drive / "allowed", drive / "protected", "--device", "cpu")
    _, after, _ = cli("export", "--format", "json")
    assert status == 0
    assert re.sub(r'"audio_md5": "\w+"', '"audio_md5": null', after) == before  # a batch takes that checksum


def test_captioning_again_keeps_the_edits(library, exact):
    library.caption(exact, [record_of(library, "door.ogg").id], again=True)
    door = record_of(library, "door.ogg")
    assert door.caption == DOOR_CAPTION
    assert door.tags == ("Knock", "Door", "oak")


def test_the_undone_edit_can_be_redone(library):
    library.edits.redo()
    assert record_of(library, "birds.flac").caption == "Wrens at dawn"


def test_the_edits_are_undone_latest_first(library, expected):
    library.edits.undo()
    assert "oak" not in record_of(library, "door.ogg").tags
    assert record_of(library, "door.ogg").caption == DOOR_CAPTION
    library.edits.undo()
    assert record_of(library, "door.ogg").caption_by == "builtin"
    library.edits.undo()
    assert library.ids("blackbird") == []
    library.edits.undo()
    assert library.ids("reviewed:yes") == []


def test_a_removed_sound_comes_back_with_its_edit(library, drive):
    library.add(drive / "field" / "removed.ogg")
    assert record_of(library, "removed.ogg").caption == "A chord is left to ring"


def test_a_moved_file_keeps_its_edits(library, drive):
    library.add((drive / "protected" / "door.ogg").rename(drive / "moved.ogg"))
    assert record_of(library, "moved.ogg").caption == DOOR_CAPTION


def test_the_written_metadata_is_known_as_ours(library, drive):
    assert list(library.embedding.plan(library.ids_at(drive / "allowed" / "siren.wav"))) == []


def test_undoing_the_written_metadata_restores_the_earlier_comment(cli, drive):
    siren = drive / "allowed" / "siren.wav"
    assert "A siren sounds" in cli("embed", siren, "--show")[1]
    assert cli("embed", siren, "--undo", "--write")[0] == 0
    _, shown, _ = cli("embed", siren, "--show")
    assert "Reel 7, take 2" in shown
    assert "A siren sounds" not in shown


def test_undoing_the_written_metadata_empties_a_field_that_was_empty(cli, drive):
    birds = drive / "allowed" / "birds.flac"
    assert "A bird calls" in cli("embed", birds, "--show")[1]
    assert cli("embed", birds, "--undo", "--write")[0] == 0
    assert "A bird calls" not in cli("embed", birds, "--show")[1]


def test_the_rename_and_then_the_copy_are_undone(cli, drive, library):
    assert cli("library", "rename", "--undo", "--write")[0] == 0
    assert (drive / "allowed" / "guitar.ogg").exists()
    assert not (drive / RENAMED).exists()
    assert record_of(library, "guitar.ogg").reviewed
    assert cli("library", "rename", "--undo", "--write")[0] == 0
    assert list((drive.parent / "copies").iterdir()) == []


def test_a_copy_has_the_edits_of_its_original(library, drive):
    library.add(drive.parent / "copies")
    assert record_of(library, RECORDING_COPY).caption == DOOR_CAPTION


def test_the_sidecar_is_known_as_ours_and_replaced(cli, library, drive):
    cli("library", "edit", drive / "field" / "street.ogg", "--segment", 0, 3, "A bus stops")
    assert library.export(library.ids("name:street"), "srt", None) == []
    assert "bus stops" in (drive / "field" / "street.srt").read_text()


def test_the_protected_folder_is_still_protected(cli, drive):
    door = drive / "protected" / "door.ogg"
    before = door.read_bytes()
    assert cli("embed", door, "--write")[0] == 1
    assert door.read_bytes() == before


def test_the_allowed_folder_is_still_allowed(library, drive):
    changes = library.embedding.plan(library.ids_at(drive / RENAMED))
    assert list(library.embedding.apply(changes)) == [None]


def test_the_known_folders_are_still_looked_through(library, drive):
    soundfile.write(drive / "field" / "new.wav", [0.1, -0.1] * 8_000, 16_000)
    assert library.add().new == 1


def test_the_stored_library_can_be_restored_as_a_backup(home, tmp_path, expected):
    Library.restore(home / "library.db", tmp_path / "restored.db")
    with Library(tmp_path / "restored.db") as restored:
        assert [record.name for record in restored.search()] == list(expected["records"])


def test_every_setting_is_read():
    from act_app.settings import Settings

    stored = json.loads((STORED / "home" / "settings.json").read_text())
    del stored["format_version"]
    settings = Settings.load()
    assert {key: getattr(settings, key) for key in stored} == stored


def test_the_live_history_is_read(expected):
    from act_core.live import history

    assert history.as_text(history.load()).splitlines() == expected["history"]


def test_the_taught_sound_is_listed(cli):
    assert "Back door" in cli("alerts", "list")[1]


@pytest.mark.slow
def test_the_taught_sound_raises_its_alert(cli, drive):
    door = drive / "protected" / "door.ogg"
    _, output, _ = cli("live", "--input", door, "--alert", "Back door", "--format", "json")
    assert "user:Back door" in [json.loads(line)["alert"] for line in output.splitlines()]


def test_its_sounds_have_authors_and_checksums_and_take_catalogue_fields(library):
    [street] = library.edits.edit([record_of(library, "street.ogg").id], fields={"rights": "Closed"})
    exported = json.loads("".join(library.exports.render(library.ids("rights:closed"), "json")))
    assert [author["model"] for author in exported["segments_by"]] == [None, None]
    assert [finding.verdict for finding in library.fixity.check([street])] == ["intact"]
