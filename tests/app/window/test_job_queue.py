"""The window as one of several programs that share a library's queue."""

import pytest
from fake_library import DOG, PitchCaptioner, named, record_tone, whisper_folder

import act_core
from act_core.library.jobs import JobSettings, Owner
from act_core.options import ModelChoice, Options


class Placement:
    why_not_gpu = None


@pytest.fixture
def models(monkeypatch):
    """Replaces the model, and lists the captioners that the window makes."""
    made = []

    class StandIn(PitchCaptioner):
        placement = Placement()

        def __init__(self, model, **placement):
            super().__init__(model or "builtin")
            made.append(self)

        def caption(self, samples, rate_hz):
            """The window's warm-up."""

    monkeypatch.setitem(vars(act_core), "Captioner", StandIn)
    return made


@pytest.fixture
def takes(tmp_path):
    return [record_tone(tmp_path / f"takes/{number}.wav", DOG + number) for number in range(2)]


def batch_with(speech_model):
    return JobSettings(
        Owner.COMMAND_LINE, ModelChoice("mine"), Options(speech=True, speech_model=speech_model)
    )


def test_a_batchs_job_keeps_its_settings_when_the_windows_change(
    library, models, window, until, takes, tmp_path
):
    [sound] = library.add(takes[0], queue_with=batch_with(whisper_folder(tmp_path / "whisper"))).ids
    window.controller.pause(True)
    window.change(beam_size=7)
    window.controller.caption([sound])
    until(lambda: library.records[sound].state == "done")
    assert library.records[sound].model == "mine"
    assert library.records[sound].settings["beam_size"] == 3
    assert library.ids("speech:hello") == [sound]


def test_a_job_whose_whisper_has_gone_waits_until_the_user_captions_it(
    library, models, window, until, takes, home
):
    [sound] = library.add(takes[0], queue_with=batch_with("whisper-tiny")).ids
    window.controller.open([str(takes[1])])
    until(lambda: window.notices.messages)
    assert "whisper-tiny is not installed" in window.notices.messages[0]
    assert not (home / "downloads").exists()
    assert named(library, "1.wav").state == "done"
    assert library.records[sound].state == "waiting"
    window.controller.caption([sound])
    until(lambda: library.records[sound].state == "done")


def test_a_sound_that_was_only_added_is_captioned_at_the_start(library, models, window, until, takes):
    [sound] = library.add(takes[0]).ids
    window.controller.use(window.settings)
    until(lambda: library.records[sound].state == "done")


def test_a_sound_that_is_added_later_waits_for_a_rescan(library, models, window, until, takes):
    controller = window.controller
    controller.use(window.settings)
    until(lambda: not controller.worker.task.busy)
    [sound] = library.add(takes[0]).ids
    controller.prioritise(sound)
    controller.use(window.settings)
    until(lambda: not controller.worker.task.busy)
    assert library.records[sound].state == "waiting"
    controller.rescan()
    until(lambda: library.records[sound].state == "done")


def test_a_new_beam_size_does_not_run_whisper_again(models, window, until, takes, tmp_path):
    window.change(speech_model=whisper_folder(tmp_path / "whisper"))
    window.controller.open([str(takes[0])])
    inspector = window.sounds.inspector
    until(lambda: inspector.record and inspector.record.state == "done")
    window.change(beam_size=7)
    until(lambda: inspector.record.settings["beam_size"] == 7)
    assert [name for model in models for name in model.transcribed] == ["0.wav"]
    assert len(window.controller.library.ids("speech:hello")) == 1
