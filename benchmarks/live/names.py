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
from act_core.audio.acoustics import RATE_HZ, add_reverb, noise
from act_core.audio.stream import Samples
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.settings import AlertSettings
from benchmarks.live.simulation import Simulation
from benchmarks.live.streams import ROOM_DB, compose, dev_clips, without_speech

NAMES = ("Laura", "Daniel", "Priya", "Ben", "Sophie", "Mohammed", "Jack", "Olivia", "Carlos", "Ruth")
VOICES = ("en-us", "en-gb+f3", "en-us+m3")
CALLS = list(product(VOICES, NAMES))
CALL_S = 5
OTHER_CLIPS = 100  # with speech, and as many without
ALERTS = AlertSettings({AlertKey.word(name): "normal" for name in NAMES})


def measure(corpus: Path) -> None:
    _measure_calls()
    _measure_false_alerts(corpus)


def _measure_calls() -> None:
    simulation = Simulation(speech_model="whisper-base", alerts=ALERTS)
    simulation.play(_calls())
    alerts = [line for line in simulation.lines if line.alert]
    called = [AlertKey.word(name) for _, name in CALLS]
    right = [line for line in alerts if line.alert == called[int(line.start // CALL_S)]]
    detected = len({line.start // CALL_S for line in right})
    by_probability = sum("may have" in line.text for line in right)
    print(
        f"Names called alone: {detected} of {len(CALLS)}, {by_probability} by their probability; "
        f"{len(alerts) - len(right)} wrong"
    )


def _measure_false_alerts(corpus: Path) -> None:
    clips = dev_clips(corpus)
    with_speech = [clip for clip in clips if ids.SPEECH in clip.labels]
    chosen = with_speech[:OTHER_CLIPS] + without_speech(clips)[:OTHER_CLIPS]
    simulation = Simulation(speech_model="whisper-base", alerts=ALERTS)
    simulation.play(compose(chosen, [], gap_s=1.5))
    false_alerts = [line.text for line in simulation.lines if line.alert]
    minutes = simulation.ring.now_s / 60
    print(f"Alerts to any of {len(NAMES)} names in {minutes:.0f} minutes of other sound: {false_alerts}")


def _calls() -> Iterator[Samples]:
    """Each is `CALL_S` long, and its name begins after a second."""
    random = np.random.default_rng(0)
    length = CALL_S * RATE_HZ
    for voice, name in CALLS:
        command = ["espeak-ng", "-v", voice, "-s", "150", "--stdout", f"{name}!"]
        spoken, rate_hz = soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")
        wave = np.pad(soxr.resample(spoken, rate_hz, RATE_HZ), (RATE_HZ, length))[:length]
        wave = 0.3 * add_reverb(wave, 0.3, 0.4, random) + noise(length, 1, random) * 10 ** (ROOM_DB / 20)
        yield wave.astype(np.float32)
