"""The head of a fine-tuning, on points that stand for embeddings."""

import pytest
import torch

from act_core.tagging.taught.background import Background
from act_core.tagging.taught.head import TAUGHT_WIDTH
from act_training.finetune.head import Negatives, SoundEmbeddings, fit_sounds

NONE = torch.zeros(0, TAUGHT_WIDTH)
AXES = torch.eye(TAUGHT_WIDTH)
GROWL = 14 * AXES[0] + 14 * AXES[1]
NEAR_MISS = 14 * AXES[0] + 14 * AXES[2]  # such as another effect from the same pack


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def around(centre, count):
    return centre + torch.randn(count, TAUGHT_WIDTH)


def matched(centre, *, library=NONE, counter_examples=NONE):
    background = Background(AXES, torch.zeros(TAUGHT_WIDTH), around(0, 2_000))
    sound = SoundEmbeddings(around(GROWL, 10), counter_examples)
    head = fit_sounds([sound], Negatives(background, around(0, 50), library))
    return (head(around(centre, 500)) > 0).float().mean()


def test_a_near_miss_is_matched_if_nothing_speaks_against_it():
    assert matched(NEAR_MISS) > 0.5


@pytest.mark.parametrize(("against", "count"), [("library", 300), ("counter_examples", 5)])
def test_near_misses_that_it_has_met_are_not_matched(against, count):
    assert matched(NEAR_MISS, **{against: around(NEAR_MISS, count)}) < 0.01


@pytest.mark.parametrize(("against", "count"), [("library", 300), ("counter_examples", 5)])
def test_the_sound_is_still_found_beside_its_near_misses(against, count):
    assert matched(GROWL, **{against: around(NEAR_MISS, count)}) > 0.95


def test_more_of_the_sound_in_the_library_does_not_hide_it():
    assert matched(GROWL, library=torch.cat([around(GROWL, 30), around(0, 200)])) > 0.95


def test_two_alike_sounds_that_the_background_holds_are_not_swapped():
    voice = 3 * AXES[:60].sum(0)
    man = voice + 1.5 * AXES[60:80].sum(0)
    woman = voice + 1.5 * AXES[80:100].sum(0)
    points = torch.cat([around(0, 1_800), around(man, 100), around(woman, 100)])
    background = Background(AXES, torch.zeros(TAUGHT_WIDTH), points)
    sounds = [SoundEmbeddings(around(centre, 10), NONE) for centre in (man, woman)]
    head = fit_sounds(sounds, Negatives(background, around(0, 50), NONE))
    assert (head(around(man, 500)).argmax(1) == 1).float().mean() < 0.05
