import csv

import pytest

from act_core import Timeline
from act_core.audio.files.discovery import AUDIO_EXTENSIONS
from act_core.formats.media_types import media_type_of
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


def test_text_marks_an_unsure_segment():
    segments = (Segment(0, 2, "A dog barks", 0.99), Segment(2, 4, "A gun fires", 0.1))
    [text] = render([Timeline("a.wav", 4, "builtin", "A dog barks", segments=segments)], "text")
    assert text.splitlines()[1:] == ["  0:00-0:02  A dog barks", "  0:02-0:04  A gun fires (uncertain)"]


@pytest.mark.parametrize(
    ("name", "media_type"), [("a.FLAC", "audio/flac"), ("a.m4a", "audio/mp4"), ("a.ts", "video/mp2t")]
)
def test_media_types_are_the_same_on_every_machine(name, media_type):
    assert media_type_of(name) == media_type


def test_every_kind_of_recording_has_a_media_type():
    unknown = [one for one in AUDIO_EXTENSIONS if media_type_of(f"a.{one}") == "application/octet-stream"]
    assert unknown == []


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"), [(59.96, 1, "1:00.0"), (3_599.6, 0, "1:00:00"), (65, 0, "1:05")]
)
def test_a_rounded_time_carries_into_minutes_and_hours(seconds, decimals, text):
    assert clock(seconds, decimals=decimals) == text
