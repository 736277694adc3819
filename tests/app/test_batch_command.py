"""How `batch` queues and resumes jobs, with a stand-in for the model."""

import shutil

import pytest
from fake_library import DOG, PitchCaptioner, named, record_tone, whisper_folder

import act_core
from act_core import DeviceError
from act_core.library.jobs import JobSettings, Owner
from act_core.options import ModelChoice


@pytest.fixture
def interrupt_at(monkeypatch):
    """Replaces the model. Adding a file's name to this list presses Ctrl-C there, once."""
    names = []

    class StandIn(PitchCaptioner):
        def __init__(self, model, device, precision):
            if device == "cuda":
                raise DeviceError("there is no GPU")
            super().__init__(model or "builtin")

        def _timeline(self, path, options):
            if names and path.endswith(names[0]):
                names.clear()
                raise KeyboardInterrupt
            return super()._timeline(path, options)

    monkeypatch.setitem(vars(act_core), "Captioner", StandIn)
    return names


@pytest.fixture
def takes(tmp_path):
    for number in range(3):
        record_tone(tmp_path / f"takes/{number}.wav", DOG + number)
    return tmp_path / "takes"


@pytest.fixture
def interrupted(cli, library, takes, interrupt_at, tmp_path, monkeypatch):
    """A batch with speech that was stopped at its second file. Gives the folder of its Whisper."""
    speech_model = whisper_folder(tmp_path / "whisper")
    interrupt_at.append("1.wav")
    with monkeypatch.context() as inside:
        inside.chdir(tmp_path)
        assert (
            cli("batch", takes, "--speech-model", "./whisper", "--beam-size", 5, "--model", "mine")[0] == 130
        )
    return speech_model


def test_with_no_flags_it_resumes_with_the_same_settings(cli, library, interrupted):
    assert cli("batch")[0] == 0
    assert len(library.ids("speech:hello model:mine")) == 3
    assert named(library, "2.wav").settings["beam_size"] == 5


def test_a_flag_applies_to_what_still_waits_even_if_it_gives_the_default(cli, library, takes, interrupted):
    cli("batch", takes, "--beam-size", 3)
    assert [record.settings["beam_size"] for record in library.search("path:takes/")] == [5, 3, 3]
    assert len(library.ids("speech:hello")) == 3


def test_files_that_its_scan_had_not_reached_get_the_same_settings(cli, library, takes, interrupted):
    record_tone(takes / "3.wav", DOG, 2)
    cli("batch", takes)
    assert len(library.ids("speech:hello")) == 4


def test_if_its_whisper_has_gone_the_jobs_wait_with_a_message(cli, library, takes, interrupted):
    shutil.rmtree(interrupted)
    status, _, errors = cli("batch", takes)
    assert status == 1
    assert interrupted in errors
    assert len(library.ids("state:waiting")) == 2


def test_again_starts_from_the_defaults_and_keeps_transcripts(cli, library, takes, interrupted):
    cli("batch", takes, "--again")
    assert len(library.ids("path:takes/ model:builtin state:done")) == 3
    assert library.ids("speech:hello") == [named(library, "0.wav").id]


def test_a_device_that_cannot_be_used_is_not_remembered(cli, library, takes, interrupt_at):
    assert cli("batch", takes, "--device", "cuda")[0] == 1
    assert cli("batch", takes)[0] == 0


def test_sounds_that_were_only_added_are_captioned(cli, library, takes, interrupt_at):
    library.add(takes / "0.wav")
    assert cli("batch")[1] == "4 sounds: 1 captioned.\n"


def test_when_a_drive_goes_away_the_summary_and_the_status_say_so(cli, takes, interrupt_at, monkeypatch):
    caption = PitchCaptioner._timeline

    def unplug_then_caption(self, path, options):
        if path.endswith("1.wav") and takes.exists():
            takes.rename(takes.with_name("away"))
        return caption(self, path, options)

    monkeypatch.setattr(PitchCaptioner, "_timeline", unplug_then_caption)
    status, output, errors = cli("batch", takes)
    assert output == "3 sounds: 3 new, 1 captioned, 2 offline.\n"
    assert "2 sounds could not be captioned" in errors
    assert status == 1


def test_a_file_whose_audio_has_changed_is_named_once(cli, takes, interrupt_at):
    cli("batch", takes)
    record_tone(takes / "0.wav", DOG, 2)
    assert "0.wav: its audio has changed" in cli("batch", takes)[2]
    assert cli("batch", takes)[2] == ""


def test_no_model_is_downloaded_for_a_stored_job(cli, library, takes, interrupt_at):
    library.add(takes, queue_with=JobSettings(Owner.PYTHON, ModelChoice("someone/model")))
    assert "someone/model is not installed" in cli("batch")[2]
