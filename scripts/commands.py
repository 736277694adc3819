"""Run the set-up's commands in the project's folder. Standard output is kept for captions."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def succeeds(command: list[str], *, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0


def output_of(command: list[str]) -> str:
    """Whether or not it succeeds."""
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True)
    return done.stdout.decode(errors="replace")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
