"""Several sounds in one call, and arrays as programs really hold them."""

import numpy as np
import pytest
import soundfile
from fake_tagger import CAT_HZ, DOG_HZ, RAIN_HZ, SIREN_HZ, fake_captioner, tone

from act_core import AudioError, Failure

RATE_HZ = 8_000
CLIPS = [tone(pitch_hz, 1) for pitch_hz in (DOG_HZ, CAT_HZ, RAIN_HZ, SIREN_HZ)]
NAMES = ["Bark", "Meow", "Rain", "Siren"]
PCM = (CLIPS[0] * 32_767).round().astype(np.int16)


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


@pytest.fixture
def rain_file(tmp_path):
    soundfile.write(tmp_path / "rain.wav", CLIPS[2], RATE_HZ)
    return tmp_path / "rain.wav"


@pytest.mark.parametrize("container", [list, np.stack, iter])
def test_each_array_gets_the_timeline_that_it_gets_alone(fake, container):
    alone = [fake.caption(clip, rate_hz=RATE_HZ, style="label").to_dict() for clip in CLIPS]
    together = fake.caption_many(container(CLIPS), rate_hz=RATE_HZ, style="label")
    assert [timeline.to_dict() for timeline in together] == alone


def test_files_arrays_and_pairs_keep_their_order(fake, rain_file):
    sounds = [CLIPS[0], rain_file, (tone(SIREN_HZ, 1, 16_000), 16_000)]
    results = fake.caption_many(sounds, rate_hz=RATE_HZ)
    assert [one.tags[0].label for one in results] == ["Bark", "Rain", "Siren"]
    assert [one.path for one in results] == [None, str(rain_file), None]


def test_a_pair_may_have_its_rate_first(fake):
    [result] = fake.caption_many([(16_000, tone(SIREN_HZ, 1, 16_000))])
    assert result.tags[0].label == "Siren"


def test_a_sound_that_cannot_be_read_costs_only_itself(fake, tmp_path):
    gone, cube, empty, bark = fake.caption_many(
        [tmp_path / "gone.wav", np.zeros((2, 2, 2)), np.zeros(0), CLIPS[0]], rate_hz=RATE_HZ
    )
    assert isinstance(gone, Failure)
    assert cube.error.startswith("array 1: expected numbers on one or two axes")
    assert empty.error.startswith("array 2: it is empty")
    assert bark.tags[0].label == "Bark"


def test_progress_counts_the_sounds(fake):
    calls = []
    fake.caption_many(CLIPS[:2], rate_hz=RATE_HZ, progress=lambda *counts: calls.append(counts))
    assert calls == [(1, 2), (2, 2)]


@pytest.mark.parametrize("sound", ["a.wav", CLIPS[0], np.stack(CLIPS[:2], axis=1), (CLIPS[0], RATE_HZ)])
def test_one_sound_is_not_taken_for_many(fake, sound):
    with pytest.raises(AudioError, match="put it in a list"):
        fake.caption_many(sound, rate_hz=RATE_HZ)


@pytest.mark.parametrize("sounds", [CLIPS, tuple(CLIPS[:2]), [CLIPS[0], CLIPS[1][:500]], ["a.wav", "b.wav"]])
def test_many_sounds_are_not_mixed_into_one(fake, sounds):
    with pytest.raises(AudioError, match="caption_many"):
        fake.caption(sounds, rate_hz=RATE_HZ)


def test_features_hold_the_scores_of_the_tags(fake):
    features = fake.features(CLIPS, rate_hz=RATE_HZ)
    assert [features.labels[column] for column in features.scores.argmax(1)] == NAMES
    tags = fake.caption(CLIPS[1], rate_hz=RATE_HZ, top_tags=1_000).tags
    assert dict(zip(features.class_ids, features.scores[1], strict=True)) == pytest.approx(
        {tag.mid: tag.score for tag in tags}
    )


def test_features_keep_a_row_for_silence_and_for_a_failure(fake, tmp_path):
    features = fake.features([CLIPS[0], np.zeros(RATE_HZ), tmp_path / "gone.wav"], rate_hz=RATE_HZ)
    np.testing.assert_allclose(features.embeddings, [[1, 0, 0, 0, 0, 0], [0] * 6, [np.nan] * 6], atol=1e-3)
    assert list(features.errors) == [2]


def test_no_sounds_give_no_rows(fake):
    assert fake.features([]).scores.shape == (0, 527)


@pytest.mark.parametrize(
    "samples",
    [
        PCM.astype(int),
        PCM.tolist(),
        np.stack([PCM], axis=1).tolist(),
        PCM.astype(np.float32),
        PCM.astype(np.int32) << 16,
    ],
    ids=["default integers", "a list", "a list of frames", "unscaled floats", "32-bit PCM"],
)
def test_16_bit_values_are_read_whatever_holds_them(fake, samples):
    assert fake.caption(samples, rate_hz=RATE_HZ) == fake.caption(PCM, rate_hz=RATE_HZ)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (PCM.astype(np.int32), "fit in 16 bits"),
        (PCM.astype(np.uint32) + 2**15, "fit in 16 bits"),
        (PCM.astype(int) << 8, "bit depth"),
    ],
)
def test_integers_of_an_unknown_depth_are_refused(fake, samples, cause):
    with pytest.raises(AudioError, match=cause):
        fake.caption(samples, rate_hz=RATE_HZ)


def test_the_faint_noise_of_a_24_bit_recording_is_still_silence(fake):
    noise = np.random.default_rng(0).integers(-2, 3, RATE_HZ, np.int32) << 8
    assert fake.caption(noise, rate_hz=RATE_HZ).caption == "Silence"
