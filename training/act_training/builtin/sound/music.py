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
from act_core.class_ids import MUSIC
from act_core.errors import cause_of
from act_core.ontology import ClassId
from act_training import class_ids as ids
from act_training.builtin.sound.oscillators import SyntheticClip, one_of
from act_training.errors import TrainingError

PIECE_S = 6
SLOT_S = 8  # for each piece, with time for its last notes to die away
# General MIDI's numbers.
DRUM_CHANNEL = 9
REVERB_CONTROL = 91
KICK = 36
SNARE = 38
CYMBALS = (42, 42, 46, 51)
TOMS_AND_CRASH = (43, 45, 48, 49)

SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10))  # major and minor


class Instrument(NamedTuple):
    class_id: ClassId
    programs: tuple[int, ...]  # General MIDI's, from 0
    lowest_pitch: int
    chords: bool = False


INSTRUMENTS = (
    Instrument(ids.PIANO, (0, 1, 2, 3), 48, chords=True),
    Instrument(ids.ELECTRIC_PIANO, (4, 5), 48, chords=True),
    Instrument(ids.HARPSICHORD, (6,), 48, chords=True),
    Instrument(ids.VIBRAPHONE, (11,), 55, chords=True),
    Instrument(ids.MARIMBA, (12, 13), 57),
    Instrument(ids.ORGAN, (16, 17, 18, 19), 48, chords=True),
    Instrument(ids.ACCORDION, (21, 23), 53, chords=True),
    Instrument(ids.HARMONICA, (22,), 60),
    Instrument(ids.ACOUSTIC_GUITAR, (24, 25), 45, chords=True),
    Instrument(ids.ELECTRIC_GUITAR, (26, 27, 29, 30), 43, chords=True),
    Instrument(ids.BASS_GUITAR, (33, 34, 36), 28),
    Instrument(ids.VIOLIN, (40, 110), 60),
    Instrument(ids.HARP, (46,), 48, chords=True),
    Instrument(ids.ORCHESTRA, (48, 49, 44), 45, chords=True),
    Instrument(ids.TRUMPET, (56, 59), 56),
    Instrument(ids.TROMBONE, (57,), 43),
    Instrument(ids.FRENCH_HORN, (60,), 48),
    Instrument(ids.SAXOPHONE, (65, 66), 50),
    Instrument(ids.FLUTE, (73, 74), 64),
    Instrument(ids.SYNTHESIZER, (80, 81, 87, 89, 90), 48, chords=True),
    Instrument(ids.BANJO, (105,), 52, chords=True),
    Instrument(ids.BAGPIPES, (109,), 62),
    Instrument(ids.STEELPAN, (114,), 57),
    Instrument(ids.WHISTLING, (78,), 76),
    Instrument(ids.DRUM_KIT, (0, 8, 16, 32), 0),
)


class Note(NamedTuple):
    start_s: float
    length_s: float
    pitch: int


TimedMessage = tuple[float, mido.Message]  # with its time in seconds


def synthesise_music(clips_each: int, sound_font: Path, random: Generator) -> Iterator[SyntheticClip]:
    """All the pieces are rendered as one score, so that FluidSynth loads its sound font only once."""
    pieces = [instrument for instrument in INSTRUMENTS for _ in range(clips_each)]
    messages = [
        (slot * SLOT_S + time_s, message)
        for slot, instrument in enumerate(pieces)
        for time_s, message in _perform(instrument, random)
    ]
    wave = render(messages, sound_font)
    for slot, instrument in enumerate(pieces):
        start = slot * SLOT_S * RATE_HZ
        labels = (ids.WHISTLING,) if instrument.class_id == ids.WHISTLING else (instrument.class_id, MUSIC)
        yield SyntheticClip(wave[start : start + PIECE_S * RATE_HZ].copy(), labels)


