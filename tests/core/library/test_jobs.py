"""The queue and its runner. A second `Library` on the same file stands for another program."""

from dataclasses import replace

import pytest
from fake_library import CAT, DOG, PitchCaptioner, named, record_tone

from act_core import Library, ModelError
from act_core.library.jobs import JobSettings, Owner
from act_core.library.runner import JobRunner, RunObserver
from act_core.options import ModelChoice, Options

WINDOW = JobSettings(Owner.WINDOW, ModelChoice("pitch"))
BATCH = JobSettings(Owner.COMMAND_LINE, ModelChoice("other"), Options(beam_size=5, speech=True))


class Program(RunObserver):
    """Runs a library's jobs. `during` is called once, while the first is in progress."""

    def __init__(self, library, during=lambda: None):
        self.runner = JobRunner(library.queue, library.records)
        self.models = {name: PitchCaptioner(name) for name in ("pitch", "other")}
        self.pending = [during]
        self.ended = []
        self.errors = []

    def run(self, **choices):
        return self.runner.run(self.load, self, **choices)

    def load(self, settings):
        if settings.model.model not in self.models:
            raise ModelError("it has gone")
        return self.models[settings.model.model]

    def sound_progressed(self, sound, share):
        if self.pending:
            self.pending.pop()()

    def job_ended(self, record, batch):
        self.ended.append(record.name)

    def settings_failed(self, settings, error):
        self.errors.append(str(error))


@pytest.fixture
def other(library):
    with Library() as other:
        yield other


@pytest.fixture
def takes(tmp_path):
    return [record_tone(tmp_path / f"takes/{number}.wav", DOG + number) for number in range(4)]


def test_whoever_runs_a_job_uses_its_settings(library, other, takes):
    other.add(takes[0], queue_with=BATCH)
    Program(library).run(current=WINDOW)
    record = named(library, "0.wav")
    assert record.model == "other"
    assert record.settings["beam_size"] == 5
    assert library.ids("speech:hello") == [record.id]


def test_a_sound_has_its_job_as_soon_as_another_program_can_see_it(library, other, takes):
    jobs = []
    other.add(
        takes[0], queue_with=BATCH, report=lambda scan: jobs.extend(map(library.queue.job_of, scan.ids))
    )
    assert jobs[0].settings == BATCH


def test_a_sound_that_was_only_added_is_not_run(library, other, takes):
    other.add(takes[0])
    assert Program(library).run(current=WINDOW).done == 0


@pytest.mark.parametrize("window_ran", [False, True])
def test_a_script_gets_its_settings_even_if_a_window_starts_after_its_add(library, other, takes, window_ran):
    other.add(takes[0])
    library.queue.add(library.queue.unqueued(), replace(WINDOW, options=Options(beam_size=7)))
    if window_ran:
        Program(library).run()
    other.caption(PitchCaptioner(), speech=True)
    assert named(library, "0.wav").settings["beam_size"] == 3
    assert len(library.ids("speech:hello")) == 1


def test_a_script_keeps_the_options_of_a_batch_that_it_does_not_give(library, other, takes):
    other.add(takes[0], queue_with=replace(BATCH, options=Options(beam_size=5, max_words=9)))
    library.caption(PitchCaptioner(), max_words=12)
    record = named(library, "0.wav")
    assert record.model == "pitch"
    assert record.settings["beam_size"] == 5
    assert record.settings["max_words"] == 12


def test_a_script_is_told_of_a_missing_whisper_and_can_go_on_without_it(library, takes):
    class WithoutWhisper(PitchCaptioner):
        def caption_each(self, paths, options, progress, **_):
            raise ModelError("no speech model is installed")

    library.add(*takes)
    with pytest.raises(ModelError, match="no speech model"):
        library.caption(WithoutWhisper(), speech=True)
    assert library.caption(PitchCaptioner()).done == 4
    assert library.ids("speech:hello") == []


def test_the_windows_new_settings_reach_only_its_own_jobs(library, other, takes):
    other.add(takes[0], queue_with=BATCH)
    library.add(takes[1], queue_with=WINDOW)
    Program(library).run(current=replace(WINDOW, options=Options(beam_size=7)))
    assert named(library, "0.wav").settings["beam_size"] == 5
    assert named(library, "1.wav").settings["beam_size"] == 7


