"""Libraries for tests that are not about the model."""

import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile

from act_core import AudioError, Segment, Timeline
from act_core.audio.files.opening import open_file
from act_core.ontology import audioset
from act_core.options import ModelChoice
from act_core.timeline import (
    SURE_SCORE,
    Alternative,
    CategoryScore,
    Event,
    Failure,
    Provenance,
    Speech,
    Stage,
    Tag,
)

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
    """Stands in for a model: it tells sounds apart by their pitch. A long one ends in a siren.

    With speech on, its transcript is "hello" and the sound's tag.
    """

    placement = SimpleNamespace(precision="float32")

    def __init__(self, name="pitch", suffix="", encoder=None):
        self.name = name
        self.suffix = suffix
        self.choice = ModelChoice(name)
        self.encoder = encoder or f"weights of {name}"
        self.heard = []  # the names of the files that it captioned
        self.transcribed = []
        self.known_speech = {}  # that it was given, by the file's name

    def caption_each(self, paths, options, progress, known_speech=lambda path: (), checkpoint_of=None):
        for path in paths:
            progress(path, 0, None)
            self.known_speech[Path(path).name] = known_speech(path)
            try:
                yield self._timeline(path, options)
            except AudioError as error:
                yield Failure(path, str(error))

    def _timeline(self, path, options):
        self.heard.append(Path(path).name)
        with open_file(path) as stream:
            wave = np.concatenate([*stream.blocks(), np.zeros((0, stream.channels))])[:, 0]
        if not len(wave):
            raise AudioError(f"{path}: it is empty")
        duration = len(wave) / stream.rate_hz
        pitch_hz = np.abs(np.fft.rfft(wave)).argmax() / duration
        caption, tag, score = SOUNDS[min(SOUNDS, key=lambda known: abs(known - pitch_hz))]
        caption += self.suffix
        segments = (Segment(0, duration, caption, score),)
        events = ()
        if duration > 20:
            segments = (Segment(0, 15, caption, score), Segment(15, duration, "A siren sounds", 0.9))
            events = (Event(15, duration, "Siren", 0.9),)
        speech = ()
        if options.speech:
            self.transcribed.append(Path(path).name)
            speech = (Speech(0, 0.5, f"hello {tag}", options.language or "en"),)
        return Timeline(
            path=path,
            duration=duration,
            model=self.name,
            caption=caption,
            uncertain=score < SURE_SCORE,
            confidence=score,
            alternatives=(Alternative(f"{caption} twice", 0.2),),
            tags=(Tag(tag, "", score), Tag("Wind", "", 0.05)),
            categories=(CategoryScore(audioset().category(audioset().find(tag).mid).cat_id, score),),
            attributes={"pitch_hz": round(pitch_hz)},
            segments=segments,
            events=events,
            speech=speech,
            embedding=np.exp(-(((np.arange(256) * 5 - pitch_hz) / 100) ** 2)),
            provenance=self._provenance(options),
            audio_checksum=zlib.crc32(wave.tobytes()),
        )

    def _provenance(self, options):
        def settings(*names):
            return {name: getattr(options, name) for name in names}

        provenance = {
            Stage.TAGS: Provenance(self.name, self.encoder, settings("top_tags") | {"precision": "float32"}),
            Stage.CAPTIONS: Provenance(self.name, "decoder", settings("beam_size", "max_words", "style")),
            Stage.EMBEDDING: Provenance(self.name, self.encoder, {}),
        }
        if options.speech:
            speech = settings("speech_model", "language", "translate")
            provenance[Stage.SPEECH] = Provenance("whisper", "whisper's weights", speech)
        return provenance


def fill(library, *paths, captioner=None):
    """Gives the names of the files that were captioned."""
    captioner = captioner or PitchCaptioner()
    library.add(*paths)
    library.caption(captioner)
    return captioner.heard


def named(library, name):
    [record] = [record for record in library.search() if record.name == name]
    return record


def whisper_folder(folder):
    """A folder that passes for an installed Whisper, so long as nothing loads it."""
    folder.mkdir(parents=True)
    (folder / "model.bin").touch()
    return str(folder)
