"""Set everything up if need be, and run the app: python3 scripts/run.py [ARGS]."""

import sys

from environment import hand_over, prepare

if __name__ == "__main__":
    try:
        prepare(for_tests=False)
        hand_over("-m", "act_app", *sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
