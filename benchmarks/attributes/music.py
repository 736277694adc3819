"""Music whose tempo and key are known: a band's improvisations, played by FluidSynth, and real loops."""

import re
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
from numpy.random import Generator

from act_core.attributes import names
from act_core.attributes.key import KEYS
from act_core.audio.acoustics import RATE_HZ
from act_training.builtin.sound.music import DRUM_CHANNEL, KICK, SCALES, SNARE, TimedMessage, render
from act_training.data.corpus import read_rows
from benchmarks.attributes.scenes import Composer, Scene, read

SOUND_FONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
SLOT_S = 24
LEADS = (0, 11, 24, 40, 56, 65, 73, 80)  # General MIDI's programs
CHORDS = (0, 4, 19, 25, 27, 46, 48, 89)
BASSES = (32, 33, 38, 42)
HI_HAT = 42
# Degrees of the scale, from 0, for major and for minor.
PROGRESSIONS = (
    ((0, 3, 4, 0), (0, 4, 5, 3), (0, 5, 3, 4), (0, 5, 1, 4), (0, 3, 0, 4)),
    ((0, 3, 4, 0), (0, 5, 2, 6), (0, 6, 5, 4), (0, 3, 0, 4), (0, 5, 3, 4)),
)

Note = tuple[int, float, float, int]  # a channel, a start and a length in beats, and a pitch


def band(composer: Composer, pieces: int) -> Iterator[Scene]:
    """From 8 to 20 seconds of melody, chords and bass, two thirds of them with drums."""
    random = composer.random
    truths = [(int(random.integers(70, 171)), int(random.integers(len(KEYS)))) for _ in range(pieces)]
    messages = [
        (slot * SLOT_S + time_s, message)
        for slot, (bpm, key) in enumerate(truths)
        for time_s, message in _perform(bpm, key, random)
    ]
    wave = render(messages, SOUND_FONT)
    for slot, (bpm, key) in enumerate(truths):
        piece = wave[slot * SLOT_S * RATE_HZ :][: random.integers(8, 21) * RATE_HZ]
        yield Scene(piece, {names.TEMPO_BPM: bpm, names.KEY: KEYS[key]})


def loops(composer: Composer) -> Iterator[Scene]:
    """Those whose makers put the tempo in the file's name."""
    for row in read_rows(composer.corpus / "effects.csv", "file", "original", "split"):
        named = re.search(r"(\d{2,3}) ?bpm|loops/(\d{2,3})[-_]", row["original"], re.IGNORECASE)
        if named and row["split"] == composer.split:
            yield Scene(read(composer.corpus / row["file"]), {names.TEMPO_BPM: int(named[1] or named[2])})


def _perform(bpm: int, key: int, random: Generator) -> Iterator[TimedMessage]:
    for channel, programs in enumerate((LEADS, CHORDS, BASSES)):
        yield 0, mido.Message("program_change", channel=channel, program=int(random.choice(programs)))
    for channel, start, length, pitch in _score(key, bars=bpm * (SLOT_S - 3) // 240, random=random):
        start_s = start * 60 / bpm + random.uniform(0.01, 0.03)
        note_on = mido.Message("note_on", channel=channel, note=pitch, velocity=int(random.integers(60, 110)))
        yield start_s, note_on
        yield start_s + 0.9 * length * 60 / bpm, note_on.copy(velocity=0)


def _score(key: int, bars: int, random: Generator) -> Iterator[Note]:
    is_minor, tonic = divmod(key, 12)
    scale = [36 + tonic + 12 * octave + step for octave in range(5) for step in SCALES[is_minor]]
    progression = PROGRESSIONS[is_minor][random.integers(5)]
    has_drums = random.random() < 2 / 3
    chord_beats, bass_beats = random.choice([0.5, 1, 2, 4]), random.choice([0.5, 1, 2])
    for bar in range(bars):
        root, first = progression[bar % 4], 4 * bar
        for beat in np.arange(0, 4, chord_beats):
            yield from ((1, first + beat, chord_beats, scale[7 + root + step]) for step in (0, 2, 4))
        yield from ((2, first + beat, bass_beats, scale[root]) for beat in np.arange(0, 4, bass_beats))
        beat, degree = 0.0, 14 + root + random.choice([0, 2, 4])
        while beat < 4:
            length = min(4 - beat, random.choice([0.25, 0.5, 0.5, 1, 1, 1.5, 2]))
            yield 0, first + beat, length, scale[degree]
            beat, degree = beat + length, np.clip(degree + random.integers(-2, 3), 12, 26)
        for eighth in range(8 * has_drums):
            chances = {HI_HAT: 0.9, KICK: 1 if eighth % 4 == 0 else 0.2, SNARE: 1 if eighth % 4 == 2 else 0.1}
            drums = [drum for drum, chance in chances.items() if random.random() < chance]
            yield from ((DRUM_CHANNEL, first + eighth / 2, 0.2, drum) for drum in drums)
