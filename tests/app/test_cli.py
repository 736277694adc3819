import json
import os
import shutil
import subprocess
import sys

import pytest

from act_core import Captioner
from act_resources import SAMPLES, sample_sounds

SIREN, BIRDS = SAMPLES / "siren.ogg", SAMPLES / "birds.ogg"


def test_json_has_a_line_for_each_input_in_order(cli, tmp_path):
    status, out, errors = cli(
        "caption", SIREN, tmp_path / "gone.wav", "--format", "json", BIRDS, "--top-tags", 3
    )
    first, failed, last = map(json.loads, out.splitlines())
    assert status == 1
    assert first["path"] == str(SIREN)
    assert last["path"] == str(BIRDS)
    assert failed.keys() == {"path", "error"}
    assert "gone.wav" in errors
    assert list(first) == [
        "path", "duration", "model", "caption", "uncertain", "warnings",
        "alternatives", "tags", "categories", "segments", "events", "speech", "attributes", "technical_notes",
            "parts", "description",
    ]  # fmt: skip
    assert [list(tag) for tag in first["tags"]] == 3 * [["label", "mid", "score"]]
    assert list(first["alternatives"][0]) == ["caption", "score"]
    assert first["segments"][0].keys() >= {"start", "end", "caption"}
    assert list(first["events"][0]) == ["start", "end", "label", "score"]


def test_a_name_with_a_leading_dash_is_a_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SIREN, "-take.ogg")
    status, out, _ = cli("caption", "-take.ogg")
    assert status == 0
    assert out.startswith("-take.ogg: ")
    assert "siren" in out


def test_subtitles_of_several_files_go_into_a_folder(cli, tmp_path):
    status, out, _ = cli("caption", SIREN, BIRDS, SIREN, "--format", "vtt", "--output", tmp_path)
    assert status == 0
    assert out == ""
    assert sorted(file.name for file in tmp_path.iterdir()) == ["birds.vtt", "siren (2).vtt", "siren.vtt"]
    assert "siren" in (tmp_path / "siren.vtt").read_text()


def test_labels_suit_subtitles(cli):
    status, out, _ = cli("caption", SIREN, "--style", "label", "--format", "srt")
    assert status == 0
    assert out.splitlines()[2] == "[siren wailing]"


def test_the_output_file_chooses_the_format(cli, tmp_path):
    assert cli("caption", SAMPLES, "--output", tmp_path / "all.csv")[0] == 0
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 1 + len(sample_sounds())


@pytest.mark.parametrize(
    "arguments",
    [
        ["caption"],
        ["captoin"],
        ["caption", SIREN, "--beam-size", "0"],
        ["caption", SAMPLES, "--format", "srt"],
        ["models"],
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    status, out, _ = cli(*arguments)
    assert status == 2
    assert out == ""


def test_an_unknown_model_is_a_message(cli):
    status, _, errors = cli("caption", SIREN, "--model", "efficientat")
    assert status == 1
    assert "models get efficientat" in errors


def test_doctor_names_the_device_and_tries_a_caption(cli, sound_card):
    status, out, _ = cli("doctor")
    assert status == 0
    assert "USB <mic>" in out
    assert "Test caption" in out
    assert f"builtin on {Captioner().placement}" in out
    assert "Why not a GPU" in out or "CUDA" in out or "MPS" in out


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_the_samples_are_captioned_in_the_terminal(cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, out, errors = cli()
    assert status == 0
    assert "no display" in errors
    assert all(f"{sample}: " in out for sample in sample_sounds())


def test_help_and_the_first_frame_need_no_torch():
    code = (
        "import sys, act_app.cli.main, act_app.window.launch; "
        "sys.exit(len({'torch', 'pyqtgraph', 'av'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], env=os.environ).returncode == 0


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="argparse formats each help text when it is added")
def test_parsing_a_command_does_not_import_the_library():
    code = "import sys; from act_app.cli.arguments import parse; parse(['doctor']); print(*sys.modules)"
    assert "act_core.library" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_help_of_export_lists_its_formats(cli):
    assert "csv, json, srt" in " ".join(cli("export", "--help")[1].split())


def test_search_and_export_need_neither_torch_nor_numpy(library):
    code = (
        "import sys; from act_app.cli.main import main; main(['search', "
        "'siren']); main(['export', '--format', 'json'])"
    )
    check = "; print({'torch', 'numpy', 'av'} & set(sys.modules))"
    out = subprocess.check_output([sys.executable, "-c", code + check], text=True)
    assert "storm.wav" in out
    assert out.splitlines()[-1] == "set()"
