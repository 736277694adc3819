import numpy as np
import pytest
from fake_tagger import CAT_HZ, DOG_HZ, KNOCK_HZ, RAIN_HZ, SIREN_HZ, fake_captioner, tone

from act_core.timeline import Stage


def provenance(captioner, **options):
    return captioner.caption(tone(DOG_HZ, 1), rate_hz=8_000, **options).provenance


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


def test_only_the_stages_that_ran_are_recorded(fake):
    assert set(provenance(fake)) == {Stage.TAGS, Stage.CAPTIONS, Stage.EMBEDDING}


def test_the_beam_size_is_a_setting_of_the_captions_alone(fake):
    usual = provenance(fake)
    wide = provenance(fake, beam_size=5)
    assert [stage for stage in usual if usual[stage] != wide[stage]] == [Stage.CAPTIONS]


def test_two_taggers_that_share_a_decoder_share_only_its_hash(fake, captioner):
    ours = provenance(fake)
    theirs = provenance(captioner)
    assert [stage for stage in ours if ours[stage].weights_hash == theirs[stage].weights_hash] == [
        Stage.CAPTIONS
    ]


def test_the_hash_does_not_depend_on_the_precision(captioner, exact):
    assert provenance(captioner)[Stage.TAGS].weights_hash == provenance(exact)[Stage.TAGS].weights_hash


def test_sure_sounds_in_a_row_make_a_sure_recording(fake):
    pitches = [DOG_HZ, RAIN_HZ, SIREN_HZ, KNOCK_HZ]
    timeline = fake.caption(np.concatenate([tone(pitch, 10) for pitch in pitches]), rate_hz=8_000)
    assert not timeline.uncertain


def test_silence_does_not_make_a_doubtful_sound_sure(fake):
    timeline = fake.caption(np.concatenate([tone(CAT_HZ, 5), np.zeros(30 * 8_000)]), rate_hz=8_000)
    assert timeline.uncertain
