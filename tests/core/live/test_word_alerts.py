import pytest

from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.spelling import contains_phrase
from act_core.live.alerts.words import WordAlerts
from act_core.live.events import Line


def word_alerts(word, sensitivity="normal"):
    """The alerts for one word, and the list that their alert lines are added to."""
    raised = []
    settings = AlertSettings.from_stored({f"word:{word}": sensitivity})
    return WordAlerts(lambda: settings, lambda line: line.alert and raised.append(line)), raised


def test_a_word_alerts_once_though_its_line_comes_many_times():
    alerts, raised = word_alerts("Sarah")
    alerts.report_line(Line("speech", "Hello Sara", 0, 1))
    alerts.report_line(Line("speech", "Hello Sarah, how", 0, 2))
    alerts.report_line(Line("speech", "Hello, Sarah.", 0, 3))
    alerts.report_line(Line("speech", "Sarah!", 5, 6))
    assert [line.start for line in raised] == [0, 5]


def test_at_low_sensitivity_a_word_waits_for_the_final_line():
    alerts, raised = word_alerts("Sarah", "low")
    alerts.report_line(Line("speech", "Hello Sarah", 0, 1, final=False))
    assert raised == []
    alerts.report_line(Line("speech", "Hello Sarah.", 0, 2))
    assert [line.text for line in raised] == ["Someone said “Sarah”"]


@pytest.mark.parametrize("word", ["", " ", "?!"])
def test_a_stored_word_with_no_letters_never_alerts(word):
    alerts, raised = word_alerts(word)
    alerts.check_short_utterance(lambda _: 0.0, 0, 1)
    assert raised == []


@pytest.mark.parametrize(
    ("word", "sensitivity", "transcript", "found"),
    [
        ("Zoë", "low", "ZOE, come here", True),
        ("Ben", "high", "I have been bending", False),
        ("Sarah", "low", "Sara", False),
        ("Catherine", "high", "ask Cathryn", True),
        ("Anna", "normal", "a banana", False),
        ("fire drill", "normal", "It's a fire-drill.", True),
        ("田中", "normal", "田中さん、電話です", True),
    ],
)
def test_words_are_matched_as_whisper_may_spell_them(word, sensitivity, transcript, found):
    assert contains_phrase(transcript, word, sensitivity) == found
