"""Delays and processor load by the clock, with a recording played in real time.

It uses the default model, which depends on whether EfficientAT is installed.
"""

import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import soundfile

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.live.alerts.keys import BUILTIN_KEYS
from act_core.live.events import Line, LiveEvent, Status
from act_core.live.inputs import file_input
from act_core.live.listener import Listener
from act_core.options import Options
from act_training.data.corpus import Clip
from benchmarks.live.streams import (
    ALL_SOUNDS,
    LATE_S,
    PlacedClip,
    compose,
    dev_clips,
    expected_alerts,
    match_alerts,
    without_speech,
)
from benchmarks.reporting import spread

CLIPS_PER_KIND = 6
SPEAKERS = 20
WORD_S = 0.35  # a typical word's length


class TimedLine(NamedTuple):
    line: Line
    played_s: float  # when it was reported


class EventLog:
    def __init__(self) -> None:
        self.lines: list[TimedLine] = []
        self._ring: RingBuffer | None = None
        self._cpu_times_s: list[float] = []
        self._clock_times_s: list[float] = []

    @property
    def load(self) -> float:
        """The share of one core that was used, from the first status to the last."""
        cpu_s = self._cpu_times_s[-1] - self._cpu_times_s[0]
        return cpu_s / (self._clock_times_s[-1] - self._clock_times_s[0])

    def add(self, event: LiveEvent) -> None:
        if isinstance(event, Status):
            self._ring = event.ring
            self._cpu_times_s.append(time.process_time())
            self._clock_times_s.append(time.perf_counter())
        elif isinstance(event, Line) and self._ring:
            self.lines.append(TimedLine(event, self._ring.now_s + time.monotonic() - self._ring.written_at))


def play(waves: Iterable[Samples], speech_model: str) -> EventLog:
    log = EventLog()
    listener = Listener(Captioner(), Options(speech=True, speech_model=speech_model), ALL_SOUNDS, log.add)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/room.wav"
        soundfile.write(path, np.concatenate([*waves, np.zeros(LATE_S * RATE_HZ)]), RATE_HZ)
        listener.run(file_input(path), Event())
    return log


def measure_sounds(corpus: Path) -> None:
    """With Whisper loaded, and no speech for it."""
    clips = without_speech(dev_clips(corpus))
    chosen: set[Clip] = set()
    for key in BUILTIN_KEYS:
        chosen.update([clip for clip in clips if key in expected_alerts(clip)][:CLIPS_PER_KIND])
    placed: list[PlacedClip] = []
    log = play(compose([clip for clip in clips if clip in chosen], placed, gap_s=2), "whisper-base")

    alerts = [(line.alert, played_s) for line, played_s in log.lines if line.alert]
    spread("Onset to alert", list(match_alerts(alerts, placed).delays_s.values()), 1)

    caption_times_s = [
        played_s for line, played_s in log.lines if line.kind == "sound" and line.text and not line.is_silence
    ]
    delays_s = []
    for clip in placed:
        during = [time_s for time_s in caption_times_s if clip.onset_s < time_s < clip.end_s + LATE_S]
        if during:
            delays_s.append(during[0] - clip.onset_s)
    spread(f"Onset to caption, of {len(placed)} clips", delays_s, 2)
    print(f"Load without speech: {log.load:.0%} of one core")


def measure_words(corpus: Path) -> None:
    """With real speakers, one after another. The times of the words are Whisper's own."""
    clips = [clip for clip in dev_clips(corpus) if clip.source == "commonvoice"][:SPEAKERS]
    for model in ("whisper-tiny", "whisper-base"):
        log = play(compose(clips, [], gap_s=0), model)
        delays_s: list[float] = []
        shown_until_s = 0.0
        for line, played_s in log.lines:
            if line.kind == "speech" and line.end > shown_until_s:
                new_word_ends_s = np.arange(line.end, max(shown_until_s, line.start), -WORD_S)
                delays_s.extend(played_s - new_word_ends_s)
                shown_until_s = line.end
        spread(f"Words behind the speaker, {model}, at {log.load:.0%} of one core", delays_s, 3)
