"""Alerts to spoken words.

A word is looked for in the transcript. Whisper often misspells a name that is called on its own, so a
short utterance is also checked for how probable Whisper finds each word.
"""

from collections.abc import Callable

from act_core.live.alerts.keys import AlertKey, Trigger
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.spelling import contains_phrase, plain_words
from act_core.live.events import Line
from act_core.tagging.alert_kinds import Sensitivity

MIN_LOG_PROBABILITY = {"normal": -5.0, "high": -7.0}  # low sensitivity uses only the transcript
OVERLAP_S = 0.05  # by which the next line may begin before the last one ends

LogProbability = Callable[[str], float]  # that an utterance begins with the given words


class WordAlerts:
    def __init__(self, settings: Callable[[], AlertSettings], report: Callable[[Line], None]) -> None:
        self._settings = settings
        self._report = report
        self._alerted_until_s: dict[AlertKey, float] = {}

    def restart(self) -> None:
        """Call when the input is opened again, since its times then start from zero."""
        self._alerted_until_s.clear()

    def report_line(self, line: Line) -> None:
        """Report the line, and then an alert for each chosen word in it."""
        self._report(line)
        if line.kind != "speech":
            return
        for key, sensitivity in self._pending_words(line.start).items():
            waits_for_final_line = sensitivity == "low" and not line.final
            if not waits_for_final_line and contains_phrase(line.text, key.name, sensitivity):
                self._alert(key, f"Someone said {key.display_name}", line.start, line.end)

    def check_short_utterance(self, log_probability: LogProbability, start_s: float, end_s: float) -> None:
        """Call after `report_line`, so that a word that was spelt right does not alert twice."""
        for key, sensitivity in self._pending_words(start_s).items():
            threshold = MIN_LOG_PROBABILITY.get(sensitivity)
            if threshold is not None and log_probability(key.name) >= threshold:
                self._alert(key, f"Someone may have said {key.display_name}", start_s, end_s)

    def _pending_words(self, start_s: float) -> dict[AlertKey, Sensitivity]:
        """The active words that have not yet alerted for this speech. A line comes again as it grows."""
        return {
            key: sensitivity
            for key, sensitivity in self._settings().active().items()
            if key.trigger is Trigger.WORD
            and plain_words(key.name)
            and start_s >= self._alerted_until_s.get(key, 0)
        }

    def _alert(self, key: AlertKey, text: str, start_s: float, end_s: float) -> None:
        self._alerted_until_s[key] = end_s - OVERLAP_S
        self._report(Line("alert", text, start_s, end_s, alert=key))
