import pytest
from fake_library import record_tone
from fake_tagger import CAT_HZ, DOG_HZ, RAIN_HZ, fake_model_folder


@pytest.fixture
def caption(cli):
    return lambda *arguments: cli("caption", *arguments, "--model", fake_model_folder(), "--device", "cpu")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_subtitles_go_beside_a_handmade_file_and_replace_only_their_own(caption, tmp_path, folder):
    (folder / "film.srt").write_text("Typed by hand")
    for pitch_hz in (DOG_HZ, RAIN_HZ):
        film = record_tone(tmp_path / "film.wav", pitch_hz)
        _, _, errors = caption(film, "--format", "srt", "--output", folder)
        assert "film.srt: someone else wrote" in errors
    assert names_in(folder) == ["film (2).srt", "film.srt"]
    assert (folder / "film.srt").read_text() == "Typed by hand"
    assert "rain" in (folder / "film (2).srt").read_text()


def test_subtitles_do_not_replace_those_of_another_recording(caption, tmp_path, folder):
    for reel, pitch_hz in (("reel1", DOG_HZ), ("reel2", RAIN_HZ)):
        caption(record_tone(tmp_path / reel / "film.wav", pitch_hz), "--format", "srt", "--output", folder)
    assert "bark" in (folder / "film.srt").read_text()
    assert "rain" in (folder / "film (2).srt").read_text()


def test_an_output_that_ends_in_a_slash_is_a_folder(caption, tmp_path):
    caption(record_tone(tmp_path / "film.wav", DOG_HZ), "--format", "srt", "--output", f"{tmp_path}/new/")
    assert names_in(tmp_path / "new") == ["film.srt"]


def test_a_named_file_is_replaced_unless_nothing_could_be_captioned(caption, tmp_path, folder):
    (subtitles := folder / "film.srt").write_text("old")
    status, _, _ = caption(tmp_path / "mistyped.wav", "--output", subtitles)
    assert status == 1
    assert subtitles.read_text() == "old"
    caption(record_tone(tmp_path / "film.wav", DOG_HZ), "--output", subtitles)
    assert "bark" in subtitles.read_text()
    assert names_in(folder) == ["film.srt"]


def test_caption_leaves_a_guess_out_of_subtitles_and_says_so(caption, tmp_path):
    cat = record_tone(tmp_path / "cat.wav", CAT_HZ)
    _, subtitles, errors = caption(cat, "--format", "srt")
    assert subtitles == ""
    assert "left out 1 unsure caption" in errors
    _, subtitles, _ = caption(cat, "--format", "srt", "--include-unsure")
    assert "-->" in subtitles


def test_export_leaves_a_guess_out_and_says_so(cli, library):
    _, records, errors = cli("export", "--format", "pbcore")
    assert "meows" not in records
    assert "left out unsure guesses about 1 sound" in errors
    _, records, errors = cli("export", "--format", "pbcore", "--include-unsure")
    assert "meows" in records
    assert errors == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ["caption", "dog.wav", "--format", "srt", "--output", ""],
        ["export", "--format", "csv", "--output", ""],
        ["embed", "", "--write"],
        ["library", "rename", "dog.wav", "--write", "--copy-to", ""],
        ["library", "remove", ""],
    ],
)
def test_an_empty_path_is_wrong_usage(cli, library, drive, monkeypatch, arguments):
    monkeypatch.chdir(drive)
    status, _, errors = cli(*arguments)
    assert status == 2
    assert "the path is empty" in errors
