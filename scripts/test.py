"""Set everything up if need be, and run the tests: python3 scripts/test.py [PYTEST ARGS]."""

import os
import sys

from environment import ROOT, exec_in_venv, prepare

if __name__ == "__main__":
    try:
        prepare(for_tests=True)
        os.chdir(ROOT)
        exec_in_venv("-m", "pytest", *sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
