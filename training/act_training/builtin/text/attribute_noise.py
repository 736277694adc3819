"""Durations and attributes for a scene, about as often as the pipeline is sure of each."""

from collections.abc import Sequence
from random import Random

from act_core.attributes import names
from act_core.attributes.names import Attributes
from act_training.builtin.text.phrases import Manner, manner_of
from act_training.builtin.text.scenes import Scene, Sound

UNMEASURED_SHARE = 0.25  # as in live captions
COUNT_WEIGHTS = (7, 4, 4, 3, 3, 1.5, 1.5, 1.5)


def random_duration_s(sounds: Sequence[Sound], random: Random) -> float:
    [duration_s] = random.choices([0.6, 2, 10, 60], [1, 2, 6, 1] if len(sounds) == 1 else [0, 1, 12, 1])
    return duration_s


def random_attributes(scene: Scene, random: Random) -> Attributes:
    """Any sound can get any of them, so that the decoder learns which to leave unsaid."""
    attributes: dict[str, float | str] = {}
    if random.random() < UNMEASURED_SHARE:
        return attributes
    front = [sound for sound in scene.sounds if not sound.is_background]
    manner = manner_of(front[0].name)
    is_countable = manner in (Manner.CALL, Manner.EVENT) and len(front) == 1

    def maybe(name: str, share: float, weights: Sequence[float] | None = None) -> None:
        if random.random() < share:
            [attributes[name]] = random.choices(names.CHOICES[name], weights)

    if random.random() < (0.5 if is_countable else 0.04):
        [count] = random.choices(range(1, names.MAX_COUNT + 1), COUNT_WEIGHTS)
        count = 1 if scene.duration_s < 1 and random.random() < 0.8 else count
        attributes |= {names.COUNT: count, names.REPETITION: "single" if count == 1 else "repeated"}
    else:
        maybe(names.REPETITION, 0.35 if is_countable else 0.1, (1, 3))
    if attributes.get(names.REPETITION) == "repeated":
        maybe(names.PACE, 0.4)
    else:
        maybe(names.LEVEL, 0.45, (1, 1, 4) if manner is Manner.CONTINUOUS else (1, 2, 2))
    maybe(names.PITCH, 0.3)
    maybe(names.SPACE, 0.35 if is_countable else 0.1, (2, 1))
    maybe(names.MOVEMENT, 0.04)
    if any(manner_of(sound.name) is Manner.MUSIC for sound in scene.sounds):
        if random.random() < 0.45:
            attributes[names.TEMPO_BPM] = random.uniform(55, 165)
        if random.random() < 0.35:
            attributes[names.KEY] = random.choice(["C major", "A minor"])
    return attributes
