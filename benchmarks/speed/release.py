"""This checkout beside a release's, in turns: python -m benchmarks.speed.release CORPUS RELEASE_CHECKOUT.

EfficientAT must be installed. It prints the rows of a table.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import soundfile

from act_core.model_store.catalogue import find_models
from benchmarks.speed.commands import THIS_CHECKOUT, Run, run_caption, run_command
from benchmarks.speed.folder import write_effects, write_wavs
from benchmarks.speed.long_file import write_mp3

FUSED = "builtin+efficientat"
COLD_STARTS = 3


def in_turns(commands: list[Callable[[], Run]], rounds: int) -> list[list[Run]]:
    """Each command's runs. They alternate, since a shared host's speed drifts."""
    by_round = [[command() for command in commands] for _ in range(rounds)]
    return [list(runs) for runs in zip(*by_round, strict=True)]


def print_row(work: str, form: str, old: float, new: float) -> None:
    print(f"| {work} | {form.format(old)} | {form.format(new)} | {new / old:.2f} |", flush=True)


def beside(release: Path, path: Path) -> list[Callable[[], Run]]:
    return [partial(run_caption, path, checkout=checkout) for checkout in (release, THIS_CHECKOUT)]


def measure_clips(release: Path, clips: list[Path], rounds: int) -> None:
    folder = clips[0].parent
    clip_s = sum(soundfile.info(clip).duration for clip in clips) / len(clips)
    by_command = in_turns([*beside(release, folder), partial(run_caption, folder, FUSED)], rounds)
    old, new, fused = (clip_s * median(run.lines_per_s for run in runs) for runs in by_command)
    print_row(f"{len(clips)} WAVs of 10 s", "{:.0f} times real time", old, new)
    print_row("The same, fused, beside the release's built-in alone", "{:.0f} times real time", old, fused)


def measure_effects(release: Path, effects: list[Path], rounds: int) -> None:
    by_command = in_turns(beside(release, effects[0].parent), rounds)
    old, new = (median(run.lines_per_s for run in runs) for runs in by_command)
    print_row(f"{len(effects)} effects of about 1 s", "{:.0f} files a second", old, new)


def measure_cold_start(release: Path, clip: Path) -> None:
    old, new = (
        median(run.elapsed_s for run in runs) for runs in in_turns(beside(release, clip), COLD_STARTS)
    )
    print_row("`caption` of one 10 s file, from start to exit", "{:.1f} s", old, new)


def measure_batch_memory(release: Path, clips: Path, scratch: Path) -> None:
    old, new = (
        run_command("batch", clips, "--model", "builtin", "--library", scratch / library, checkout=checkout)
        for library, checkout in (("old.db", release), ("new.db", THIS_CHECKOUT))
    )
    print_row("Peak memory of `batch` on the 10 s WAVs", "{:.0f} MB", old.peak_mb, new.peak_mb)


def measure_mp3(release: Path, mp3: Path, duration_s: float) -> None:
    old, new = (command() for command in beside(release, mp3))
    speeds = duration_s / old.elapsed_s, duration_s / new.elapsed_s
    print_row(f"An MP3 of {duration_s / 60:.0f} minutes", "{:.0f} times real time", *speeds)
    print_row("Peak memory for the MP3", "{:.0f} MB", old.peak_mb, new.peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("release", type=lambda folder: Path(folder).resolve())
    parser.add_argument("--rounds", type=int, default=2, help="for each folder")
    parser.add_argument("--mp3-minutes", type=float, default=60)
    arguments = parser.parse_args()
    corpus, release = arguments.corpus, arguments.release
    find_models(FUSED)  # so that its absence is reported at once

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ("clips", "effects"):
            (scratch / name).mkdir()
        clips = write_wavs(corpus, scratch / "clips")
        in_turns(beside(release, clips[0]), rounds=1)  # to compile all that each imports
        print("| Work | Release | Now | Ratio |\n|---|---|---|---|")
        measure_clips(release, clips, arguments.rounds)
        measure_effects(release, write_effects(corpus, scratch / "effects"), arguments.rounds)
        measure_cold_start(release, clips[0])
        measure_batch_memory(release, scratch / "clips", scratch)
        mp3 = scratch / "long.mp3"
        measure_mp3(release, mp3, write_mp3(mp3, corpus, arguments.mp3_minutes / 60))


if __name__ == "__main__":
    main()
