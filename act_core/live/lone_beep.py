"""One short beep, such as a low battery's, has a smoke alarm's tone, and a tagger takes it for a fire."""

import numpy as np

from act_core import class_ids as ids
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.tagging.scores import ClassScores

FIRE_ALARMS = (ids.SMOKE_DETECTOR, ids.FIRE_ALARM)
RATE_HZ = 16_000
FRAME_S = 0.02
MAX_BEEP_S = 0.3  # with its first echoes. A smoke alarm's pulse lasts 0.5 s.
BELOW_PEAK_DB = 10
QUIET_BEFORE_S = 1.0  # the period of a smoke alarm's pulses
QUIET_AFTER_S = 0.2


def name_lone_beep(scores: ClassScores, ring: RingBuffer, start_s: float) -> ClassScores:
    """If all that has sounded since `start_s` is one short beep, the fire alarms' score goes to Beep."""
    alarm_score = scores.max(FIRE_ALARMS)
    if alarm_score <= scores.max([ids.BEEP]) or not _holds_one_short_sound(ring, start_s - QUIET_BEFORE_S):
        return scores
    return ClassScores.of(scores.class_ids, {**scores.without(FIRE_ALARMS), ids.BEEP: alarm_score})


def _holds_one_short_sound(ring: RingBuffer, start_s: float) -> bool:
    wave = ring.wave(start_s, ring.now_s, RATE_HZ)
    frame = round(FRAME_S * RATE_HZ)
    powers = wave[len(wave) % frame :].reshape(-1, frame).var(1)
    loud = np.flatnonzero(powers >= powers.max() * 10 ** (-BELOW_PEAK_DB / 10))
    has_ended = (len(powers) - loud[-1]) * FRAME_S > QUIET_AFTER_S
    return bool(has_ended and (loud[-1] - loud[0]) * FRAME_S < MAX_BEEP_S)
