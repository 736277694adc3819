import os
import stat

import numpy as np
import pytest
from fake_tagger import tone
from recordings import RATE_HZ
from voices import quiet

from act_core.live.alerts import answers
from act_core.live.alerts.answers import answers_to, count_answers, forget_answers, save_answer, sound_of
from act_core.live.alerts.keys import SMOKE_ALARM, AlertKey
from act_core.live.alerts.learner import HomeLearner
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.taught import forget, teach

KNOCK = AlertKey.builtin("knock")
SIREN = AlertKey.builtin("siren")
BEEP = tone(700, 1, 16_000)


def answer_wrong_and_replay(room, wave, key, replayed=None):
    """The alerts that are raised once the first has been answered."""
    settings = AlertSettings({key: "normal"})
    room.play(quiet(1), wave, alerts=settings)
    save_answer(key, sound_of(room.lines_of("alert")[0], room.ring), is_right=False)
    learner = HomeLearner(room.scorer, lambda: settings, room.lines.append)
    learner.reload()
    learner.wait()
    room.play(quiet(9.1), alerts=settings)
    room.lines.clear()
    room.play(0.5 * (wave if replayed is None else replayed), quiet(1), alerts=settings)
    return [line.alert for line in room.lines_of("alert")]


@pytest.mark.slow
def test_a_sound_that_was_called_wrong_does_not_alert_again(room, knocking):
    assert answer_wrong_and_replay(room, knocking[:RATE_HZ], KNOCK) == []


@pytest.mark.slow
def test_no_answer_silences_a_smoke_alarm(room):
    alarm = np.tile(np.concatenate([tone(3_150, 0.5, RATE_HZ), quiet(0.5)]), 3)
    assert answer_wrong_and_replay(room, alarm, SMOKE_ALARM) == [SMOKE_ALARM]


def test_answers_are_kept_by_alert_and_verdict():
    save_answer(KNOCK, BEEP, is_right=True)
    save_answer(SIREN, BEEP, is_right=False)
    assert list(map(len, answers_to(KNOCK))) == [1, 0]


def test_only_the_latest_answers_are_kept(monkeypatch):
    monkeypatch.setattr(answers, "MAX_ANSWERS", 2)
    for length in (1_000, 2_000, 3_000):
        save_answer(KNOCK, BEEP[:length], is_right=False)
    assert list(map(len, answers_to(KNOCK).wrong)) == [2_000, 3_000]


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions")
def test_answers_are_private(home):
    save_answer(AlertKey.taught("../Door"), BEEP, is_right=True)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home / "answers").rglob("*")} == {0o600, 0o700}


def test_answers_can_be_forgotten():
    save_answer(KNOCK, BEEP, is_right=True)
    forget_answers()
    assert count_answers() == 0


def test_a_taught_sounds_answers_are_deleted_with_it():
    save_answer(teach("Door", [BEEP] * 3).key, BEEP, is_right=False)
    forget("Door")
    assert count_answers() == 0
