import pytest
from fake_tagger import CAT_HZ, RAIN_HZ, tone
from recordings import RATE_HZ

from act_core.live.alerts.detector import AlertDetector
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.learner import HomeLearner
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.track_record import result_of
from act_core.ontology import audioset
from act_core.tagging.alert_kinds import KINDS

WATER = AlertKey.builtin("water")


def class_key(name):
    return AlertKey.of_class(audioset().find(name).mid)


@pytest.mark.parametrize(("seconds", "alerted_s"), [(50, []), (400, [60, 360])])
def test_water_alerts_only_once_it_has_been_left_running(fake_room, seconds, alerted_s):
    fake_room.ring.write(tone(RAIN_HZ, 2, RATE_HZ)[:, None])
    window = fake_room.scorer.score(fake_room.ring, 2)
    detector = AlertDetector()
    settings = AlertSettings({WATER: "normal"})
    lines = [
        line for now_s in range(seconds) for line in detector.update(window._replace(end_s=now_s), settings)
    ]
    assert [line.start for line in lines] == pytest.approx(alerted_s, abs=1)


@pytest.mark.parametrize(("name", "texts"), [("Meow", ["Meow"]), ("Cat", ["Cat"]), ("Thunder", [])])
def test_a_class_alerts_to_itself_and_its_kinds(fake_room, name, texts):
    fake_room.play(tone(CAT_HZ, 3, RATE_HZ), alerts=AlertSettings({class_key(name): "high"}))
    assert fake_room.texts_of("alert") == texts


def test_a_class_that_no_tagger_knows_is_reported(fake_room):
    settings = AlertSettings({AlertKey.of_class("user:Kettle"): "normal", class_key("Cat"): "normal"})
    learner = HomeLearner(fake_room.scorer, lambda: settings, fake_room.lines.append)
    learner.reload()
    learner.wait()
    assert fake_room.texts_of("notice") == [
        "Kettle will not raise alerts: the model does not know that sound"
    ]


def test_a_class_alert_is_stored_and_read_back():
    settings = AlertSettings({class_key("Cat"): "low", AlertKey.of_class("user:Kettle"): "high"})
    assert AlertSettings.from_stored(settings.to_stored()) == settings


def test_every_kind_says_how_it_did_in_tests():
    assert all(map(result_of, KINDS))
