"""What the user wants to be alerted to, and the words among it."""

import re
import time
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from act_core.live.alerts.kinds import Sensitivity

WORD, TAUGHT = "word:", "user:"  # these begin the keys that are not those of `KINDS`
NEARNESS = {"low": 1.0, "normal": 0.88, "high": 0.74}  # Whisper spells names as it pleases


@dataclass(frozen=True)
class AlertSettings:
    sensitivities: Mapping[str, Sensitivity] = field(default_factory=dict)
    snoozed_until: Mapping[str, float] = field(default_factory=dict)  # by the wall clock

    def awake(self) -> dict[str, Sensitivity]:
        now = time.time()
        return {key: how for key, how in self.sensitivities.items() if self.snoozed_until.get(key, 0) <= now}

    def words_in(self, text: str, *, final: bool) -> Iterator[str]:
        """The keys of those that are said. At low sensitivity a word counts only once it has settled."""
        for key, how in self.awake().items():
            if key.startswith(WORD) and (final or how != "low") and _says(text, key.removeprefix(WORD), how):
                yield key


def _says(text: str, wanted: str, sensitivity: Sensitivity) -> bool:
    said, phrase = _words(text), " ".join(_words(wanted))
    if not phrase:
        return False
    if unicodedata.east_asian_width(phrase[0]) == "W" or "\u0e00" <= phrase[0] <= "\u0eff":  # no spaces there
        return phrase.replace(" ", "") in "".join(said)
    runs = (" ".join(said[at : at + 1 + phrase.count(" ")]) for at in range(len(said)))
    # One letter more makes a short name into another word, as Ben into been.
    least = 1.0 if len(phrase) < 4 else NEARNESS[sensitivity]
    return any(run[0] == phrase[0] and SequenceMatcher(None, run, phrase).ratio() >= least for run in runs)


def _words(text: str) -> list[str]:
    letters = (
        c
        for c in unicodedata.normalize("NFKD", text.casefold())
        if not unicodedata.category(c).startswith("M")
    )
    return re.findall(r"[^\W_]+", "".join(letters))
