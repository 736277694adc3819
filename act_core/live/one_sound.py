"""Record one sound from an input, to search by. It is kept only in memory."""

import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple

import numpy as np

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.errors import DeviceError
from act_core.live.inputs import LiveInput

MAX_S = 10
STALL_S = 3
FRAME_S = 0.05
MARGIN_S = 0.1  # kept on each side of the sound
PAUSE_S = 1.0  # a pause this long ends the sound
ABOVE_ROOM_DB = 15
RANGE_DB = 35  # below its peak, the sound has ended even in a silent room


class RecordedSound(NamedTuple):
    wave: Samples
    rate_hz: int


def record_one_sound(source: LiveInput, stop: Event, on_listening: Callable[[], object]) -> RecordedSound:
    """Until a pause follows a sound, `stop` is set, or `MAX_S` have passed. The quiet is cut off."""
    with source.open() as ring:
        on_listening()
        while not stop.wait(FRAME_S) and ring.now_s < MAX_S and time.monotonic() - ring.written_at < STALL_S:
            wave = ring.read(0, ring.written)
            if ring.ended or len(wave) - _loud_part(wave, ring.rate_hz).stop > PAUSE_S * ring.rate_hz:
                break
        wave = ring.read(0, ring.written)
    if level.is_silent(wave):
        raise DeviceError(ring.failure or source.muted_advice or "Nothing was heard.")
    return RecordedSound(wave[_loud_part(wave, ring.rate_hz)], ring.rate_hz)


def _loud_part(wave: Samples, rate_hz: int) -> slice:
    """All of it, if nothing stands out from the room."""
    frame = round(FRAME_S * rate_hz)
    if len(wave) < frame:
        return slice(0, len(wave))
    frames = wave[: len(wave) // frame * frame].reshape(-1, frame)
    levels_db = 10 * np.log10(frames.var(axis=1) + 1e-12)
    first_heard = np.argmax(frames.any(axis=1))  # a device may begin with zeros, which are not its room
    room_db = np.percentile(levels_db[first_heard:], 20)
    threshold_db = max(room_db + ABOVE_ROOM_DB, levels_db.max() - RANGE_DB)
    if not len(loud := np.flatnonzero(levels_db > threshold_db)):
        return slice(0, len(wave))
    margin = round(MARGIN_S * rate_hz)
    return slice(max(0, loud[0] * frame - margin), (loud[-1] + 1) * frame + margin)
