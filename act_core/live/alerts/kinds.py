"""The built-in alert sounds. This module loads no model code, so that `--help` can import it."""

from typing import Literal, NamedTuple, get_args

from act_core import class_ids as ids

Sensitivity = Literal["low", "normal", "high"]
SENSITIVITIES: tuple[Sensitivity, ...] = get_args(Sensitivity)
MIN_TEST_CLIPS = 10  # a kind with fewer is shown as untested
UNTESTED = "Untested"
NO_SAFETY_DEVICE = "This is not a certified safety device. It can miss sounds and raise false alerts."


class AlertKind(NamedTuple):
    name: str
    class_ids: tuple[str, ...]
    bias: float  # added to its logit. Tuned on the dev clips, and higher where a miss costs more.
    test_clips: int  # real recordings in `benchmarks.live`
    detected_clips: int  # of those, at normal sensitivity

    @property
    def test_result(self) -> str:
        if self.test_clips < MIN_TEST_CLIPS:
            return f"{UNTESTED}: only {self.test_clips} real recordings"
        return f"Detected {self.detected_clips} of {self.test_clips} real recordings"


# In the order of the alert head's outputs. Settings store the keys.
KINDS = {
    "smoke-alarm": AlertKind("Smoke or fire alarm", (ids.SMOKE_DETECTOR, ids.FIRE_ALARM), 1, 14, 6),
    "siren": AlertKind("Siren", (ids.SIREN, ids.POLICE_CAR, ids.AMBULANCE, ids.FIRE_ENGINE), 2, 29, 21),
    "doorbell": AlertKind("Doorbell", (ids.DOORBELL,), 2, 13, 10),
    "knock": AlertKind("Knocking", (ids.KNOCK,), -0.5, 8, 7),
    "baby": AlertKind("Baby crying", (ids.BABY_CRY,), -1, 16, 15),
    "glass": AlertKind("Breaking glass", (ids.SHATTER,), 1, 10, 7),
    "dog": AlertKind("Dog barking", (ids.DOG,), -0.5, 69, 55),
    "phone": AlertKind("Phone ringing", (ids.TELEPHONE_BELL_RINGING, ids.RINGTONE), 0, 3, 1),
}
