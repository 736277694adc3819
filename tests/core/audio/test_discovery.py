from pathlib import Path

import numpy as np
import pytest
from recordings import write
from videos import write_video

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


@pytest.mark.parametrize(
    ("name", "container", "bytes_lost"),
    [
        ("news.ts", ".ts", 0),
        ("capture.ts", ".ts", 100),
        ("00001.MTS", ".m2ts", 0),
        ("recording.trp", ".ts", 0),
        ("recording.rec", ".ts", 0),
        ("camcorder.MOD", ".mpg", 0),
    ],
)
def test_an_mpeg_recording_is_found_by_its_content(tmp_path, name, container, bytes_lost):
    video = write_video(tmp_path / f".hidden{container}", 1, {0: np.zeros(48_000)})
    (tmp_path / name).write_bytes(video.read_bytes()[bytes_lost:])
    assert list(find_recordings([tmp_path])) == [str(tmp_path / name)]


@pytest.mark.parametrize("name", ["code.ts", "module.mts", "go.mod"])
@pytest.mark.parametrize(
    "text", ["export const a = 1;\n", "G" * 2_000, ""], ids=["code", "sync bytes", "empty"]
)
def test_source_code_is_not_a_recording(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(find_recordings([tmp_path])) == []
