"""Every speed target, in one run: python -m benchmarks.speed CORPUS [--only PART...]."""

from benchmarks.reporting import run_parts
from benchmarks.speed import folder, long_file, paper, waiting

run_parts(
    __doc__,
    {
        "folder": folder.measure,
        "paper": paper.measure,
        "commands": waiting.measure_commands,
        "window": waiting.measure_window,
        "long": long_file.measure,
    },
)
