"""The rules by which windows raise alerts, with no model."""

import pytest

from act_core import class_ids as ids
from act_core.live.alerts.detector import AlertDetector
from act_core.live.alerts.keys import SMOKE_ALARM, AlertKey
from act_core.live.alerts.scorer import ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.tagging.alert_head import URGENT_WRONG_LOGITS, WRONG_LOGITS
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S

KNOCK = AlertKey.builtin("knock")
DOOR = AlertKey.taught("Door")


def heard(key, logit, *, backdrop=None, correction=0, margin=-9):
    scores = ClassScores.of((ids.MUSIC, ids.SPEECH), {backdrop: 0.7} if backdrop else {})
    return ScoredWindow(0, scores, {key: logit}, margins={key: margin}, corrections={key: correction})


def count_alerts(key, windows):
    detector = AlertDetector()
    settings = AlertSettings({key: "normal"})
    timed = (window._replace(end_s=step * STEP_S) for step, window in enumerate(windows))
    return sum(len(detector.update(window, settings)) for window in timed)


@pytest.mark.parametrize(("backdrop", "count"), [(None, 0), (ids.MUSIC, 1), (ids.SPEECH, 1)])
def test_less_evidence_is_needed_while_music_or_talk_goes_on(backdrop, count):
    assert count_alerts(KNOCK, [heard(KNOCK, -9, backdrop=backdrop)] * 10 + [heard(KNOCK, 1)]) == count


def test_a_sound_that_is_itself_musical_gets_no_such_allowance():
    assert count_alerts(KNOCK, [heard(KNOCK, 1, backdrop=ids.MUSIC)]) == 0


@pytest.mark.parametrize(
    ("key", "sequel"),
    [(KNOCK, heard(KNOCK, 8)), (DOOR, heard(DOOR, -9, margin=40))],
    ids=["scored", "matched"],
)
@pytest.mark.parametrize(("pause_steps", "count"), [(2, 0), (12, 1)])
def test_a_sound_that_was_called_wrong_stays_so_until_it_ends(key, sequel, pause_steps, count):
    beginning = heard(key, 8, correction=-WRONG_LOGITS)
    assert count_alerts(key, [beginning, *[heard(key, -9)] * pause_steps, *[sequel] * 30]) == count


def test_a_smoke_alarm_that_was_called_wrong_still_alerts():
    assert count_alerts(SMOKE_ALARM, [heard(SMOKE_ALARM, 1, correction=-URGENT_WRONG_LOGITS, margin=1)]) == 1
