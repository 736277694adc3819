"""The built-in alert sounds. This module loads no model code, so that `--help` can import it."""

from typing import Literal, NamedTuple, get_args

from act_core import class_ids as ids

Sensitivity = Literal["low", "normal", "high"]
SENSITIVITIES: tuple[Sensitivity, ...] = get_args(Sensitivity)
UNTESTED = "Untested"
NO_SAFETY_DEVICE = "This is not a certified safety device. It can miss sounds and raise false alerts."


class AlertKind(NamedTuple):
    name: str
    class_ids: tuple[str, ...] = ()  # none for a sound that is known only by its pattern
    is_default: bool = True  # the others are so common in a home that the user has to ask for them
    is_urgent: bool = False  # life may depend on it
    lasts_s: float = 0  # it raises an alert only once it has gone on for this long
    pause_s: float = 8  # if it comes back after this long, it alerts again
    reminder_s: float = 60  # if it goes on, it alerts this often


class ByBackdrop(NamedTuple):
    """A value for each thing that may be going on behind a sound."""

    quiet: float
    music: float
    speech: float


# Settings store the keys.
KINDS = {
    "smoke-alarm": AlertKind("Smoke or fire alarm", (ids.SMOKE_DETECTOR, ids.FIRE_ALARM), is_urgent=True),
    "co-alarm": AlertKind("Carbon monoxide alarm", is_urgent=True),
    "low-battery": AlertKind("Alarm battery low", pause_s=300, reminder_s=900),
    "siren": AlertKind("Siren", (ids.SIREN, ids.POLICE_CAR, ids.AMBULANCE, ids.FIRE_ENGINE)),
    "doorbell": AlertKind("Doorbell", (ids.DOORBELL,)),
    "knock": AlertKind("Knocking", (ids.KNOCK,)),
    "baby": AlertKind("Baby crying", (ids.BABY_CRY,)),
    "glass": AlertKind("Breaking glass", (ids.SHATTER,)),
    "dog": AlertKind("Dog barking", (ids.DOG,)),
    "phone": AlertKind("Phone ringing", (ids.TELEPHONE_BELL_RINGING, ids.RINGTONE)),
    "alarm-clock": AlertKind("Alarm clock", (ids.ALARM_CLOCK,)),
    "beep": AlertKind("Timer or appliance beep", (ids.BEEP,), is_default=False),
    "water": AlertKind(
        "Water left running", (ids.WATER_TAP, ids.SINK, ids.BATHTUB), lasts_s=60, reminder_s=300
    ),
    "horn": AlertKind("Car horn", (ids.VEHICLE_HORN, ids.AIR_HORN), is_default=False),
    "scream": AlertKind("Shout or scream", (ids.SCREAMING, ids.SHOUT, ids.YELL), is_default=False),
}
DEFAULT_KINDS = tuple(key for key, kind in KINDS.items() if kind.is_default)
LEARNED_KINDS = {key: kind for key, kind in KINDS.items() if kind.class_ids}  # in the alert head's order

# Added to each logit. `python -m benchmarks.live CORPUS --only thresholds` chooses them.
BIASES = {
    "smoke-alarm": ByBackdrop(-1.7, -1.4, -1.2),
    "siren": ByBackdrop(1.5, 1.3, 1.5),
    "doorbell": ByBackdrop(1.5, 0.2, 1.7),
    "knock": ByBackdrop(-0.6, 1.7, 2.0),
    "baby": ByBackdrop(-0.8, 1.2, -0.2),
    "glass": ByBackdrop(-0.7, 2.0, 1.5),
    "dog": ByBackdrop(-0.7, 2.6, 0.1),
    "phone": ByBackdrop(-0.4, 0.5, 2.3),
    "alarm-clock": ByBackdrop(-1.2, -0.4, -0.3),
    "beep": ByBackdrop(-0.5, -0.1, 1.6),
    "water": ByBackdrop(-2.0, 0.6, 0.1),
    "horn": ByBackdrop(1.0, 0.2, 1.9),
    "scream": ByBackdrop(-0.2, 0.8, 1.6),
}
