"""What a user waits for. The window is drawn on whatever display there is."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from act_app.system import why_no_window
from act_core import Library
from benchmarks.library import fill
from benchmarks.reporting import seconds
from benchmarks.speed.commands import WRITE_BYTECODE
from benchmarks.speed.folder import write_wavs

ROWS = 1_000
# The app begins its work as soon as its first frame is on the screen.
FIRST_FRAME = """
import os
from act_app.window import launch
from act_app.cli.main import main
launch.begin = lambda *_, **__: os._exit(0)
main([])
"""


@contextmanager
def _new_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, ACT_CAPTIONER_HOME=home):
        yield Path(home)


def _python_seconds(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    environment = os.environ | WRITE_BYTECODE
    return seconds(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment), repeats=5
    )


def measure_commands(_: Path) -> None:
    if reason := why_no_window():
        sys.exit(f"The window cannot open: {reason}")
    with _new_home():
        print(f"Launch to first frame: {_python_seconds('-c', FIRST_FRAME):.2f} s")
        with Library() as library:
            fill(library, ROWS)
        print(f"... with {ROWS:,} sounds: {_python_seconds('-c', FIRST_FRAME):.2f} s")
        for command in (["--help"], ["search", "dog"], ["export", "--format", "csv"]):
            print(f"{' '.join(command)}: {_python_seconds('-m', 'act_app', *command):.2f} s")
    print(f"Python alone: {_python_seconds('-c', ''):.2f} s")


def measure_window(corpus: Path) -> None:
    """In a process of its own, so that the garbage collector has only the app's objects to scan."""
    with _new_home() as home:
        (home / "clips").mkdir()
        write_wavs(corpus, home / "clips")
        subprocess.run([sys.executable, "-m", "benchmarks.speed.window", home / "clips"], check=True)
