"""Turn `--alert` and `--alert-word` into `AlertSettings`."""

from collections.abc import Sequence

from act_core.live.alerts.keys import BUILTIN_KEYS, DEFAULT_KEYS, AlertKey, Trigger
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.spelling import plain_words
from act_core.live.alerts.taught import TaughtSound, comparable_name, taught_sounds
from act_core.ontology import audioset
from act_core.tagging.alert_kinds import KINDS, SENSITIVITIES, Sensitivity
from act_core.text import one_line

NO_SOUNDS = "none"
BUILTIN_PREFIX = "builtin:"


class AlertFlagError(ValueError):
    """A flag's value that names no alert."""


def alert_settings(sounds: Sequence[str] | None, words: Sequence[str], default: Sensitivity) -> AlertSettings:
    """`sounds` is None if `--alert` was not given, and the default and the taught sounds are then on."""
    taught, _ = taught_sounds()
    chosen: dict[AlertKey, Sensitivity] = {}
    if sounds is None:
        chosen = dict.fromkeys([*DEFAULT_KEYS, *(sound.key for sound in taught)], default)
    for value in sounds or ():
        chosen |= _parse_sound(value, default, taught)
    for value in words:
        word, sensitivity = _split_sensitivity(value, default)
        if not plain_words(word):
            raise AlertFlagError(f"--alert-word {value!r} has no word in it")
        chosen[AlertKey.word(one_line(word))] = sensitivity
    return AlertSettings(chosen)


def flag_value_for(sound: TaughtSound) -> str:
    """The value of `--alert` that chooses this sound alone."""
    is_ambiguous = comparable_name(sound.name) in (*KINDS, NO_SOUNDS)
    return str(sound.key) if is_ambiguous else sound.name


def _parse_sound(
    value: str, default: Sensitivity, taught: Sequence[TaughtSound]
) -> dict[AlertKey, Sensitivity]:
    if comparable_name(value) == NO_SOUNDS:
        return {}
    if keys := _sounds_named(value, taught):  # first, since a taught sound's name may have "=" in it
        return dict.fromkeys(keys, default)
    name, sensitivity = _split_sensitivity(value, default)
    if keys := _sounds_named(name, taught):
        return dict.fromkeys(keys, sensitivity)
    choices = ", ".join([*KINDS, *map(flag_value_for, taught)])
    raise AlertFlagError(
        f"there is no alert called {name!r}: choose from {choices}, or name one of AudioSet's classes"
    )


def _sounds_named(name: str, taught: Sequence[TaughtSound]) -> list[AlertKey]:
    """A name that a built-in and a taught sound share means both, unless it has a prefix."""
    wanted = comparable_name(name)
    keys = [key for key in BUILTIN_KEYS if wanted in (key.name, BUILTIN_PREFIX + key.name)]
    for sound in taught:
        if wanted in (comparable_name(sound.name), comparable_name(str(sound.key))):
            keys.append(sound.key)
    return keys or _classes_named(name)


def _classes_named(name: str) -> list[AlertKey]:
    """A class that a model was fine-tuned to know is named by its id, as "class:user:Kettle"."""
    name = name.strip()
    if name.startswith(Trigger.CLASS.value + Trigger.TAUGHT_SOUND.value):
        return [AlertKey.parse(name)]
    found = audioset().find(name.removeprefix(Trigger.CLASS.value))
    return [AlertKey.of_class(found.mid)] if found else []


def _split_sensitivity(value: str, default: Sensitivity) -> tuple[str, Sensitivity]:
    name, equals_sign, suffix = value.rpartition("=")
    if not equals_sign:
        return value, default
    for sensitivity in SENSITIVITIES:
        if suffix.strip().lower() == sensitivity:
            return name, sensitivity
    raise AlertFlagError(f"{value!r}: the sensitivity after = must be low, normal or high")
