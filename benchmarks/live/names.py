"""Names called on their own by eSpeak's voices, and false alerts to them among real speech and sounds."""

import io
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
import soxr

from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ, echo, noise
from act_core.audio.stream import Samples
from act_core.live.alerts.settings import WORD, AlertSettings
from benchmarks.live.day import Day
from benchmarks.live.streams import ROOM_DB, compose, dev_clips

NAMES = ("Laura", "Daniel", "Priya", "Ben", "Sophie", "Mohammed", "Jack", "Olivia", "Carlos", "Ruth")
VOICES = ("en-us", "en-gb+f3", "en-us+m3")
CALL_S, OTHERS = 5, 100


def measure(corpus: Path) -> None:
    watch = AlertSettings({WORD + name: "normal" for name in NAMES})
    day, called = Day(speech="whisper-base", watch=watch), [name for _, name in product(VOICES, NAMES)]
    day.hear(_calls())
    alerts = [
        (line, line.alert == WORD + called[int(line.start // CALL_S)]) for line in day.lines if line.alert
    ]
    caught = [line for line, right in alerts if right]
    print(
        f"Names called alone: {len({line.start // CALL_S for line in caught})} of {len(called)}, "
        f"{sum('may have' in line.text for line in caught)} by their odds; {len(alerts) - len(caught)} wrong"
    )
    clips = dev_clips(corpus)
    spoken = [clip for clip in clips if ids.SPEECH in clip.labels]
    day = Day(speech="whisper-base", watch=watch)
    day.hear(compose([*spoken[:OTHERS], *[c for c in clips if c not in spoken][:OTHERS]], [], gap_s=1.5))
    false = [line.text for line in day.lines if line.alert]
    print(f"Alerts to any of {len(NAMES)} names in {day.ring.now_s / 60:.0f} minutes of others: {false}")


def _calls() -> Iterator[Samples]:
    random = np.random.default_rng(0)
    for voice, name in product(VOICES, NAMES):
        command = ["espeak-ng", "-v", voice, "-s", "150", "--stdout", f"{name}!"]
        said, rate_hz = soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")
        wave = np.pad(soxr.resample(said, rate_hz, RATE_HZ), (RATE_HZ, CALL_S * RATE_HZ))[: CALL_S * RATE_HZ]
        wave = 0.3 * echo(wave, 0.3, 0.4, random) + noise(len(wave), 1, random) * 10 ** (ROOM_DB / 20)
        yield wave.astype(np.float32)
