"""Set everything up if need be, and run the tests: python3 scripts/test.py [PYTEST ARGS]."""

import os
import sys

from commands import ROOT
from environment import exec_in_venv, prepare

if __name__ == "__main__":
    try:
        prepare(for_tests=True)
        os.chdir(ROOT)
        # Otherwise each process's idle torch threads spin, and take the cores from the other.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process would compile the libraries again
        exec_in_venv(
            "-m", "pytest", "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder", *sys.argv[1:]
        )
    except KeyboardInterrupt:
        sys.exit(130)
