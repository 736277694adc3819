"""A script that follows the first release's docs/command-line.md keeps working.

These tests pass on that release too. They hold flags, keys, columns and exit statuses, and not the
wording of messages. The library is the one that the release stored.
"""

import codecs
import csv
import io
import json
import re
import shutil
import sys
from datetime import datetime
from types import SimpleNamespace

import pytest
import soundfile
from release.stored_home import unpack

TIMELINE_KEYS = {
    "path",
    "duration",
    "model",
    "caption",
    "uncertain",
    "warnings",
    "alternatives",
    "tags",
    "segments",
    "events",
    "speech",
}
ENTRY_KEYS = {
    "alternatives": {"caption", "score"},
    "tags": {"label", "mid", "score"},
    "segments": {"start", "end", "caption", "confidence"},
    "events": {"start", "end", "label", "score"},
    "speech": {"start", "end", "text", "language"},
}
CSV_COLUMNS = "path,duration,caption,uncertain,tags,tag_scores,model,warnings,error,speech"
LIVE_KEYS = {"kind", "text", "start", "end", "time", "final", "uncertain", "language", "alert", "id"}
MODEL_FLAGS = "--model --style --beam-size --max-words --device --precision"
SPEECH_FLAGS = "--speech --speech-model --language --translate"
FLAGS = {
    "": "--listen",
    "caption": f"--format --output --top-tags {MODEL_FLAGS} {SPEECH_FLAGS}",
    "live": "--input --list --rate --channels --alert --alert-word --sensitivity --notify --record --format "
    f"{MODEL_FLAGS} {SPEECH_FLAGS}",
    "batch": f"--library --retry --again {MODEL_FLAGS} {SPEECH_FLAGS}",
    "search": "--library --order --like --limit --format",
    "export": "--library --format --output --sidecars --query",
    "embed": "--library --write --replace --undo --show",
    "library edit": "--library --caption --tags --add-tags --remove-tags --segment --accept --revert",
    "library undo": "--library",
    "library redo": "--library",
    "library corrections": "--library --write",
    "library examples": "--library",
    "library rename": "--library --write --copy-to --creator --source --undo",
    "library folders": "--library --allow --protect",
    "library remove": "--library",
    "library backup": "--library",
    "library restore": "--library",
    "desktop": "--remove",
    "models get": "--from",
    "models import": "--name",
    "models import-act": "--vocabulary --name --heads",
    "train": "--set --output --check --device --format",
    "evaluate": "--model --data --references --audio --split --save-predictions --predictions --format "
    "--beam-size --max-words --device",
}


@pytest.fixture(autouse=True)
def drive(tmp_path, home):
    unpack(tmp_path, home)
    return tmp_path / "drive"


@pytest.fixture
def siren(drive):
    return drive / "allowed" / "siren.wav"


@pytest.fixture
def broken(drive):
    return drive / "field" / "broken.wav"


@pytest.fixture
def run(cli):
    """Runs a command that must succeed, and gives its output."""

    def run(*arguments):
        status, output, errors = cli(*arguments)
        assert status == 0, errors
        return output

    return run


@pytest.fixture
def found(run):
    """The JSON objects of a search."""
    return lambda *arguments: json_lines(run("search", *arguments, "--format", "json"))


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("command", FLAGS)
def test_every_documented_flag_is_offered(run, command):
    offered = re.findall(r"--[a-z-]+", run(*command.split(), "--help"))
    assert set(FLAGS[command].split()) <= set(offered)


