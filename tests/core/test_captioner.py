import math
import re

import numpy as np
import pytest
from fake_tagger import DOG_HZ, fake_captioner, tone
from recordings import RATE_HZ, write

from act_core import AudioError, CaptionerError
from act_core.timeline import STEP_S
from act_resources import BUILTIN_MODEL, SAMPLES

BARK = tone(DOG_HZ, 1, RATE_HZ)


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


@pytest.mark.parametrize(("sample", "word"), [("siren", "siren"), ("birds", "bird"), ("knocking", "knock")])
def test_the_built_in_model_names_the_samples(captioner, sample, word):
    assert word in captioner.caption(SAMPLES / f"{sample}.ogg").caption.lower()


def test_the_built_in_model_is_at_most_45_megabytes():
    assert 1e6 < sum(file.stat().st_size for file in BUILTIN_MODEL.iterdir()) <= 45e6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "pattern"), [("commonvoice", "speak|talk"), ("emotify", "music|play|sing")]
)
def test_a_voice_is_speech_and_a_song_is_music(captioner, shared, source, pattern):
    from act_training.data.corpus import read_clips

    clips = [clip for clip in read_clips(shared / "corpus", "dev") if clip.source == source][:10]
    assert sum(bool(re.search(pattern, captioner.caption(clip.path).caption.lower())) for clip in clips) >= 9


@pytest.mark.parametrize(
    "layout",
    [
        lambda wave: wave,
        lambda wave: np.stack([wave, wave]),
        lambda wave: np.stack([wave, wave], axis=1),
        lambda wave: (wave * 32_767).astype(np.int16),
        lambda wave: (wave * 127 + 128).astype(np.uint8),
    ],
    ids=["mono", "channels first", "channels last", "int16", "uint8"],
)
def test_an_array_in_any_layout_is_captioned_as_its_file(fake, tmp_path, layout):
    expected = fake.caption(write(tmp_path / "a.wav", BARK))
    timeline = fake.caption(layout(BARK), rate_hz=RATE_HZ)
    assert timeline.caption == expected.caption
    assert timeline.duration == expected.duration


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"rate_hz": None}, AudioError, "rate_hz"),
        ({"beam_size": 0}, CaptionerError, "beam_size"),
        ({"style": "poem"}, CaptionerError, "style must be sentence or label"),
        ({"start_s": 60}, AudioError, "that part"),
        ({"start_s": -1}, AudioError, "start_s"),
        ({"start_s": math.nan}, AudioError, "start_s"),
        ({"end_s": math.inf}, AudioError, "end_s"),
        ({"track": 0}, CaptionerError, "track must be"),
        ({"track": 2}, AudioError, "no track 2"),
    ],
)
def test_a_wrong_argument_is_named(fake, arguments, error, message):
    with pytest.raises(error, match=message):
        fake.caption(BARK, **{"rate_hz": RATE_HZ} | arguments)


def test_max_words_limits_the_caption(fake):
    assert len(fake.caption(BARK, rate_hz=RATE_HZ, max_words=2).caption.split()) <= 2


def test_the_beam_size_is_the_number_of_different_captions(captioner, siren):
    timeline = captioner.caption(siren, rate_hz=RATE_HZ, beam_size=5)
    assert len({timeline.caption, *(other.caption for other in timeline.alternatives)}) == 5


def test_top_tags_gives_that_many_with_the_best_first(captioner, siren):
    scores = [tag.score for tag in captioner.caption(siren, rate_hz=RATE_HZ, top_tags=527).tags]
    assert len(scores) == 527
    assert scores == sorted(scores, reverse=True)


def test_segments_and_events_change_where_the_sound_does(captioner, siren, birds):
    wave = np.concatenate(
        [np.resize(birds, 13 * RATE_HZ), np.zeros(12 * RATE_HZ), np.resize(siren, 14 * RATE_HZ)]
    )
    timeline = captioner.caption(wave, rate_hz=RATE_HZ)
    first, gap, last = timeline.segments
    assert "bird" in first.caption.lower()
    assert gap.caption == "Silence"
    assert "siren" in last.caption
    assert [first.start, gap.start, last.start, last.end] == pytest.approx([0, 13, 25, 39], abs=0.7)
    assert first.end == gap.start
    assert gap.end == last.start
    sirens = [event for event in timeline.events if event.label == "Siren"]
    assert sirens[0].start == pytest.approx(25, abs=0.7)
    assert sirens[-1].end == pytest.approx(39, abs=0.7)
    assert "siren" in timeline.caption
    assert "bird" in timeline.caption.lower()


def test_a_region_keeps_the_files_times(captioner, siren, birds):
    timeline = captioner.caption(np.concatenate([birds, siren]), rate_hz=RATE_HZ, start_s=4, end_s=7)
    assert "siren" in timeline.caption
    assert "bird" not in timeline.caption.lower()
    [segment] = timeline.segments
    assert segment.start == 4
    assert segment.end == 7
    assert min(event.start for event in timeline.events) >= 4


@pytest.mark.parametrize("order", [1, -1])
def test_each_noun_attends_to_its_own_half(captioner, siren, birds, order):
    timeline = captioner.caption(np.concatenate([birds, siren][::order]), rate_hz=RATE_HZ)
    peaks = {word.word.rstrip("s"): STEP_S * word.weights.argmax() for word in timeline.attention}
    first, second = (peaks[noun] for noun in ["bird", "siren"][::order])
    assert first < 4
    assert second >= 4 - STEP_S
    assert not {"a", "and", "then"} & peaks.keys()


def test_progress_is_reported_and_can_cancel(fake):
    totals_s = []

    def progress(done_s, total_s):
        totals_s.append(total_s)
        if done_s > 15:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fake.caption(np.tile(BARK, 100), rate_hz=RATE_HZ, progress=progress)
    assert totals_s == [100] * 3


def test_progress_does_not_count_time_past_the_end(fake):
    totals_s = set()
    fake.caption(BARK, rate_hz=RATE_HZ, end_s=60, progress=lambda _, total_s: totals_s.add(total_s))
    assert totals_s == {1}
