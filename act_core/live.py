"""Caption a microphone. Each turn hears the latest seconds, so a slow machine skips ahead and never lags."""

import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Event

import numpy as np

from act_core.audio import level
from act_core.audio.microphone import Ring, open_microphone
from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples
from act_core.captioner import Captioner
from act_core.errors import DeviceError
from act_core.evidence import Passage, likeness
from act_core.options import Options
from act_core.timeline import STEP_S, Tag

LISTEN_S = 10 * STEP_S
HOP_S = 0.8
STALLED_S = 2.0  # an unplugged device often just stops delivering
QUIET_ROOM_DB = -55  # a peak below this is "Silence"
MAX_GAIN_DB = 40
GAIN_RISE_DB = 6  # a turn, so that the room does not swell into an event the moment that a sound ends
SAME_SOUND = 0.7

_PERMISSION = {
    "Darwin": "System Settings > Privacy & Security > Microphone",
    "Windows": "Settings > Privacy & security > Microphone",
}


@dataclass(frozen=True)
class Status:
    ring: Ring | None  # None while not listening
    problem: str | None = None


@dataclass(frozen=True)
class Moment:
    time: datetime
    caption: str
    uncertain: bool
    tags: tuple[Tag, ...]
    changed: bool  # whether this is a new sound, rather than the last caption's going on


class LiveCaptioner:
    """Hears one stretch after another, and keeps a caption until the sound changes."""

    def __init__(self, captioner: Captioner, options: Options) -> None:
        self._captioner, self._options = captioner, options
        self._gain_db: float = MAX_GAIN_DB
        self._caption, self._uncertain = "", False
        self._scores = np.zeros(len(captioner.engine.model.classes), np.float32)

    def hear(self, wave: Samples, rate_hz: int) -> Moment:
        engine = self._captioner.engine
        wave = np.concatenate([*to_mono([wave[:, None]], from_hz=rate_hz, to_hz=engine.model.tagger.rate_hz)])
        peak_db = level.peak_db(wave)
        self._gain_db = min(MAX_GAIN_DB, self._gain_db + GAIN_RISE_DB, level.TARGET_DB - peak_db)
        [hearing] = engine.hear([wave * (peak_db >= QUIET_ROOM_DB)], max_gain_db=self._gain_db)
        passage, previous = Passage.of(hearing), self._caption
        surer = self._uncertain and not passage.uncertain
        if not previous or surer or likeness(self._scores, passage.scores) < SAME_SOUND:
            self._caption = engine.describe([passage], self._options)[0][0].caption
            self._scores, self._uncertain = passage.scores, passage.uncertain
        tags = self._captioner.tags(passage, self._options.top_tags)
        return Moment(datetime.now(), self._caption, self._uncertain, tags, changed=self._caption != previous)


def listen(
    live: LiveCaptioner, microphone: str | None, report: Callable[[Status | Moment], None], stop: Event
) -> None:
    """Report what is heard until `stop` is set, opening the microphone again whenever it is lost."""
    while not stop.is_set():
        try:
            with open_microphone(microphone) as ring:
                _follow(live, ring, report, stop)
        except DeviceError as error:
            report(Status(None, str(error)))
            stop.wait(STALLED_S)


def _follow(live: LiveCaptioner, ring: Ring, report: Callable[[Status | Moment], None], stop: Event) -> None:
    report(Status(ring))
    heard_to, stopping, due = 0, False, time.monotonic() + HOP_S
    while not stopping:
        stopping = stop.wait(due - time.monotonic())  # the audio before a stop still gets its turn
        due = time.monotonic() + HOP_S
        if ring.written > heard_to:
            heard_to = ring.written
            wave = ring.read(heard_to - round(LISTEN_S * ring.rate_hz), heard_to)
            report(Status(ring, None if wave.any() else _hears_nothing()))
            report(live.hear(wave, ring.rate_hz))
        elif time.monotonic() - ring.written_at > STALLED_S:
            raise DeviceError("The microphone stopped delivering sound.")


def _hears_nothing() -> str:
    where = _PERMISSION.get(platform.system(), "your system's sound settings")
    return f"The microphone hears nothing at all. It may be muted, or lack permission: look in {where}."
