"""Set everything up if need be, and run the app: python3 scripts/run.py [ARGS]."""

import sys

from environment import exec_in_venv, prepare


def needs_research(arguments: list[str]) -> bool:
    """A recipe in a file, or a run to resume, may be of any kind."""
    command = arguments[0] if arguments else None
    return command == "evaluate" or (command == "train" and "finetune" not in arguments)


if __name__ == "__main__":
    try:
        prepare(for_research=needs_research(sys.argv[1:]))
        exec_in_venv("-m", "act_app", *sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
