"""Instruments that the corpus lacks, improvised in MIDI and played by FluidSynth."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
import soundfile
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ
from act_core.audio.stream import Samples
from act_core.errors import cause_of
from act_training.errors import TrainingError

PIECE_S, SLOT_S = 6, 8  # the rest of a slot is for the last notes to die away
DRUMS = 9  # General MIDI's percussion channel
SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10))


class Instrument(NamedTuple):
    label: str
    programs: tuple[int, ...]  # General MIDI's, from 0
    lowest: int
    chords: bool = False


INSTRUMENTS = (
    Instrument("Piano", (0, 1, 2, 3), 48, chords=True),
    Instrument("Electric piano", (4, 5), 48, chords=True),
    Instrument("Harpsichord", (6,), 48, chords=True),
    Instrument("Vibraphone", (11,), 55, chords=True),
    Instrument("Marimba, xylophone", (12, 13), 57),
    Instrument("Organ", (16, 17, 18, 19), 48, chords=True),
    Instrument("Accordion", (21, 23), 53, chords=True),
    Instrument("Harmonica", (22,), 60),
    Instrument("Acoustic guitar", (24, 25), 45, chords=True),
    Instrument("Electric guitar", (26, 27, 29, 30), 43, chords=True),
    Instrument("Bass guitar", (33, 34, 36), 28),
    Instrument("Violin, fiddle", (40, 110), 60),
    Instrument("Harp", (46,), 48, chords=True),
    Instrument("Orchestra", (48, 49, 44), 45, chords=True),
    Instrument("Trumpet", (56, 59), 56),
    Instrument("Trombone", (57,), 43),
    Instrument("French horn", (60,), 48),
    Instrument("Saxophone", (65, 66), 50),
    Instrument("Flute", (73, 74), 64),
    Instrument("Synthesizer", (80, 81, 87, 89, 90), 48, chords=True),
    Instrument("Banjo", (105,), 52, chords=True),
    Instrument("Bagpipes", (109,), 62),
    Instrument("Steelpan", (114,), 57),
    Instrument("Whistling", (78,), 76),
    Instrument("Drum kit", (0, 8, 16, 32), 0),
)


class Note(NamedTuple):
    start_s: float
    length_s: float
    pitch: int
    channel: int = 0


def music(each: int, sound_font: Path, random: Generator) -> Iterator[tuple[Samples, str]]:
    """Waves with their labels, joined by "|"."""
    pieces = [instrument for instrument in INSTRUMENTS for _ in range(each)]
    timed = [
        (slot * SLOT_S + at_s, message)
        for slot, instrument in enumerate(pieces)
        for at_s, message in _perform(instrument, random)
    ]
    wave = _render(timed, sound_font)
    for slot, instrument in enumerate(pieces):
        labels = instrument.label if instrument.label == "Whistling" else f"{instrument.label}|Music"
        yield wave[slot * SLOT_S * RATE_HZ :][: PIECE_S * RATE_HZ].copy(), labels


def _perform(instrument: Instrument, random: Generator) -> Iterator[tuple[float, mido.Message]]:
    beat_s, channel = 60 / random.uniform(60, 160), DRUMS if instrument.label == "Drum kit" else 0
    yield 0, mido.Message("program_change", channel=channel, program=int(random.choice(instrument.programs)))
    yield 0, mido.Message("control_change", channel=channel, control=91, value=int(random.integers(110)))
    notes = _beat(beat_s, random) if channel == DRUMS else _tune(instrument, beat_s, random)
    for note in notes:
        start_s = note.start_s + random.uniform(0.01, 0.04)
        for at_s, velocity in ((start_s, random.integers(55, 120)), (start_s + note.length_s, 0)):
            message = mido.Message("note_on", channel=note.channel, note=note.pitch, velocity=int(velocity))
            yield min(at_s, PIECE_S + 0.1 * (velocity == 0)), message


def _tune(instrument: Instrument, beat_s: float, random: Generator) -> Iterator[Note]:
    """A walk along a scale, over block chords or arpeggios if the instrument can play them."""
    scale, root = SCALES[random.integers(2)], instrument.lowest + int(random.integers(8))
    pitches = [root + 12 * octave + note for octave in range(4) for note in scale]
    now_s, degree, above = 0.0, int(random.integers(10)), 7 * instrument.chords
    while now_s < PIECE_S:
        length_s = beat_s * random.choice([0.25, 0.5, 0.5, 1, 1, 2])
        degree = int(np.clip(degree + random.integers(-3, 4), 0, 10))
        yield Note(now_s, length_s * random.uniform(0.7, 1), pitches[above + degree])
        now_s += length_s
    if instrument.chords and random.random() < 0.85:
        spread_s = random.choice([0, 0.015, beat_s / 2])
        for bar_s in np.arange(0, PIECE_S, 2 * beat_s):
            bass = random.integers(6)
            for n, third in enumerate((0, 2, 4, 7)):
                yield Note(bar_s + n * spread_s, 2 * beat_s - n * spread_s, pitches[bass + third])


def _beat(beat_s: float, random: Generator) -> Iterator[Note]:
    kick, snare, cymbal = 36, 38, int(random.choice([42, 42, 46, 51]))
    for eighth, at_s in enumerate(np.arange(0, PIECE_S, beat_s / 2)):
        chances = {cymbal: 0.9, kick: 0.2, snare: 0.1, int(random.choice([43, 45, 48, 49])): 0.1}
        chances |= [{kick: 1}, {}, {snare: 1}, {}][eighth % 4]
        yield from (Note(at_s, 0.1, drum, DRUMS) for drum, p in chances.items() if random.random() < p)


def _render(timed: list[tuple[float, mido.Message]], sound_font: Path) -> Samples:
    track, last_ms = mido.MidiTrack(), 0
    for at_s, message in sorted(timed, key=lambda pair: pair[0]):
        track.append(message.copy(time=round(1000 * at_s) - last_ms))
        last_ms = round(1000 * at_s)
    with tempfile.TemporaryDirectory() as folder:
        score, audio = Path(folder) / "score.mid", Path(folder) / "audio.wav"
        mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(score)  # at the default tempo, a tick is 1 ms
        try:
            sound_font.open("rb").close()  # without it, FluidSynth would play silence
            command: list[str | Path] = [
                "fluidsynth",
                "-niq",
                "-r",
                str(RATE_HZ),
                "-O",
                "float",
                "-F",
                audio,
                sound_font,
                score,
            ]
            subprocess.run(command, check=True, capture_output=True)
        except OSError as error:
            raise TrainingError(f"the music needs {error.filename}: {cause_of(error)}") from error
        except subprocess.CalledProcessError as error:
            raise TrainingError(f"{sound_font}: {error.stderr.decode(errors='replace').strip()}") from error
        wave: Samples = soundfile.read(audio, dtype="float32")[0].mean(1)
    return wave
