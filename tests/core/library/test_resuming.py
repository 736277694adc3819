"""A job that is paused, or whose process ends, resumes inside its file."""

from dataclasses import fields

import numpy as np
import pytest
import soundfile
from fake_tagger import CAT_HZ, DOG_HZ, RAIN_HZ, SPEECH_HZ, fake_captioner, tone

from act_core import Library
from act_core.library.jobs import JobSettings, Owner
from act_core.library.runner import JobRunner, RunObserver
from act_core.options import Options
from act_core.paths import home
from act_core.runtime.checkpoint import Checkpoint
from act_core.speech import file_transcriber, passages, stage, transcription
from act_core.speech.voice import Clarity, Span
from act_core.speech.whisper import Transcription, Word
from act_core.tagging.resuming import ResumingTagger
from act_core.tagging.tagger import WindowTags

RATE_HZ = 8_000


class Quit(Exception):
    pass


class Run(RunObserver):
    """Runs the library's jobs in a new runner, and stops it once a file has passed the share `until`."""

    def __init__(self, library, captioner, until=1, how="pause"):
        self.until = until
        self.how = how
        self.runner = JobRunner(library.queue, library.records)
        self.runner.run(lambda _: captioner, self)

    def sound_progressed(self, sound, share):
        if share and share > self.until:
            if self.how == "quit":
                raise Quit
            self.runner.paused = True


@pytest.fixture
def library():
    with Library() as library:
        yield library


@pytest.fixture
def captioner(monkeypatch):
    """It lists the length of each window that it has `tagged`."""
    captioner = fake_captioner()
    tagger = captioner.pipeline.tagger
    tagged = []

    def tag(waves, real=tagger.tag, **keywords):
        tagged.extend(map(len, waves))
        return real(waves, **keywords)

    monkeypatch.setattr(tagger, "tag", tag)
    monkeypatch.setattr(captioner.pipeline.executor, "batch_size", 2)
    monkeypatch.setattr(captioner, "tagged", tagged, raising=False)
    return captioner


def record(path, *pitches_hz):
    wave = np.concatenate([tone(pitch_hz, 25) for pitch_hz in pitches_hz])
    soundfile.write(path, wave + np.random.default_rng(0).normal(0, 1e-3, len(wave)), RATE_HZ)
    return path


@pytest.fixture
def tape(tmp_path):
    return record(tmp_path / "tape.wav", DOG_HZ, RAIN_HZ, CAT_HZ)


def queue(library, path, **options):
    [sound] = library.add(path).ids
    settings = JobSettings(Owner.PYTHON, options=Options(**options))
    library.queue.add([sound], settings, states=["waiting", "done"], replacing=tuple(Owner))
    return sound


def uninterrupted(library, captioner, path, **options):
    assert not kept()
    sound = queue(library, path, **options)
    Run(library, captioner)
    return library.timeline(sound)


def kept():
    return list(home().glob("unfinished/*/*"))


def test_a_paused_file_is_not_tagged_twice_and_gets_the_same_result(library, captioner, tape):
    sound = queue(library, tape)
    Run(library, captioner)
    expected, windows = library.timeline(sound), len(captioner.tagged)
    queue(library, tape)
    Run(library, captioner, until=0.7)
    before_the_pause = len(captioner.tagged) - windows
    Run(library, captioner)
    assert 0 < before_the_pause < windows
    assert len(captioner.tagged) == 2 * windows
    assert library.timeline(sound) == expected
    assert not kept()


@pytest.mark.parametrize(("is_asked_for_again", "state"), [(False, "waiting"), (True, "done")])
def test_a_pause_stops_the_selected_sound_too(library, captioner, tape, is_asked_for_again, state):
    sound = queue(library, tape)
    runner = JobRunner(library.queue, library.records)
    runner.prioritise(sound)
    runner.paused = True
    if is_asked_for_again:
        runner.prioritise(sound)
    runner.run(lambda _: captioner, RunObserver())
    assert library.records[sound].state == state


def test_a_file_that_changed_meanwhile_is_captioned_as_it_is_now(library, captioner, tape):
    sound = queue(library, tape)
    Run(library, captioner, until=0.7)
    record(tape, CAT_HZ, DOG_HZ, RAIN_HZ)
    Run(library, captioner)
    assert library.timeline(sound) == uninterrupted(library, captioner, tape)


