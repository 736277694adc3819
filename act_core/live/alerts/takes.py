"""Find a take of a sound to teach, in a file or in live sound, and refuse room noise and speech."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples
from act_core.errors import AudioError
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.spectrogram import decibels, power_spectrogram

if TYPE_CHECKING:
    from act_core.pipeline import Pipeline

LEAD_S = 0.3  # of a take, before its sound begins
SOUND_S = 3  # of a take, from where its sound begins
MAX_READ_S = 60  # of a file
LOOK_BACK_S = 10  # in live sound
MIN_PEAK_DB = -50
FFT_SIZE = 512
HOP = RATE_HZ // 100
RUMBLE_BIN = 20  # 625 Hz: the pitches below count for less and less, since a room's rumble is never steady
ONSET_ABOVE_ROOM_DB = 8
ONSET_BELOW_PEAK_DB = 14
NEW_SOUND_DB = 12  # above the second before it
TONE_BIN = 13  # 400 Hz: a steady tone below this is a hum
TONE_SHARE = 0.15  # of all the power, in one bin
SPEECH_SCORE = 0.3


def read_take(path: str) -> Samples:
    from act_core.audio.files.opening import open_file

    with open_file(path) as stream:
        blocks = to_mono(stream.blocks(0, MAX_READ_S), from_hz=stream.rate_hz, to_hz=RATE_HZ)
        wave = np.concatenate([np.zeros(0, np.float32), *blocks])
    try:
        return without_speech(trim_take(wave))
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


def next_take(ring: RingBuffer, since_s: float) -> tuple[Samples, float] | None:
    """The take of a sound that began after `since_s`, and when it ended. None until one is complete."""
    start_s = max(since_s, ring.now_s - LOOK_BACK_S)
    wave = ring.wave(start_s, ring.now_s, RATE_HZ)
    if level.peak_db(wave) < MIN_PEAK_DB:
        return None
    levels_db = _levels_db(wave)
    # The loudest rise, so that neither footsteps before the sound nor the end of the last one are taken.
    before_db = np.array(
        [np.median(levels_db[max(0, at - 100) : at + 1]) for at in range(0, len(levels_db), 10)]
    )
    risen_db = np.where(levels_db > before_db.repeat(10)[: len(levels_db)] + NEW_SOUND_DB, levels_db, -np.inf)
    if risen_db.max() == -np.inf:
        return None
    onset = HOP * int((risen_db >= risen_db.max() - ONSET_BELOW_PEAK_DB).argmax())
    if len(wave) < onset + SOUND_S * RATE_HZ:
        return None
    return _cut(wave, onset), start_s + onset / RATE_HZ + SOUND_S


def trim_take(wave: Samples) -> Samples:
    """Cut a recording at `RATE_HZ` to the part from just before its sound begins."""
    if level.peak_db(wave) < MIN_PEAK_DB:
        raise AudioError("nothing was heard; make the sound nearer to the microphone")
    levels_db = _levels_db(wave)
    above_room_db = np.percentile(levels_db, 10) + ONSET_ABOVE_ROOM_DB
    if levels_db.max() < above_room_db and not _is_a_tone(wave):
        raise AudioError("it holds only steady noise, like a room's own; record the sound as it begins")
    threshold_db = np.clip(above_room_db, levels_db.max() - ONSET_BELOW_PEAK_DB, levels_db.max())
    return _cut(
        wave, HOP * int((levels_db >= threshold_db).argmax()) if levels_db.max() >= above_room_db else 0
    )


def without_speech(take: Samples) -> Samples:
    """The same take, unless it is mostly speech, with which any talk would raise the alert."""
    from act_core.speech.classes import speech_classes

    pipeline = _builtin_pipeline()
    [tags] = pipeline.tagger.tag([take])
    if tags.scores.max(speech_classes(pipeline.ontology)) >= max(SPEECH_SCORE, tags.scores.max()):
        raise AudioError(
            "it sounds like speech; to be alerted to something that is said, add the word instead"
        )
    return take


@cache
def _builtin_pipeline() -> "Pipeline":
    from act_core.captioner import Captioner
    from act_core.model_store.catalogue import BUILTIN

    return Captioner(BUILTIN, device="cpu").pipeline


def _levels_db(wave: Samples) -> Samples:
    """Of the frame that ends with each hop."""
    padded = np.pad(wave, (FFT_SIZE - HOP, -len(wave) % HOP), "reflect")
    weights = np.minimum(1, np.arange(FFT_SIZE // 2 + 1) / RUMBLE_BIN) ** 3
    return decibels(power_spectrogram(padded, FFT_SIZE, HOP) @ weights)


def _is_a_tone(wave: Samples) -> bool:
    spectrum = power_spectrogram(wave, FFT_SIZE, HOP).mean(0)
    return bool(spectrum[TONE_BIN:].max() > TONE_SHARE * spectrum.sum())


def _cut(wave: Samples, onset: int) -> Samples:
    lead = round(LEAD_S * RATE_HZ)
    return np.pad(wave, (lead, 0))[onset : onset + lead + SOUND_S * RATE_HZ]
