import numpy as np

from act_core.evidence import Hearing, Passage

SPEECH, MAN, WOMAN, DOG, SIREN = 0, 1, 2, 74, 396


def sounds(heard, **options):
    """From each class's score, and its first and last step of ten."""
    track = np.zeros((10, 527), np.float32)
    for index, (score, first, last) in heard.items():
        track[first : last + 1, index] = score
    return {sound.class_index: sound for sound in Passage.of(Hearing(track.max(0), track)).sounds(**options)}


def test_times_are_given_only_where_there_is_an_order():
    assert sounds({DOG: (0.9, 0, 4), SIREN: (0.6, 5, 9)})[SIREN].span == (0.5, 1)
    assert sounds({DOG: (0.9, 0, 9), SIREN: (0.6, 5, 9)})[SIREN].span is None
    assert sounds({DOG: (0.9, 0, 4), SIREN: (0.25, 5, 9)})[SIREN].span is None


def test_a_speaker_is_told_only_where_the_scores_clearly_favour_one():
    assert sounds({SPEECH: (0.8, 0, 9), MAN: (0.001, 0, 9), WOMAN: (0.009, 0, 9)})[WOMAN].score > 0.5
    assert sounds({SPEECH: (0.8, 0, 9), MAN: (0.006, 0, 9), WOMAN: (0.009, 0, 9)}).keys() == {SPEECH}
    assert sounds({DOG: (0.8, 0, 9), WOMAN: (0.009, 0, 9)}).keys() == {DOG}


def test_a_taught_sound_is_told_only_when_it_is_likelier_than_not():
    assert sounds({DOG: (0.3, 0, 9), 525: (0.45, 0, 9), 526: (0.5, 0, 9)}, taught=2).keys() == {DOG, 526}