def test_an_urgent_job_comes_first_then_the_windows(library, takes):
    library.add(*takes[:3], queue_with=BATCH)
    library.add(takes[3], queue_with=WINDOW)
    program = Program(library)
    program.runner.prioritise(named(library, "2.wav").id)
    program.run()
    assert program.ended == ["2.wav", "3.wav", "0.wav", "1.wav"]


def test_an_urgent_job_interrupts_the_one_in_progress(library, takes):
    library.add(*takes[:3], queue_with=BATCH)
    program = Program(library, during=lambda: program.runner.prioritise(named(library, "2.wav").id))
    program.run()
    assert program.ended == ["2.wav", "0.wav", "1.wav"]


def test_jobs_whose_model_has_gone_stay_waiting_and_the_rest_run(library, takes):
    library.add(*takes[:3], queue_with=replace(BATCH, model=ModelChoice("gone")))
    library.add(takes[3], queue_with=BATCH)
    program = Program(library)
    program.run()
    program.run()
    assert program.errors == ["it has gone"]
    assert program.ended == ["3.wav"]
    assert len(library.ids("state:waiting")) == 3


def test_a_job_that_gets_other_settings_while_it_runs_is_run_again(library, other, takes):
    ids = library.add(takes[0], queue_with=WINDOW).ids
    program = Program(library, during=lambda: other.queue.amend(ids, {"speech": True}, Owner.COMMAND_LINE))
    program.run(current=WINDOW)
    assert program.ended == ["0.wav"]
    assert library.ids("speech:hello") == ids


def test_a_late_result_does_not_replace_one_that_another_program_asked_for(library, other, takes):
    library.add(takes[0], queue_with=WINDOW)
    Program(library, during=lambda: other.caption(PitchCaptioner("newer"))).run()
    assert named(library, "0.wav").model == "newer"


def test_two_programs_share_the_work(library, other, takes):
    ids = library.add(*takes, queue_with=BATCH).ids
    mine = library.queue.claim_each(ids)
    assert next(mine).sound == ids[0]
    assert next(other.queue.claim_each(ids)).sound == ids[1]
    assert [job.sound for job in mine] == [ids[2], ids[3], ids[1]]


def test_a_cancelled_job_resumes_with_its_settings(library, takes):
    ids = library.add(takes[0], queue_with=BATCH).ids
    library.queue.cancel()
    library.queue.add(ids, WINDOW, states=["cancelled"])
    assert library.queue.waiting() == {BATCH: ids}


def test_a_bug_fails_one_job_and_the_rest_run(library, takes):
    class Faulty(PitchCaptioner):
        def _timeline(self, path, options):
            return 1 / 0 if path.endswith("1.wav") else super()._timeline(path, options)

    library.add(*takes)
    library.caption(Faulty())
    assert "ZeroDivisionError" in named(library, "1.wav").error
    assert len(library.ids("path:takes/ state:done")) == 3


def test_an_error_from_the_observer_stops_the_run_and_fails_no_job(library, takes):
    library.add(*takes, queue_with=BATCH)
    with pytest.raises(ZeroDivisionError):
        Program(library, during=lambda: 1 / 0).run()
    assert len(library.ids("state:waiting")) == 4


@pytest.mark.parametrize(
    ("change", "pitch_hz", "runs"),
    [({"beam_size": 5, "style": "label"}, DOG, 1), ({"language": "de"}, DOG, 2), ({"beam_size": 5}, CAT, 2)],
)
def test_the_window_runs_whisper_again_only_for_other_speech_settings_or_audio(
    library, takes, change, pitch_hz, runs
):
    settings = replace(WINDOW, options=Options(speech=True, speech_model="whisper-tiny"))
    ids = library.add(takes[0], queue_with=settings).ids
    program = Program(library)
    program.run()
    record_tone(takes[0], pitch_hz)
    library.queue.add(ids, settings.changed(change), states=["done"])
    program.run()
    assert len(program.models["pitch"].transcribed) == runs
    assert library.ids("speech:hello state:done") == ids
