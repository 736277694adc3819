"""Run the command line of a checkout, and measure its time and memory. For Linux."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

THIS_CHECKOUT = Path(__file__).parents[2]
POLL_S = 0.1
# So that a warm-up compiles all that a command imports. Without bytecode it can take twice as long to start.
WRITE_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Run:
    elapsed_s: float
    line_times_s: list[float]  # at which each line of its output came
    peak_mb: float

    @property
    def lines_per_s(self) -> float:
        """From the first line on, so that starting up does not count."""
        return (len(self.line_times_s) - 1) / (self.line_times_s[-1] - self.line_times_s[0])


def run_command(*arguments: str | Path, checkout: Path = THIS_CHECKOUT) -> Run:
    command = [sys.executable, "-m", "act_app", *map(str, arguments)]
    packages = os.pathsep.join(str(checkout / folder) for folder in (".", "training", "resources"))
    started = time.perf_counter()
    with (
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=checkout,
            env=os.environ | WRITE_BYTECODE | {"PYTHONPATH": packages},
        ) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak_mb = watcher.submit(_watch_memory, process)
        line_times_s = [time.perf_counter() - started for _ in process.stdout or ()]
        process.wait()
        elapsed_s = time.perf_counter() - started
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(elapsed_s, line_times_s, peak_mb.result())


def run_caption(path: Path, model: str = "builtin", *, checkout: Path = THIS_CHECKOUT) -> Run:
    """It prints a line for each file."""
    return run_command("caption", path, "--model", model, "--format", "json", checkout=checkout)


def _watch_memory(process: subprocess.Popen[bytes]) -> float:
    peak_mb = 0.0
    while process.returncode is None:
        peak_mb = max(peak_mb, _peak_megabytes(process.pid))
        time.sleep(POLL_S)
    return peak_mb


def _peak_megabytes(process: int) -> float:
    """The peak memory of a process, together with that of its children."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
        own = int(status.partition("VmHWM:")[2].split()[0]) / 1e3
    except (OSError, IndexError):  # it has just ended
        return 0
    return own + sum(_peak_megabytes(int(child)) for child in children.split())
