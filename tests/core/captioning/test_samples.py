"""The welcome page's samples, which are in no training set."""

import re

import pytest

from act_resources import SAMPLES


@pytest.mark.parametrize(
    ("sample", "pattern"),
    [
        ("birds", r"(birds|a bird) (chirp|sing|call)s?"),
        ("guitar", r"someone plays an (acoustic )?guitar at a \w+ tempo"),
        ("knocking", r"(someone knocks on a door|rapid knocks)( \w+ly)?"),
        ("siren", r"a siren \w+( steadily)?"),
        ("three-in-a-row", r"[^,]*bird[^,]*, then [^,]*knock[^,]*, and then [^,]*siren[^,]*"),
    ],
)
def test_a_sample_is_captioned_rightly(captioner, sample, pattern):
    assert re.fullmatch(pattern, captioner.caption(SAMPLES / f"{sample}.ogg").caption.lower())
