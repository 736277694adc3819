"""The sounds that the app can alert to as it ships. Light enough for `--help` to import."""

from typing import Literal, NamedTuple, get_args

Sensitivity = Literal["low", "normal", "high"]
SENSITIVITIES = get_args(Sensitivity)
TESTED_FROM = 10  # real clips
UNTESTED = "Untested"
NO_SAFETY_DEVICE = "This is no certified safety device. It misses sounds, and raises false alerts."


class Kind(NamedTuple):
    name: str
    labels: tuple[str, ...]  # AudioSet's, with all that they include
    lenience: float  # in logits, chosen on the dev clips; more where a miss is dear
    tested_on: int  # real clips, in `benchmarks.live`
    caught: int  # of those, at normal sensitivity

    @property
    def record(self) -> str:
        if self.tested_on < TESTED_FROM:
            return f"{UNTESTED}: only {self.tested_on} real recordings"
        return f"Caught {self.caught} of {self.tested_on} real recordings"


KINDS = {
    "smoke-alarm": Kind("Smoke or fire alarm", ("Smoke detector, smoke alarm", "Fire alarm"), 1, 14, 6),
    "siren": Kind(
        "Siren",
        ("Siren", "Police car (siren)", "Ambulance (siren)", "Fire engine, fire truck (siren)"),
        2,
        29,
        21,
    ),
    "doorbell": Kind("Doorbell", ("Doorbell",), 2, 13, 10),
    "knock": Kind("Knocking", ("Knock",), -0.5, 8, 7),
    "baby": Kind("Baby crying", ("Baby cry, infant cry",), -1, 16, 15),
    "glass": Kind("Breaking glass", ("Shatter",), 1, 10, 7),
    "dog": Kind("Dog barking", ("Dog",), -0.5, 69, 55),
    "phone": Kind("Phone ringing", ("Telephone bell ringing", "Ringtone"), 0, 3, 1),
}
