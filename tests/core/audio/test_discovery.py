from pathlib import Path

from recordings import write

from act_core.audio.files.discovery import find_recordings


def test_a_folder_gives_its_recordings_once_and_nothing_else(tmp_path, siren):
    (tmp_path / "day 2").mkdir()
    for name in ("b.WAV", "a.wav", "day 2/take.dat", "._a.wav"):
        write(tmp_path / name, siren[:100])
    for name in (".DS_Store", "Thumbs.db", "cover.jpg", "notes.txt", "list.m3u"):
        (tmp_path / name).write_bytes(b"not sound")
    (tmp_path / "day 2" / "loop").symlink_to(tmp_path)
    found = [Path(path).relative_to(tmp_path).as_posix() for path in find_recordings([tmp_path])]
    assert found == ["a.wav", "b.WAV", "day 2/take.dat"]


def test_a_named_file_is_always_tried():
    assert list(find_recordings(["./missing.txt"])) == ["./missing.txt"]