def _perform(instrument: Instrument, random: Generator) -> Iterator[TimedMessage]:
    beat_s = 60 / random.uniform(60, 160)
    is_drums = instrument.class_id == ids.DRUM_KIT
    channel = DRUM_CHANNEL if is_drums else 0
    program = int(random.choice(instrument.programs))
    reverb = int(random.integers(110))
    yield 0, mido.Message("program_change", channel=channel, program=program)
    yield 0, mido.Message("control_change", channel=channel, control=REVERB_CONTROL, value=reverb)

    notes = _drum_pattern(beat_s, random) if is_drums else _tune(instrument, beat_s, random)
    for note in notes:
        start_s = note.start_s + random.uniform(0.01, 0.04)
        note_on = mido.Message(
            "note_on", channel=channel, note=note.pitch, velocity=int(random.integers(55, 120))
        )
        yield min(start_s, PIECE_S), note_on
        yield min(start_s + note.length_s, PIECE_S + 0.1), note_on.copy(velocity=0)


def _tune(instrument: Instrument, beat_s: float, random: Generator) -> Iterator[Note]:
    """A random walk along a scale, over chords or arpeggios if the instrument can play them."""
    scale = one_of(SCALES, random)
    root = instrument.lowest_pitch + int(random.integers(8))
    pitches = [root + 12 * octave + semitones for octave in range(4) for semitones in scale]
    melody_pitches = pitches[len(scale) :] if instrument.chords else pitches  # an octave above the chords

    degree = int(random.integers(10))
    time_s = 0.0
    while time_s < PIECE_S:
        length_s = beat_s * random.choice([0.25, 0.5, 0.5, 1, 1, 2])
        degree = int(np.clip(degree + random.integers(-3, 4), 0, 10))
        yield Note(time_s, length_s * random.uniform(0.7, 1), melody_pitches[degree])
        time_s += length_s
    if instrument.chords and random.random() < 0.85:
        yield from _chords(pitches, beat_s, random)


def _chords(pitches: list[int], beat_s: float, random: Generator) -> Iterator[Note]:
    note_gap_s = random.choice([0, 0.015, beat_s / 2])  # together, strummed, or as an arpeggio
    bar_s = 2 * beat_s
    for start_s in np.arange(0, PIECE_S, bar_s):
        bass_degree = random.integers(6)
        for index, degree in enumerate((0, 2, 4, 7)):
            delay_s = index * note_gap_s
            yield Note(start_s + delay_s, bar_s - delay_s, pitches[bass_degree + degree])


def _drum_pattern(beat_s: float, random: Generator) -> Iterator[Note]:
    cymbal = int(random.choice(CYMBALS))
    for eighth, time_s in enumerate(np.arange(0, PIECE_S, beat_s / 2)):
        probabilities = {
            cymbal: 0.9,
            KICK: 1 if eighth % 4 == 0 else 0.2,
            SNARE: 1 if eighth % 4 == 2 else 0.1,
            int(random.choice(TOMS_AND_CRASH)): 0.1,
        }
        for drum, probability in probabilities.items():
            if random.random() < probability:
                yield Note(time_s, 0.1, drum)


def render(messages: list[TimedMessage], sound_font: Path) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        score = Path(folder, "score.mid")
        audio = Path(folder, "audio.wav")
        _midi_file(messages).save(score)
        flags = ["-niq", "-r", str(RATE_HZ), "-O", "float"]
        try:
            sound_font.open("rb").close()  # without its sound font, FluidSynth would play silence
            subprocess.run(
                ["fluidsynth", *flags, "-F", audio, sound_font, score], check=True, capture_output=True
            )
        except OSError as error:
            raise TrainingError(f"the music needs {error.filename}: {cause_of(error)}") from error
        except subprocess.CalledProcessError as error:
            raise TrainingError(f"{sound_font}: {error.stderr.decode(errors='replace').strip()}") from error
        stereo, _ = soundfile.read(audio, dtype="float32")
    mono: Samples = stereo.mean(1)
    return mono


def _midi_file(messages: list[TimedMessage]) -> mido.MidiFile:
    track = mido.MidiTrack()
    previous_ms = 0
    for time_s, message in sorted(messages, key=lambda timed: timed[0]):
        time_ms = round(1000 * time_s)
        track.append(message.copy(time=time_ms - previous_ms))
        previous_ms = time_ms
    return mido.MidiFile(ticks_per_beat=500, tracks=[track])  # at the default tempo, a tick is 1 ms
