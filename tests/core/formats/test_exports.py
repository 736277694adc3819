import csv

import pytest
from recordings import write

from act_core import CaptionerError, Timeline
from act_core.formats.results import encoding_of, render
from act_core.formats.times import clock
from act_core.output import save_text
from act_core.timeline import Failure, Segment


def subtitles(format_name, *segments):
    segments = tuple(Segment(start, end, caption, 1) for start, end, caption in segments)
    timeline = Timeline("a.wav", 60, "builtin", "", segments=segments)
    return "".join(render([timeline], format_name))


def save(results, format_name, path):
    save_text(render(results, format_name), path, encoding=encoding_of(format_name))


def test_csv_keeps_text_as_text(tmp_path):
    caption = '=HYPERLINK("x"), said the café'
    save([Timeline("-a.wav", 1, "builtin", caption), Failure("b.wav", "gone")], "csv", tmp_path / "t.csv")
    good, bad = csv.DictReader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines())
    assert good["path"] == "'-a.wav"
    assert good["caption"] == f"'{caption}"
    assert bad["path"] == "b.wav"
    assert bad["error"] == "gone"


def test_srt_has_a_cue_for_each_sound_and_none_for_silence():
    text = subtitles("srt", (0, 2.5, "A dog barks"), (2.5, 3_601, "Silence"), (3_601, 3_700, "Rain falls"))
    assert text == (
        "1\n00:00:00,000 --> 00:00:02,500\n[dog barks]\n\n2\n01:00:01,000 --> 01:00:07,000\n[rain falls]\n\n"
    )


@pytest.mark.parametrize("format_name", ["srt", "vtt"])
def test_subtitles_hold_no_markup_and_no_long_lines(format_name):
    text = subtitles(format_name, (0, 9, "a <i>dog</i> --> " + "barks and barks " * 9))
    assert "<" not in text
    assert text.count("-->") == 3
    assert text.count("[") == 3
    assert max(map(len, text.splitlines()[6:])) <= 42


def test_a_recording_is_never_overwritten(tmp_path, siren):
    path = write(tmp_path / "take.csv", siren)
    before = path.read_bytes()
    with pytest.raises(CaptionerError, match="will not be overwritten"):
        save([], "csv", path)
    assert path.read_bytes() == before


def test_an_interrupted_save_leaves_the_old_file(tmp_path):
    def results():
        yield Failure("a.wav", "gone")
        raise KeyboardInterrupt

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        save(results(), "csv", tmp_path / "t.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"), [(59.96, 1, "1:00.0"), (3_599.6, 0, "1:00:00"), (65, 0, "1:05")]
)
def test_a_rounded_time_carries_into_minutes_and_hours(seconds, decimals, text):
    assert clock(seconds, decimals=decimals) == text
