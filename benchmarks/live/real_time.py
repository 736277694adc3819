"""Delays and load by the wall clock, with a recording played in real time."""

import tempfile
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import soundfile

from act_core import Captioner
from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.stream import Samples
from act_core.live.alerts.kinds import KINDS
from act_core.live.alerts.settings import AlertSettings
from act_core.live.events import Line, Status
from act_core.live.listener import Listener
from act_core.live.sources import recording
from act_core.options import Options
from benchmarks.live.streams import Happening, compose, dev_clips, judge, kinds_of
from benchmarks.reporting import spread

EACH_KIND, SPEAKERS = 6, 20


class Played(NamedTuple):
    lines: list[tuple[float, Line]]  # each with how much had been played when it came
    load: float  # of one core


def play(waves: Iterable[Samples], options: Options) -> Played:
    lines, statuses = list[tuple[float, Line]](), list[tuple[Status, float, float]]()

    def note(news: Line | Status) -> None:
        if isinstance(news, Status):
            statuses.append((news, time.process_time(), time.perf_counter()))
        elif statuses and (ring := statuses[0][0].ring):
            lines.append((ring.now_s + time.monotonic() - ring.written_at, news))

    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(
            path := f"{folder}/room.wav", np.concatenate([*waves, np.zeros(2 * RATE_HZ)]), RATE_HZ
        )
        Listener(Captioner("builtin"), options, AlertSettings(dict.fromkeys(KINDS, "normal")), note).run(
            recording(path), Event()
        )
    (_, first_used, first_at), (_, last_used, last_at) = statuses[0], statuses[-1]
    return Played(lines, (last_used - first_used) / (last_at - first_at))


def measure_sounds(corpus: Path) -> None:
    """With Whisper loaded and waiting."""
    unspoken = [clip for clip in dev_clips(corpus) if ids.SPEECH not in clip.labels]
    chosen = {
        clip for key in KINDS for clip in islice((c for c in unspoken if key in kinds_of(c)), EACH_KIND)
    }
    happenings = list[Happening]()
    waves = compose([clip for clip in unspoken if clip in chosen], happenings, gap_s=2)
    lines, load = play(waves, Options(speech=True, speech_model="whisper-base"))
    caught, _ = judge(((line.alert, at_s) for at_s, line in lines if line.alert), happenings)
    spread("Onset to alert", list(caught.values()), 1)
    told = [at_s for at_s, line in lines if line.kind == "sound" and line.text and not line.is_silence]
    delays = [
        next((t - one.onset_s for t in told if one.onset_s < t < one.end_s + 2), None) for one in happenings
    ]
    spread(f"Onset to caption, of {len(delays)} clips", [delay for delay in delays if delay is not None], 2)
    print(f"Load without speech: {load:.0%} of one core")


def measure_words(corpus: Path) -> None:
    """Of real speakers in turn. Whisper itself tells when each word was said."""
    clips = [clip for clip in dev_clips(corpus) if clip.source == "commonvoice"][:SPEAKERS]
    for model in ("whisper-tiny", "whisper-base"):
        lines, load = play(compose(clips, [], gap_s=0), Options(speech=True, speech_model=model))
        delays, shown_s = list[float](), 0.0
        for at_s, line in lines:
            if line.kind == "speech" and line.end > shown_s:
                new = np.arange(line.end, max(shown_s, line.start), -0.35)  # about a word apart
                delays, shown_s = [*delays, *(at_s - new)], line.end
        spread(f"Words behind the speaker, {model}, at {load:.0%} of one core", delays, 3)