def test_another_model_takes_nothing_from_the_checkpoint(library, captioner, tape, monkeypatch):
    queue(library, tape)
    Run(library, captioner)
    windows = len(captioner.tagged)
    queue(library, tape)
    Run(library, captioner, until=0.7)
    captioner.tagged.clear()
    monkeypatch.setattr(captioner.pipeline.tagger, "weights_hash", "other")
    Run(library, captioner)
    assert len(captioner.tagged) == windows


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: bytes(len(data))])
def test_what_a_power_cut_tore_is_computed_again(library, captioner, tape, damage):
    sound = queue(library, tape)
    Run(library, captioner, until=0.7)
    for file in kept():
        file.write_bytes(damage(file.read_bytes()))
    Run(library, captioner)
    assert library.timeline(sound) == uninterrupted(library, captioner, tape)


def test_a_job_ends_even_if_no_checkpoint_can_be_written(library, captioner, tape):
    (home() / "unfinished").touch()
    sound = queue(library, tape)
    Run(library, captioner)
    assert library.records[sound].state == "done"


def test_a_cancelled_job_leaves_nothing_behind(library, captioner, tape):
    queue(library, tape)
    Run(library, captioner, until=0.7)
    assert kept()
    library.queue.cancel()
    Run(library, captioner)
    assert not kept()


def test_every_field_of_the_builtin_taggers_results_comes_back(exact, knocking, tmp_path):
    checkpoint = Checkpoint(tmp_path)
    tagger = ResumingTagger(exact.pipeline.tagger, checkpoint, "float32")
    waves = [knocking[:8_000], np.zeros(8_000, np.float32)]

    def plain(value):
        """As lists, which compare whole."""
        if isinstance(value, np.ndarray):
            return value.dtype, value.tolist()
        return [plain(part) for part in vars(value).values()] if hasattr(value, "__dict__") else value

    computed, recalled = (
        [plain(getattr(tags, field.name)) for tags in tagger.tag(waves) for field in fields(WindowTags)]
        for _ in range(2)
    )
    assert checkpoint.recalled == 1
    assert recalled == computed


class CountingWhisper:
    """It hears one word in each passage: the terms that it was given, and the passage's energy."""

    is_multilingual = False

    def __init__(self):
        self.heard = 0

    def transcribe(self, wave, language, terms=None, **_):
        self.heard += 1
        return Transcription([Word(0.3, 1.1, f" {terms}:{np.square(wave).sum():.2f}.", language, 0.9)], 0, 0)


@pytest.fixture
def whisper(monkeypatch, tmp_path):
    """With a voice for 0.8 s in every ten."""

    def find_voice(wave, start_s):
        end_s = start_s + len(wave) / 16_000
        return [Span(at, at + 0.8) for at in range(5, int(end_s), 10) if at >= start_s]

    whisper = CountingWhisper()
    monkeypatch.setattr("act_core.pipeline.find_whisper", lambda _: tmp_path)
    monkeypatch.setattr(passages, "find_voice", find_voice)
    monkeypatch.setattr(transcription, "clarity_of", lambda _: Clarity.CLEAR)
    monkeypatch.setattr(file_transcriber.FileTranscriber, "_load", lambda *_: whisper)
    for module in (stage, file_transcriber):
        monkeypatch.setattr(module, "whisper_hash", lambda _: "counting")
    return whisper


@pytest.fixture
def interview(tmp_path):
    return record(tmp_path / "interview.wav", SPEECH_HZ, SPEECH_HZ, SPEECH_HZ)


def test_after_quitting_whisper_hears_no_passage_twice(library, captioner, whisper, interview):
    sound = queue(library, interview, speech=True)
    with pytest.raises(Quit):
        Run(library, captioner, until=0.6, how="quit")
    before_quitting = whisper.heard
    Run(library, captioner)
    assert 0 < before_quitting < 7
    assert whisper.heard == 7
    assert library.timeline(sound) == uninterrupted(library, captioner, interview, speech=True)


def test_words_that_were_heard_with_other_settings_are_not_used(library, captioner, whisper, interview):
    queue(library, interview, speech=True, terms="Old")
    Run(library, captioner, until=0.6)
    sound = queue(library, interview, speech=True, terms="New")
    Run(library, captioner)
    assert {word.text.partition(":")[0] for word in library.timeline(sound).words} == {" New"}
