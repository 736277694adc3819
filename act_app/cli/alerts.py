"""`act-captioner alerts`."""

import sys
from argparse import Namespace

from act_app.cli.choices import agrees
from act_app.cli.live_alerts import flag_value_for
from act_core.errors import CaptionerError
from act_core.live.alerts.takes import read_take
from act_core.live.alerts.taught import find_taught, forget, taught_sounds, teach
from act_core.live.alerts.track_record import result_of
from act_core.tagging.alert_kinds import KINDS, NO_SAFETY_DEVICE, UNTESTED
from act_core.text import count_of


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "teach":
            _teach(arguments.name, arguments.files, replace=arguments.replace)
        case "forget":
            forget(arguments.name)
        case "list":
            _list()
    return 0


def _teach(name: str, paths: list[str], *, replace: bool) -> None:
    takes = [read_take(path) for path in paths]
    existing = find_taught(name)
    if existing and replace:
        question = f"Delete the {count_of(len(existing.takes()), 'recording')} of {existing.name}?"
        if agrees(question) is False:  # with no terminal, the flag is the answer
            raise CaptionerError(f"{existing.name} was not changed")
    sound = teach(name, takes, replace=replace)
    if existing and not replace:
        print(f"Added {count_of(len(takes), 'recording')} to {sound.name}. It now has {len(sound.takes())}.")
    else:
        print(f"Taught {sound.name}. `act-captioner live` alerts to it. In the window, tick it under Alerts.")


def _list() -> None:
    sounds, problems = taught_sounds()
    rows = [(name, result_of(name)) for name in KINDS]
    rows += [(flag_value_for(sound), f"{UNTESTED}: taught by you") for sound in sounds]
    width = max(len(name) for name, _ in rows)
    for name, note in rows:
        print(f"{name:{width}}  {note}")
    for problem in problems:
        print(f"warning: {problem}", file=sys.stderr)
    print(NO_SAFETY_DEVICE, file=sys.stderr)
