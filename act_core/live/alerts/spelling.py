"""Find a word or a phrase in a transcript, allowing for the ways that Whisper may spell a name."""

import re
import unicodedata
from difflib import SequenceMatcher

from act_core.tagging.alert_kinds import Sensitivity

MIN_SIMILARITY: dict[Sensitivity, float] = {"low": 1.0, "normal": 0.88, "high": 0.74}
MIN_FUZZY_LETTERS = 4  # one more letter turns a shorter name into another word, as Ben into "been"


def plain_words(text: str) -> list[str]:
    """The words of `text`, without case, accents or punctuation. Text that has none can never match."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    unaccented = "".join(char for char in decomposed if not unicodedata.category(char).startswith("M"))
    return re.findall(r"[^\W_]+", unaccented)


def contains_phrase(transcript: str, phrase: str, sensitivity: Sensitivity) -> bool:
    spoken_words = plain_words(transcript)
    wanted_words = plain_words(phrase)
    if not wanted_words:
        return False
    wanted = " ".join(wanted_words)
    if _is_written_without_spaces(wanted[0]):
        return "".join(wanted_words) in "".join(spoken_words)

    min_similarity = MIN_SIMILARITY[sensitivity] if len(wanted) >= MIN_FUZZY_LETTERS else 1.0
    for start in range(len(spoken_words)):
        spoken = " ".join(spoken_words[start : start + len(wanted_words)])
        if spoken[0] == wanted[0] and SequenceMatcher(None, spoken, wanted).ratio() >= min_similarity:
            return True
    return False


def _is_written_without_spaces(letter: str) -> bool:
    is_thai_or_lao = "\u0e00" <= letter <= "\u0eff"
    return is_thai_or_lao or unicodedata.east_asian_width(letter) == "W"
