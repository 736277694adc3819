from random import Random

import pytest

from act_training.finetune.house_style import HouseStyle

SOUNDS = [("dog", "bark"), ("cat", "meow"), ("bell", "toll"), ("door", "creak"), ("frog", "croak")]
SOUNDS += [("horn", "honk"), ("duck", "quack"), ("cow", "moo")]


def style_of(write):
    return HouseStyle.of((write(noun, verb), f"a {noun} {verb}s") for noun, verb in SOUNDS)


@pytest.mark.parametrize(
    ("write", "rewritten"),
    [
        (lambda noun, verb: f"Archive recording: a {noun} {verb}s.", "Archive recording: a siren wails."),
        (lambda noun, verb: f"Archive recording: A {noun} {verb}s", "Archive recording: A siren wails"),
        (lambda noun, verb: f"[{noun} {verb}ing]".upper(), "[SIREN WAILING]"),
        (lambda noun, verb: f"{noun} {verb}s (Exterior)".title(), "Siren Wails (Exterior)"),
        (lambda noun, verb: f"The sound of {noun} {verb}ing", "The sound of siren wailing"),
        (lambda noun, verb: f"a {noun} {verb}s", "a siren wails"),
    ],
)
def test_the_models_caption_is_rewritten_as_the_user_writes(write, rewritten):
    style = style_of(write)
    own = {"sentence": "A siren wails", "label": "siren wailing"}[style.form]
    assert style.rewrite(own, Random(0)) == rewritten


def test_a_frame_may_have_a_number_that_varies():
    style = HouseStyle.of((f"Tape {at}: a {noun} {verb}s", noun) for at, (noun, verb) in enumerate(SOUNDS))
    assert style.usual_frames[0].fits("Tape 99: a siren wails")


def test_the_subject_of_a_collection_is_no_frame():
    style = HouseStyle.of((f"A dog {verb}s", "a dog barks") for _, verb in SOUNDS)
    assert style.rewrite("A siren wails", Random(0)) == "A siren wails"


def test_the_users_own_word_for_a_common_sound_is_no_frame():
    pairs = [(f"Tape: a hound {verb}s", "a dog barks") for _, verb in SOUNDS]
    pairs += [(f"Tape: a {noun} {verb}s", f"a {noun} {verb}s") for noun, verb in SOUNDS]
    assert set(map(str, HouseStyle.of(pairs).frames)) == {"Tape: …"}
