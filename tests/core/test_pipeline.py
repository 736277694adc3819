"""Each stage of a result says what made it."""

import pytest
from fake_tagger import DOG_HZ, fake_captioner, tone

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
