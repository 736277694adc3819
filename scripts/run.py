"""Set everything up if need be, and run the app: python3 scripts/run.py [ARGS]."""

import sys

from environment import exec_in_venv, prepare

if __name__ == "__main__":
    try:
        prepare(for_tests=False)
        exec_in_venv("-m", "act_app", *sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
