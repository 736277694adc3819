import json
import shutil
import subprocess
import sys

import pytest
from fake_library import named

from act_resources import SAMPLES


@pytest.mark.slow
def test_a_batch_is_searched_exported_and_not_repeated(cli, tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "sounds")
    elsewhere = ("--library", tmp_path / "other.db")
    (folder / "bad.wav").write_text("notes")
    status, out, errors = cli("batch", folder, *elsewhere)
    assert status == 1
    assert out == "6 sounds: 6 new, 5 captioned, 1 failed.\n"
    assert "bad.wav: it is not audio" in errors
    assert cli("batch", *elsewhere)[1] == "6 sounds: 0 captioned, 1 failed.\n"
    assert "bad.wav: it is not audio" in cli("batch", "--retry", *elsewhere)[2]
    assert f"{folder / 'birds.ogg'}: " in cli("search", "animal", *elsewhere)[1]
    assert "three-in-a-row" in cli("search", "--like", folder / "siren.ogg", "--limit", 2, *elsewhere)[1]
    assert cli("export", "--format", "vtt", "--output", tmp_path / "subtitles", *elsewhere)[0] == 0
    assert len(list((tmp_path / "subtitles").iterdir())) == 5


def test_a_hit_gives_its_moment(cli, library, drive):
    assert cli("search", "siren")[1] == f"{drive / 'storm.wav'}: Rain falls (at 0:15)\n"
    assert json.loads(cli("search", "siren", "--format", "json")[1])["moment"] == 15


def test_a_dash_negates_and_an_unplugged_drive_shows(cli, library, drive):
    drive.rename(drive.with_name("away"))
    assert cli("search", "animal", "-cat")[1] == f"{drive / 'dog.wav'}: A dog barks (offline)\n"


def test_embed_only_previews_without_write(cli, library, drive):
    before = (drive / "dog.wav").read_bytes()
    status, out, errors = cli("embed", drive / "dog.wav")
    assert status == 0
    assert 'INFO ICMT: "A dog barks"' in out
    assert "checksum" in errors
    assert (drive / "dog.wav").read_bytes() == before
    assert cli("embed", drive / "dog.wav", "--write")[0] == 0
    assert "bext Description: A dog barks" in cli("embed", drive, "--show")[1]
    cli("library", "folders", "--protect", drive)
    assert cli("embed", drive, "--undo", "--write")[0] == 1
    cli("library", "folders", "--allow", drive)
    assert cli("embed", drive, "--undo", "--write")[0] == 0
    assert (drive / "dog.wav").read_bytes() == before


def test_edits_corrections_and_renaming(cli, library, drive, tmp_path):
    cli("library", "edit", drive / "dog.wav", "--caption", "Rex", "--segment", 0, 0.5, "Woof")
    assert cli("export", "--format", "audacity", "--query", "rex")[1] == "0.000000\t0.500000\tWoof\n"
    (table := tmp_path / "t.csv").write_text("name,caption\ndog,Rover\n")
    assert 'caption: "Rex" -> "Rover"' in cli("library", "corrections", table)[1]
    cli("library", "corrections", table, "--write")
    assert "DAW" in cli("library", "rename", drive / "dog.wav", "--write")[2]
    assert (drive / "ANMLDog_Rover_NONE_NONE.wav").exists()
    cli("library", "rename", "--undo", "--write")
    cli("library", "undo")
    assert named(library, "dog.wav").caption == "Rex"


@pytest.mark.parametrize("command", [["search", "dog"], ["export", "--format", "csv"]])
def test_a_mistyped_library_is_a_message_and_a_real_one_needs_no_torch(cli, library, tmp_path, command):
    assert cli(*command, "--library", tmp_path / "typo.db")[0] == 1
    assert not (tmp_path / "typo.db").exists()
    code = "import sys; from act_app.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, *command], capture_output=True).returncode == 0


def test_sounds_are_filed_and_reworded_from_the_command_line(cli, library, drive):
    flags = ("--category", "anmlwdog", "--favourite", "--find-replace", "dog", "wolf", "--append", "far off")
    cli("library", "edit", drive / "dog.wav", *flags)
    [record] = library.search("category:ANMLWdog favourite:yes")
    assert record.caption == "A wolf barks far off"
