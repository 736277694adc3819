"""`act-captioner alerts`."""

import sys
from argparse import Namespace

import numpy as np

from act_core.audio.files.opening import open_file
from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples
from act_core.errors import AudioError
from act_core.live.alerts.kinds import KINDS, NO_SAFETY_DEVICE, UNTESTED
from act_core.live.alerts.taught import RATE_HZ, forget, taught_sounds, teach, trimmed

LOOKED_AT_S = 60


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "teach":
            sound = teach(arguments.name, list(map(_take, arguments.files)))
            print(
                f"Taught {sound.name}. `act-captioner live` alerts to "
                "it; in the window, tick it under Alerts."
            )
        case "forget":
            forget(arguments.name)
        case "list":
            sounds, problems = taught_sounds()
            rows = {key: kind.test_result for key, kind in KINDS.items()}
            rows |= {sound.name: f"{UNTESTED}: you taught it" for sound in sounds}
            print(*(f"{name:{max(map(len, rows))}}  {note}" for name, note in rows.items()), sep="\n")
            print(
                *(f"warning: {problem}" for problem in problems), NO_SAFETY_DEVICE, sep="\n", file=sys.stderr
            )
    return 0


def _take(path: str) -> Samples:
    with open_file(path) as stream:
        blocks = to_mono(stream.blocks(0, LOOKED_AT_S), from_hz=stream.rate_hz, to_hz=RATE_HZ)
        wave = np.concatenate([np.zeros(0, np.float32), *blocks])
    try:
        return trimmed(wave)
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error