@pytest.mark.parametrize(
    "arguments",
    [
        "caption",
        "caption a.wav --beam-size 17",
        "caption a.wav --max-words 101",
        "caption a.wav --format doc",
        "caption a.wav b.wav --format srt",
        "live --alert no-such-sound",
        "export",
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    status, output, _ = cli(*arguments.split())
    assert status == 2
    assert output == ""


@pytest.mark.slow
def test_caption_gives_a_json_line_for_each_input_and_exits_with_1_if_one_failed(
    cli, drive, broken, tiny_whisper
):
    interview = drive / "protected" / "interview.ogg"
    speech = ["--speech", "--speech-model", tiny_whisper, "--language", "en", "--translate"]
    status, output, errors = cli("caption", broken, interview, "--format", "json", *speech)
    failure, timeline = json_lines(output)
    assert status == 1
    assert "broken.wav" in errors
    assert failure.keys() == {"path", "error"}
    assert timeline.keys() >= TIMELINE_KEYS
    assert timeline["path"] == str(interview)
    for name, keys in ENTRY_KEYS.items():
        assert timeline[name][0].keys() >= keys


@pytest.mark.slow
def test_caption_writes_a_csv_for_excel_by_the_outputs_extension(run, siren, tmp_path):
    model = ["--model", "builtin", "--device", "cpu", "--precision", "float32"]
    search = ["--style", "label", "--beam-size", 2, "--max-words", 4, "--top-tags", 3]
    assert run("caption", siren, "--output", tmp_path / "out.csv", *model, *search) == ""
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF8 + CSV_COLUMNS.encode())
    [row] = csv_rows((tmp_path / "out.csv").read_text("utf-8-sig"))
    assert row["caption"].startswith("siren")
    assert len(row["tags"].split("; ")) == 3
    assert len(row["tag_scores"].split("; ")) == 3


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_caption_writes_subtitles_for_each_recording_of_a_folder(run, drive, tmp_path, extension):
    run("caption", drive / "protected", "--format", extension, "--output", tmp_path)
    assert re.search(r"-->.*\n\[.*knock.*\]", (tmp_path / f"door.{extension}").read_text())
    assert (tmp_path / f"interview.{extension}").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a window can always open")
def test_paths_alone_are_captioned_where_no_window_can_open(run, siren, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "A siren" in run(siren)


@pytest.mark.slow
def test_live_reads_bare_samples_and_prints_json_lines(run, siren, tmp_path, monkeypatch):
    samples, rate_hz = soundfile.read(siren, dtype="int16")
    (tmp_path / "stereo.raw").write_bytes(samples.repeat(2).astype("<i2").tobytes())
    source = ["--input", "-", "--rate", rate_hz, "--channels", 2]
    alerts = ["--alert", "siren=high", "--alert", "dog", "--sensitivity", "low"]
    with (tmp_path / "stereo.raw").open("rb") as pipe:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
        output = run("live", *source, *alerts, "--record", tmp_path / "heard.flac", "--format", "json")
    lines = json_lines(output)
    assert {line["kind"] for line in lines} >= {"sound", "alert"}
    assert {line["alert"] for line in lines} == {None, "siren"}
    for line in lines:
        assert line.keys() >= LIVE_KEYS
        assert datetime.fromisoformat(line["time"]).tzinfo
    assert soundfile.info(tmp_path / "heard.flac").duration == pytest.approx(3, abs=0.5)


def test_live_lists_the_devices(run, sound_card):
    assert run("live", "--list").splitlines() == ["USB <mic>", "output"]


def test_alerts_are_listed_taught_and_forgotten(run, drive):
    listed = {line.split()[0] for line in run("alerts", "list").splitlines()}
    assert listed >= {"smoke-alarm", "siren", "doorbell", "knock", "baby", "glass", "dog", "phone"}
    run("alerts", "teach", "Wren", *[drive / "allowed" / "birds.flac"] * 3)
    assert "Wren" in run("alerts", "list")
    run("alerts", "forget", "Wren")
    assert "Wren" not in run("alerts", "list")


@pytest.mark.skipif(sys.platform != "linux", reason="a desktop entry is for Linux")
def test_desktop_adds_and_removes_the_menu_entry(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    run("desktop")
    [entry] = (tmp_path / "applications").glob("*.desktop")
    run("desktop", "--remove")
    assert not entry.exists()


@pytest.mark.slow
def test_a_model_is_exported_imported_renamed_and_removed(run, tmp_path):
    run("models", "export", "builtin", tmp_path / "mine.actmodel")
    run("models", "import", tmp_path / "mine.actmodel", "--name", "Mine")
    run("models", "rename", "Mine", "Ours")
    assert "Ours" in run("models", "list")
    run("models", "remove", "Ours")
    assert "Ours" not in run("models", "list")


@pytest.mark.slow
def test_efficientat_is_installed_from_a_file(run, home, tmp_path):
    from stand_in_release import makers_file

    (tmp_path / "mn04.pt").write_bytes(makers_file())
    run("models", "get", "efficientat", "--from", tmp_path / "mn04.pt")
    assert (home / "models" / "efficientat").is_dir()


@pytest.mark.slow
def test_doctor_names_the_home_folder(run, home, sound_card):
    assert str(home) in run("doctor")


def test_train_checks_its_examples(cli, examples, tmp_path):
    arguments = ["train", "finetune", "--check", "--output", tmp_path / "run", "--set"]
    assert cli(*arguments, f"examples={examples}")[0] == 0
    (shutil.copytree(examples, tmp_path / "flawed") / "zorb" / "zorb0.wav").write_text(
        "This is no recording."
    )
    assert cli(*arguments, f"examples={tmp_path / 'flawed'}")[0] == 1


def test_evaluate_scores_predictions_as_json(run, tmp_path, no_java):
    predictions = tmp_path / "predictions.csv"
    predictions.write_text("file_name,caption_predicted\na.wav,a dog barks twice\nb.wav,rain falls on tin\n")
    references = tmp_path / "references.csv"
    references.write_text("file_name,caption\na.wav,a dog barks twice\nb.wav,rain falls on tin\n")
    output = run("evaluate", "--predictions", predictions, "--references", references, "--format", "json")
    evaluation = json.loads(output)
    assert evaluation.keys() >= {"clips", "scores", "unavailable", "left_out", "warnings"}
    assert evaluation["clips"] == 2
    assert evaluation["scores"]["BLEU-4"] == pytest.approx(1)
    assert evaluation["scores"]["METEOR"] is None


@pytest.mark.slow
def test_batch_resumes_every_known_folder_and_retries_failures(cli, found, siren, broken):
    assert cli("batch")[0] == 1
    assert found("state:waiting") == []
    shutil.copyfile(siren, broken)
    assert cli("batch", "--retry")[0] == 0
    assert found("state:failed") == []


@pytest.mark.slow
def test_batch_captions_again_into_the_named_library(run, found, home, drive, tmp_path):
    library = ["--library", shutil.copyfile(home / "library.db", tmp_path / "other.db")]
    run("batch", drive / "allowed", "--again", "--style", "label", "--beam-size", 2, *library)
    assert found("name:siren", *library)[0]["caption"].startswith("siren")
    assert found("name:siren")[0]["caption"] == "A siren sounds"


@pytest.mark.parametrize(
    ("order", "first"),
    [
        ("added", "birds.flac"),
        ("name", "ambulance.ogg"),
        ("caption", "birds.flac"),
        ("duration", "interview.ogg"),
        ("certainty", "birds.flac"),
    ],
)
def test_search_orders_and_limits_its_hits(run, order, first):
    [line] = run("search", "state:done", "--order", order, "--limit", 1).splitlines()
    assert first in line


def test_search_finds_the_sounds_like_a_file(run, siren):
    [row] = csv_rows(run("search", "--like", siren, "--limit", 1, "--format", "csv"))
    assert row["path"].endswith("ambulance.ogg")


def test_a_hits_json_has_a_timelines_keys_and_its_moment(found):
    [hit] = found("speech:hospital")
    assert hit.keys() >= TIMELINE_KEYS | {"moment"}


@pytest.mark.parametrize(
    ("format_name", "sign"),
    [
        ("csv", "ucs_category"),
        ("json", '"keywords"'),
        ("srt", "00:00:00,000 -->"),
        ("vtt", "WEBVTT"),
        ("audacity", "0.000000\t"),
        ("pbcore", "pbcoreDescription"),
        ("dublin-core", "oai_dc"),
        ("dcase", "file_name,caption_predicted"),
    ],
)
def test_export_prints_each_format(run, format_name, sign):
    output = run("export", "--format", format_name, "--query", "name:door")
    assert sign in output
    assert "oak door" in output


def test_export_writes_to_a_folder_or_as_sidecars(run, drive, tmp_path):
    run("export", "--format", "vtt", "--query", "path:protected", "--output", tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.vtt")) == ["door.vtt", "interview.vtt"]
    run("export", "--format", "vtt", "--query", "name:siren", "--sidecars")
    assert (drive / "allowed" / "siren.vtt").exists()


def test_embed_previews_and_then_writes_in_a_read_only_folder(run, drive):
    ambulance = drive / "field" / "ambulance.ogg"
    assert "siren wailing" in run("embed", ambulance)
    assert "siren wailing" not in run("embed", ambulance, "--show")
    run("embed", ambulance, "--replace", "--write")
    assert "siren wailing" in run("embed", ambulance, "--show")


def test_library_edit_takes_every_kind_of_edit(run, found, siren):
    run("library", "edit", siren, "--caption", "An ambulance", "--tags", "Siren; city")
    run("library", "edit", siren, "--add-tags", "night", "--remove-tags", "city")
    run("library", "edit", siren, "--segment", 0, 1, "It nears", "--segment", 1, 3, "It passes")
    [hit] = found("name:siren")
    assert hit["caption"] == "An ambulance"
    assert hit["keywords"] == ["Siren", "night"]
    assert [segment["caption"] for segment in hit["segments"]] == ["It nears", "It passes"]


def test_a_review_is_accepted_undone_redone_and_reverted(run, found, siren):
    for step, reviewed in (
        (["edit", siren, "--accept"], True),
        (["undo"], False),
        (["redo"], True),
        (["edit", siren, "--revert"], False),
    ):
        run("library", *step)
        assert found("name:siren")[0]["reviewed"] is reviewed, step


def test_corrections_are_previewed_written_and_saved_as_examples(run, found, tmp_path):
    (tmp_path / "table.csv").write_text("file_name,caption\nsiren.wav,A fire engine\n")
    run("library", "corrections", tmp_path / "table.csv")
    assert found("caption:engine") == []
    run("library", "corrections", tmp_path / "table.csv", "--write")
    run("library", "examples", tmp_path / "examples.csv")
    assert "A fire engine" in (tmp_path / "examples.csv").read_text("utf-8-sig")


def test_rename_previews_copies_and_renames(run, siren, tmp_path):
    name = "ALRMSirn_Siren Sounds_AB_Reel7.wav"
    rename = ["library", "rename", siren, "--creator", "AB", "--source", "Reel7"]
    assert name in run(*rename)
    run(*rename, "--copy-to", tmp_path / "named", "--write")
    assert (tmp_path / "named" / name).read_bytes() == siren.read_bytes()
    run(*rename, "--write")
    assert siren.with_name(name).exists()


def test_folders_are_listed_protected_and_allowed(cli, run, drive, siren):
    assert str(drive / "protected") in run("library", "folders")
    run("library", "folders", "--protect", drive / "allowed")
    assert cli("library", "rename", siren, "--write")[0] == 1
    run("library", "folders", "--allow", drive / "allowed")
    assert cli("library", "rename", siren, "--write")[0] == 0


def test_a_backup_brings_a_removed_sound_back(run, found, siren, tmp_path):
    run("library", "backup", tmp_path / "backup.db")
    run("library", "remove", siren)
    assert found("name:siren") == []
    run("library", "restore", tmp_path / "backup.db")
    assert len(found("name:siren")) == 1
