"""A video's sound keeps the picture's time, and comes from a track that has some."""

import re

import numpy as np
import pytest
import soundfile
from fake_tagger import DOG_HZ, RAIN_HZ, fake_captioner, fake_model_folder, tone
from recordings import read, write
from videos import CODECS, PICTURES_PER_S, RATE_HZ, write_video

from act_core import AudioError
from act_core.audio.files import clock_resets, overview, tracks
from act_core.audio.files.opening import open_file
from act_core.metadata.excerpt import save_excerpt
from act_core.options import Options

BARK = tone(DOG_HZ, 1, RATE_HZ)
RAIN = tone(RAIN_HZ, 1, RATE_HZ)
SILENCE = np.zeros(RATE_HZ, np.float32)
HISS = np.random.default_rng(0).uniform(-1e-3, 1e-3, RATE_HZ).astype(np.float32)


@pytest.fixture(scope="module")
def captioner():
    return fake_captioner()


def onsets_s(path, start_s=0, end_s=None):
    """The times at which a sound begins after half a second of silence, or after `start_s`."""
    loud = np.flatnonzero(np.abs(read(path, start_s, end_s)[:, 0]) > 0.2)
    return (start_s + loud[np.diff(loud, prepend=-RATE_HZ) > RATE_HZ / 2] / RATE_HZ).tolist()


@pytest.fixture(scope="module", params=CODECS)
def late_with_a_gap(request, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / f"a{request.param}", 18, {3: BARK, 16: RAIN})


def test_a_late_start_and_a_gap_keep_their_length(late_with_a_gap):
    assert onsets_s(late_with_a_gap) == pytest.approx([3, 16], abs=0.05)


@pytest.mark.parametrize(
    ("start_s", "end_s", "expected_s"),
    [(1, 2, []), (2, 5, [3]), (3.5, 17, [3.5, 16]), (9, 17, [16]), (16.5, 17, [16.5])],
)
def test_a_region_has_the_sound_of_its_time(late_with_a_gap, start_s, end_s, expected_s):
    assert onsets_s(late_with_a_gap, start_s, end_s) == pytest.approx(expected_s, abs=0.05)


def test_a_gap_is_not_damage(late_with_a_gap):
    with open_file(late_with_a_gap) as stream:
        list(stream.blocks())
    assert stream.warnings == []


def test_the_waveform_shows_each_sound_at_its_time(late_with_a_gap, monkeypatch):
    monkeypatch.setattr(overview, "COLUMNS", 170)
    drawn = overview.draw_overview(str(late_with_a_gap))
    times_s = np.linspace(0, drawn.end_s, 170, endpoint=False)
    loud_s = times_s[drawn.extremes[0, :, 1] > 0.2]
    assert loud_s[0] == pytest.approx(3, abs=0.15)
    assert loud_s[-1] == pytest.approx(17, abs=0.25)


@pytest.mark.parametrize("extension", [".ts", ".mpg", ".mkv"])
def test_sound_that_starts_after_ffmpegs_first_look_is_found(tmp_path, extension):
    path = write_video(tmp_path / f"a{extension}", 32, {30: BARK})
    assert onsets_s(path) == pytest.approx([30], abs=0.05)


@pytest.mark.parametrize("extension", [".ts", ".m2ts", ".mpg"])
def test_a_second_track_that_starts_after_ffmpegs_first_look_is_found(tmp_path, extension):
    path = write_video(tmp_path / f"a{extension}", 32, {0: np.tile(SILENCE, 32)}, {30: BARK})
    assert onsets_s(path) == pytest.approx([30], abs=0.05)


def test_a_late_track_of_unstated_kind_is_found(tmp_path):
    path = write_video(tmp_path / "a.m2ts", 16, {8: np.tile(BARK, 6)}, codecs=("mpeg2video", "mp2"))
    assert onsets_s(path) == pytest.approx([8], abs=0.05)


