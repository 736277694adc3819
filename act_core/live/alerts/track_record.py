"""How each built-in alert did in `benchmarks.live`, at normal sensitivity (see docs/benchmarks.md)."""

from act_core.tagging.alert_kinds import UNTESTED

# Real recordings: how many there were, and how many were caught in quiet and under music of equal level.
CAUGHT = {
    "smoke-alarm": (8, 6, 5),
    "siren": (20, 17, 10),
    "doorbell": (6, 5, 0),
    "knock": (13, 13, 4),
    "baby": (18, 17, 10),
    "glass": (18, 8, 7),
    "dog": (20, 14, 11),
}
OTHER_RESULTS = {
    "phone": "Caught 0 of 3 real recordings",
    "alarm-clock": "Caught 5 of 8 real recordings",
    "beep": "Caught 8 of 16 real recordings",
    "horn": "Caught 20 of 24 real recordings",
    "co-alarm": "Tested only on simulated alarms",
    "low-battery": "Tested only on simulated alarms; alerts at the third chirp",
    "water": "Caught 6 of 15 real recordings; alerts after a minute",
}


def result_of(kind: str) -> str:
    if kind not in CAUGHT:
        return OTHER_RESULTS.get(kind, UNTESTED)
    recordings, in_quiet, under_music = CAUGHT[kind]
    return f"Caught {in_quiet} of {recordings} real recordings; {under_music} under music"
