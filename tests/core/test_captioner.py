import re

import numpy as np
import pytest
from recordings import RATE_HZ, write

from act_core import AudioError, CaptionerError
from act_core.timeline import STEP_S
from act_resources import BUILTIN_MODEL, SAMPLES


@pytest.mark.parametrize(("sample", "word"), [("siren", "siren"), ("birds", "bird"), ("knocking", "knock")])
def test_the_built_in_model_names_the_samples(captioner, sample, word):
    assert word in captioner.caption(SAMPLES / f"{sample}.ogg").caption.lower()


def test_the_built_in_model_is_at_most_45_megabytes():
    assert 1e6 < sum(file.stat().st_size for file in BUILTIN_MODEL.iterdir()) <= 45e6


@pytest.mark.parametrize(
    ("source", "pattern"), [("commonvoice", "speak|talk"), ("emotify", "music|play|sing")]
)
def test_a_voice_is_speech_and_a_song_is_music(captioner, shared, source, pattern):
    from act_training.data.corpus import read_clips

    clips = [clip for clip in read_clips(shared / "corpus", "dev") if clip.source == source][:10]
    assert sum(bool(re.search(pattern, captioner.caption(clip.path).caption.lower())) for clip in clips) >= 9


def test_an_array_in_any_layout_is_captioned_as_its_file(captioner, tmp_path, siren):
    expected = captioner.caption(write(tmp_path / "a.wav", siren)).caption
    for array in (siren, np.stack([siren] * 2), np.stack([siren] * 2, 1), (siren * 32_767).astype(np.int16)):
        assert captioner.caption(array, rate_hz=RATE_HZ).caption == expected


def test_wrong_arguments_say_what_to_change(captioner, siren):
    with pytest.raises(AudioError, match="rate_hz"):
        captioner.caption(siren)
    with pytest.raises(CaptionerError, match="beam_size"):
        captioner.caption(siren, rate_hz=RATE_HZ, beam_size=0)
    with pytest.raises(CaptionerError, match="style must be sentence or label"):
        captioner.caption(siren, rate_hz=RATE_HZ, style="poem")
    with pytest.raises(AudioError, match="that part"):
        captioner.caption(siren, rate_hz=RATE_HZ, start_s=60)


def test_options_shape_the_result(captioner, siren):
    timeline = captioner.caption(siren, rate_hz=RATE_HZ, beam_size=5, max_words=2, top_tags=527)
    assert len(timeline.caption.split()) <= 2
    wide = captioner.caption(siren, rate_hz=RATE_HZ, beam_size=5)
    assert len({wide.caption, *(other.caption for other in wide.alternatives)}) == 5
    scores = [tag.score for tag in timeline.tags]
    assert (len(scores), scores) == (527, sorted(scores, reverse=True))


def test_segments_and_events_change_where_the_sound_does(captioner, siren, birds):
    wave = np.concatenate(
        [np.resize(birds, 13 * RATE_HZ), np.zeros(12 * RATE_HZ), np.resize(siren, 14 * RATE_HZ)]
    )
    timeline = captioner.caption(wave, rate_hz=RATE_HZ)
    first, gap, last = timeline.segments
    assert ("bird" in first.caption.lower(), gap.caption, "siren" in last.caption) == (True, "Silence", True)
    assert [first.start, gap.start, last.start, last.end] == pytest.approx([0, 13, 25, 39], abs=0.7)
    assert (first.end, gap.end) == (gap.start, last.start)
    sirens = [event for event in timeline.events if event.label == "Siren"]
    assert (sirens[0].start, sirens[-1].end) == pytest.approx((25, 39), abs=0.7)
    assert "siren" in timeline.caption
    assert "bird" in timeline.caption.lower()


def test_a_region_keeps_the_files_times(captioner, siren, birds):
    timeline = captioner.caption(np.concatenate([birds, siren]), rate_hz=RATE_HZ, start_s=4, end_s=7)
    assert "siren" in timeline.caption
    assert "bird" not in timeline.caption.lower()
    assert [(segment.start, segment.end) for segment in timeline.segments] == [(4, 7)]
    assert min(event.start for event in timeline.events) >= 4


@pytest.mark.parametrize("order", [1, -1])
def test_each_noun_attends_to_its_own_half(captioner, siren, birds, order):
    timeline = captioner.caption(np.concatenate([birds, siren][::order]), rate_hz=RATE_HZ)
    peaks = {heard.word.rstrip("s"): STEP_S * heard.weights.argmax() for heard in timeline.attention}
    first, second = (peaks[noun] for noun in ["bird", "siren"][::order])
    assert first < 4 <= second + STEP_S
    assert not {"a", "and", "then"} & peaks.keys()


def test_progress_is_told_and_can_cancel(captioner, siren):
    told = []

    def progress(heard_s, total_s):
        told.append((heard_s, total_s))
        if heard_s > 15:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        captioner.caption(np.tile(siren, 25), rate_hz=RATE_HZ, progress=progress)
    assert [total_s for _, total_s in told] == [100] * 3
