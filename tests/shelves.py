"""Libraries for tests that are not about the model."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile

from act_core import AudioError, Segment, Timeline
from act_core.audio.files.opening import open_file
from act_core.timeline import Alternative, Event, Failure, Tag

SOUNDS = {  # by pitch: caption, tag, score
    300: ("A dog barks", "Bark", 0.9),
    600: ("A cat meows", "Meow", 0.4),
    900: ("Rain falls", "Rain", 0.7),
}
DOG, CAT, RAIN = SOUNDS


def record_tone(path, pitch_hz, seconds=1.0, **form):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        wave = 0.5 * np.sin(2 * np.pi * pitch_hz * np.arange(int(8_000 * seconds)) / 8_000)
        soundfile.write(file, wave, 8_000, **{"format": "WAV"} | form)
    return path


class PitchCaptioner:
    """Stands in for a model: it tells sounds by their pitch. A long one ends in a siren."""

    placement = SimpleNamespace(precision="float32")

    def __init__(self, name="pitch", suffix=""):
        self.name, self.suffix, self.heard = name, suffix, []

    def caption_each(self, paths, options, progress):
        for path in paths:
            try:
                yield self.caption(path)
            except AudioError as error:
                yield Failure(path, str(error))

    def caption(self, path):
        self.heard.append(Path(path).name)
        with open_file(path) as stream:
            wave = np.concatenate([*stream.blocks(), np.zeros((0, stream.channels))])[:, 0]
        if not len(wave):
            raise AudioError(f"{path}: it is empty")
        duration = len(wave) / stream.rate_hz
        pitch_hz = np.abs(np.fft.rfft(wave)).argmax() / duration
        caption, tag, score = SOUNDS[min(SOUNDS, key=lambda known: abs(known - pitch_hz))]
        caption, long = caption + self.suffix, duration > 20
        segments = [Segment(0, 15 if long else duration, caption, score)]
        segments += [Segment(15, duration, "A siren sounds", 0.9)] * long
        return Timeline(
            *(path, duration, self.name, caption, score < 0.5),
            alternatives=(Alternative(f"{caption} twice", 0.2),),
            tags=(Tag(tag, "", score),),
            segments=tuple(segments),
            events=(Event(15, duration, "Siren", 0.9),) * long,
            embedding=np.exp(-(((np.arange(256) * 5 - pitch_hz) / 100) ** 2)),
        )


def fill(library, *paths, captioner=None):
    """Gives the names of the files that were heard."""
    captioner = captioner or PitchCaptioner()
    library.add(*paths)
    library.caption(captioner)
    return captioner.heard


def named(library, name):
    [record] = [record for record in library.search() if record.name == name]
    return record
