"""Alerts to chosen words: in a line's text, or by their odds, since Whisper misspells a name said alone."""

from collections.abc import Callable

from act_core.live.events import Line
from act_core.live.alerts.settings import WORD, AlertSettings

LEAST_ODDS = {"normal": -5.0, "high": -7.0}  # log-probabilities. Low takes only the exact text.

Odds = Callable[[str], float]  # that an utterance begins with these words


class WordAlerts:
    def __init__(self, watch: Callable[[], AlertSettings], report: Callable[[Line], None]) -> None:
        self._watch, self._report = watch, report
        self._told_s: dict[str, float] = {}  # the end of the line that last alerted to each

    def restart(self) -> None:
        """Times begin again from zero."""
        self._told_s.clear()

    def report_line(self, line: Line) -> None:
        """Passes the line on, followed by its alerts."""
        self._report(line)
        for key in self._watch().words_in(line.text, final=line.final) if line.kind == "speech" else ():
            if self._is_news(key, line.start):
                self._tell(key, "said", line.start, line.end)

    def check_short_utterance(self, odds: Odds, start_s: float, end_s: float) -> None:
        """A brief utterance, after its line."""
        for key, how in self._watch().awake().items():
            due = key.startswith(WORD) and how in LEAST_ODDS and self._is_news(key, start_s)
            if due and odds(key.removeprefix(WORD)) >= LEAST_ODDS[how]:
                self._tell(key, "may have said", start_s, end_s)

    def _is_news(self, key: str, start_s: float) -> bool:
        """A partial line comes many times, and its words may end up in the next."""
        return start_s >= self._told_s.get(key, 0)

    def _tell(self, key: str, verb: str, start_s: float, end_s: float) -> None:
        self._told_s[key] = end_s - 0.05
        self._report(Line("alert", f"Someone {verb} “{key.removeprefix(WORD)}”", start_s, end_s, alert=key))
