import numpy as np
import pytest
import torch

from act_core.class_ids import DOG, MUSIC, SIREN, SPEECH
from act_core.ontology import audioset
from act_training.builtin.head_targets import HeadTargets
from act_training.builtin.head_tokens import NO_CLIP, TokenKind, Tokens
from act_training.builtin.held_out import folds_by_source
from act_training.builtin.sound.everyday_scenes import EverydayComposer
from act_training.builtin.sound.oscillators import sine
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.sound.scenes import STEP_SAMPLES
from act_training.builtin.train_head import token_probabilities
from act_training.data.corpus import column_of

CAT_IDS = ("ALRMSirn", "METLImpt", "WOODBrk", "WOODImpt")


def clip(labels=(), *, cat_id="", source="", length=None):
    return PoolClip(sine(440)[:length].astype(np.float32), labels, 0.25, True, cat_id, source)


@pytest.fixture
def targets():
    pool = [clip((SIREN,)), clip(cat_id="WOODImpt")]
    return HeadTargets(pool, CAT_IDS, torch.zeros(len(audioset()), len(audioset())))


def test_a_mixture_has_the_labels_of_its_clips(targets):
    classes, _ = targets.of_classes(torch.tensor([[0, 1, NO_CLIP]]))
    assert (classes[0] == 1).nonzero().flatten().tolist() == [column_of(SIREN)]


def test_an_effect_without_labels_counts_against_unrelated_classes(targets):
    _, weights = targets.of_classes(torch.tensor([[1]]))
    assert weights[0, column_of(DOG)] == 1


def test_a_cat_id_shares_its_target_within_its_category(targets):
    [categories] = targets.of_categories(torch.tensor([[1, NO_CLIP]]))
    assert categories.tolist() == pytest.approx([0, 0, 0.1, 0.9])


def test_no_token_with_a_held_out_clip_is_trained_on():
    clip_numbers = torch.tensor([[0, NO_CLIP], [0, 1], [1, NO_CLIP]])
    tokens = Tokens(torch.zeros(3, 1), clip_numbers, torch.full((3,), TokenKind.WHOLE_SCENE))
    probabilities = token_probabilities(tokens, [clip(), clip()], new=[1], held_out=[1])
    assert probabilities.tolist() == [1, 0, 0]


def test_no_source_is_split_between_folds():
    pool = [clip(source=source) for source in "abacab"]
    assert folds_by_source(pool, range(6), 2) == [[0, 2, 4], [1, 5, 3]]


def test_long_scenes_are_often_busy():
    pool = [clip((label,)) for label in (SIREN, DOG, SPEECH, MUSIC)]
    composer = EverydayComposer(pool, {(SIREN,): 10})
    random = np.random.default_rng(0)
    layer_counts = [len(composer.compose(16, random).layers) for _ in range(12)]
    assert max(layer_counts) >= 4


def test_a_one_shot_begins_at_once_and_is_padded_with_zeros():
    composer = EverydayComposer([clip((DOG,), length=800)], {})
    random = np.random.default_rng(0)
    waves = [composer.compose(4, random).wave for _ in range(10)]
    one_shots = [wave for wave in waves if not wave[STEP_SAMPLES:].any()]
    assert len(one_shots) >= 4