@pytest.mark.parametrize("bit", [0x01, 0x40])
def test_one_damaged_timestamp_moves_nothing(tmp_path, bit):
    path = write_video(tmp_path / "a.ts", 4, {0: np.pad(BARK, (3 * RATE_HZ, 0))}, clock_start_s=50)
    data = bytearray(path.read_bytes())
    packets = [match.start() for match in re.finditer(b"\0\0\1\xc0", data)]
    data[packets[len(packets) // 4] + 10] ^= bit  # in the timestamp, worth 47 s or 50 minutes
    path.write_bytes(data)
    assert onsets_s(path) == pytest.approx([3], abs=0.05)


def test_events_follow_the_picture(captioner, tmp_path):
    events = captioner.caption(write_video(tmp_path / "a.mp4", 10, {4: BARK, 8: RAIN})).events
    starts_s = {event.label: event.start for event in events}
    assert starts_s == pytest.approx({"Bark": 4, "Rain": 8}, abs=0.33)


def test_a_broadcasts_clock_starts_at_its_first_picture(tmp_path):
    path = write_video(tmp_path / "a.ts", 5, {2: BARK}, clock_start_s=50_000)
    assert onsets_s(path) == pytest.approx([2], abs=0.05)


@pytest.mark.parametrize("start_s", [0, 4, 6.5])
@pytest.mark.parametrize("extension", [".ts", ".mpg"])
def test_a_joined_broadcast_waits_for_the_picture_before_it(tmp_path, extension, start_s):
    once = write_video(tmp_path / f"once{extension}", 6, {1: BARK}).read_bytes()
    joined = tmp_path / f"joined{extension}"
    joined.write_bytes(2 * once)
    assert onsets_s(joined, start_s)[-1] == pytest.approx(7, abs=2 / PICTURES_PER_S)


@pytest.mark.parametrize("second_clock_s", [100, 0, 5_000])
@pytest.mark.parametrize("extension", [".ts", ".m2ts", ".mpg"])
@pytest.mark.parametrize("small_file_bytes", [0, 1 << 30], ids=["probed", "searched whole"])
def test_joined_broadcasts_play_one_after_the_other(
    tmp_path, monkeypatch, extension, second_clock_s, small_file_bytes
):
    monkeypatch.setattr(clock_resets, "SMALL_FILE_BYTES", small_file_bytes)
    waves = {0: np.concatenate([SILENCE, BARK, SILENCE, SILENCE])}
    first = write_video(tmp_path / f"1{extension}", 4, waves, clock_start_s=100).read_bytes()
    second = write_video(tmp_path / f"2{extension}", 4, waves, clock_start_s=second_clock_s).read_bytes()
    joined = tmp_path / f"joined{extension}"
    joined.write_bytes(first + second)
    whole_s = onsets_s(joined)
    assert whole_s == pytest.approx([1, 5], abs=0.15)
    assert onsets_s(joined, 4.5) == pytest.approx(whole_s[1:], abs=0.03)


@pytest.mark.parametrize("extension", [".mov", ".mkv", ".mp4", ".ts"])
@pytest.mark.parametrize("unused", [SILENCE, HISS], ids=["silence", "hiss"])
def test_the_track_with_sound_is_taken(captioner, tmp_path, extension, unused):
    timeline = captioner.caption(
        write_video(tmp_path / f"a{extension}", 1, {0: unused}, {0: BARK}, {0: RAIN})
    )
    assert timeline.tags[0].label == "Bark"
    [warning] = timeline.warnings
    assert "it has 3 sound tracks, and track 2 was used because track 1 is silent" in warning


def test_the_default_track_is_taken_if_it_has_sound_anywhere(captioner, tmp_path):
    late_rain = np.concatenate([SILENCE] * 8 + [RAIN])
    path = write_video(tmp_path / "a.mkv", 9, {0: BARK}, {0: late_rain}, default_track=2)
    timeline = captioner.caption(path)
    assert timeline.tags[0].label == "Rain"
    assert timeline.warnings == ("it has 2 sound tracks, and track 2 was used; you can choose another",)


def test_a_long_track_is_judged_by_excerpts_from_all_of_it(monkeypatch, tmp_path):
    monkeypatch.setattr(tracks, "EXCERPTS", 3)
    path = write_video(tmp_path / "a.mov", 9, {0: np.tile(SILENCE, 9)}, {0: np.pad(BARK, (8 * RATE_HZ, 0))})
    with open_file(path) as stream:
        assert stream.track == 2


def test_if_every_track_is_silent_the_caption_is_silence(captioner, tmp_path):
    path = write_video(tmp_path / "a.mov", 1, {0: SILENCE}, {0: SILENCE})
    assert captioner.caption(path).caption == "Silence"


@pytest.fixture
def three_tracks(tmp_path):
    return write_video(tmp_path / "a.mov", 1, {0: SILENCE}, {0: BARK}, {0: RAIN})


@pytest.mark.parametrize(("track", "tag"), [(1, "Silence"), (2, "Bark"), (3, "Rain")])
def test_a_chosen_track_is_captioned_without_a_warning(captioner, three_tracks, track, tag):
    timeline = captioner.caption(three_tracks, track=track)
    assert timeline.tags[0].label == tag
    assert timeline.warnings == ()


def test_the_command_line_chooses_a_track(cli, three_tracks):
    status, output, _ = cli("caption", three_tracks, "--track", 3, "--model", fake_model_folder())
    assert status == 0
    assert "rain" in output.lower()


def test_a_missing_track_fails_only_its_own_file(captioner, three_tracks, tmp_path):
    paths = [str(write(tmp_path / "a.wav", BARK)), str(three_tracks)]
    failure, timeline = captioner.caption_each(paths, Options(track=3))
    assert failure.error == f"{paths[0]}: it has 1 sound track, so there is no track 3"
    assert timeline.tags[0].label == "Rain"


def test_a_missing_track_is_refused_with_the_number_of_tracks(captioner, three_tracks):
    with pytest.raises(AudioError, match="it has 3 sound tracks, so there is no track 4"):
        captioner.caption(three_tracks, track=4)


@pytest.mark.parametrize(("track", "drawn_track"), [(None, 2), (1, 1)])
def test_the_waveform_is_of_the_captioned_track(three_tracks, track, drawn_track):
    drawn = overview.draw_overview_isolated(str(three_tracks), 0, None, lambda: None, track)
    assert drawn.track == drawn_track
    assert drawn.extremes.any() == (drawn_track == 2)
    assert [listed.number for listed in drawn.tracks] == [1, 2, 3]


def test_an_excerpt_is_of_the_chosen_track(three_tracks):
    samples, _ = soundfile.read(save_excerpt(str(three_tracks), 0, 1, track=3))
    np.testing.assert_allclose(samples, RAIN, atol=1e-4)
