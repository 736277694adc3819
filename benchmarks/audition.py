"""Stepping through sounds, and splitting takes: python -m benchmarks.audition CORPUS [--only PART...].

The `stepping` part opens the real window and plays to the default loudspeaker.
"""

import csv
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import soundfile
import soxr

from act_core.audio.stream import Samples
from act_core.audio.takes import find_takes
from benchmarks.event_loop import pause, wait
from benchmarks.reporting import report, run_parts

RATE_HZ = 48_000
SOUNDS = 30
FORMATS = (("wav", 48_000, "PCM_24"), ("wav", 96_000, "PCM_24"), ("flac", 44_100, "PCM_16"))
STEP_S = 0.3  # between keys, so that each interrupts a sound
TARGET_MS = 50
TAKES = range(3, 9)
GAPS_S = (0.4, 2)
LONGEST_TAKE_S = 4
NOISE_DB = {"digital silence": -200, "noise at -60 dB": -60, "noise at -45 dB": -45}  # from the peak


def effects(corpus: Path, split: str = "dev") -> list[dict[str, str]]:
    with (corpus / "effects.csv").open(encoding="utf-8") as table:
        return [row for row in csv.DictReader(table) if row["split"] == split]


def read(path: Path, rate_hz: int = RATE_HZ) -> Samples:
    wave, file_rate_hz = soundfile.read(path, dtype="float32")
    resampled: Samples = soxr.resample(wave, file_rate_hz, rate_hz)
    return resampled


def measure_stepping(corpus: Path) -> None:
    """From the key's event until the sound device is given the next sound's first samples."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ACT_CAPTIONER_HOME"] = str(Path(folder, "home"))
        sounds = Path(folder, "sounds")
        sounds.mkdir()
        for number, row in enumerate(effects(corpus)[::16][:SOUNDS]):
            suffix, rate_hz, subtype = FORMATS[number % len(FORMATS)]
            stereo = np.outer(read(corpus / row["file"], rate_hz), [0.8, 0.6])
            soundfile.write(sounds / f"{number:02}.{suffix}", stereo, rate_hz, subtype)
        first_ms, *delays_ms = _step_through(sounds)
    median, percentile_95 = np.percentile(delays_ms, [50, 95])
    print(
        f"Up or Down to sound: median {median:.0f} ms; 95% under {percentile_95:.0f} ms; "
        f"{np.mean(np.array(delays_ms) < TARGET_MS):.0%} under {TARGET_MS} ms (n = {len(delays_ms)}). "
        f"The first, which opens the device: {first_ms:.0f} ms"
    )


def _step_through(sounds: Path) -> list[float]:
    import sounddevice
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from act_app.window.launch import begin, open_window

    _app, window = open_window()
    controller = window.controller
    begin(window, [str(sounds)])
    wait(lambda: controller.total == SOUNDS and not controller.batch and not controller.worker.task.busy)
    window.sounds.table.select_row(0)
    pause(1)
    first_writes: list[float | None] = []  # since each start of the stream
    start, write = sounddevice.OutputStream.start, sounddevice.OutputStream.write

    def note_start(stream: Any) -> None:
        first_writes.append(None)
        start(stream)

    def note_write(stream: Any, samples: Samples) -> None:
        write(stream, samples)
        first_writes[-1] = first_writes[-1] or time.perf_counter()

    def press(key: Qt.Key) -> float:
        earlier = len(first_writes)
        pressed = time.perf_counter()
        QTest.keyClick(window.sounds.table, key)
        wait(lambda: any(first_writes[earlier:]) or window.notices.messages)
        if not (heard := first_writes[-1] if first_writes[earlier:] else None):
            raise SystemExit(window.notices.messages[0])
        pause(STEP_S)
        return 1_000 * (heard - pressed)

    try:
        with patch.multiple(sounddevice.OutputStream, start=note_start, write=note_write):
            return [press(key) for key in (Qt.Key.Key_Down, Qt.Key.Key_Up) for _ in range(SOUNDS - 1)]
    finally:
        window.close()


def measure_takes(corpus: Path) -> None:
    for split in ("dev", "train"):
        print(f"The {split} effects:")
        _measure_takes(corpus, split)


def _measure_takes(corpus: Path, split: str) -> None:
    """The takes of each effect are joined with pauses. A take is right if it holds one of them, whole."""
    groups = defaultdict(list)
    for row in effects(corpus, split):
        if float(row["seconds"]) < LONGEST_TAKE_S:
            groups[row["group"]].append(corpus / row["file"])
    waves = [list(map(read, paths[: TAKES[-1]])) for paths in groups.values() if len(paths) >= TAKES[0]]
    for name, noise_db in NOISE_DB.items():
        random = np.random.default_rng(0)
        files = [_found_whole(takes, noise_db, random) for takes in waves]
        report(f"Takes found whole, in {name}", (found for file in files for found in file))
        report("  files with every take right", map(all, files))


def _found_whole(takes: list[Samples], noise_db: float, random: np.random.Generator) -> list[bool]:
    """Whole means that one region, and no other, holds 99% of its energy and none of its neighbours."""
    padded = [np.pad(take, (round(random.uniform(*GAPS_S) * RATE_HZ), 0)) for take in takes]
    ends = np.cumsum([len(take) for take in padded])
    clean = np.concatenate(padded)
    noise = np.abs(clean).max() * 10 ** (noise_db / 20) * random.standard_normal(len(clean), np.float32)
    regions = np.array(find_takes([(clean + noise)[:, None]], RATE_HZ)).reshape(-1, 2) * RATE_HZ
    spans = np.column_stack([ends - [len(take) for take in takes], ends])
    overlaps = (regions[:, :1] < spans[:, 1]) & (regions[:, 1:] > spans[:, 0])  # [regions, takes]
    found = []
    for take, overlapping in zip(takes, overlaps.T, strict=True):
        is_alone = overlapping.sum() == 1 and overlaps[overlapping].sum() == 1
        first, last = regions[overlapping][0].astype(int) if is_alone else (0, 0)
        found.append(bool(np.square(clean[first:last]).sum() >= 0.99 * np.square(take).sum()))
    return found


if __name__ == "__main__":
    run_parts(__doc__, {"stepping": measure_stepping, "takes": measure_takes})
