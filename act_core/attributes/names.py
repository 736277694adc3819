"""The attributes' names and values, and each in plain words. An attribute that is not sure is absent."""

from collections.abc import Mapping

Attributes = Mapping[str, float | str]

COUNT = "count"  # of separate, like sounds: from 1 to `MAX_COUNT`
REPETITION = "repetition"
PACE = "pace"  # of a repeated sound
LEVEL = "level"  # over time
PITCH = "pitch"
SPACE = "space"
MOVEMENT = "movement"
BACKGROUND = "background"  # the name of a class that goes on behind louder sounds
TEMPO_BPM = "tempo_bpm"
KEY = "key"  # such as "F# minor" or "Bb major"
LOUDNESS_LUFS = "loudness_lufs"
TRUE_PEAK_DB = "true_peak_db"

_TIMES = (
    "once",
    "twice",
    *(f"{number} times" for number in ("three", "four", "five", "six", "seven", "eight")),
)
MAX_COUNT = len(_TIMES)

# The attributes whose value is one of a few words.
CHOICES = {
    REPETITION: ("single", "repeated"),
    PACE: ("slow", "fast"),
    LEVEL: ("rising", "fading", "steady"),
    PITCH: ("low", "high"),
    SPACE: ("dry", "echoing"),
    MOVEMENT: ("left to right", "right to left"),
}

_WORDING = {
    COUNT: "{}",
    REPETITION: "{}",
    PACE: "{}",
    LEVEL: "{}",
    PITCH: "{}-pitched",
    SPACE: "{}",
    MOVEMENT: "passes {}",
    BACKGROUND: "{} in the background",
    TEMPO_BPM: "{:.0f} BPM",
    KEY: "{}",
    LOUDNESS_LUFS: "{:.1f} LUFS",
    TRUE_PEAK_DB: "{:.1f} dBTP",
}
NAMES = tuple(_WORDING)  # in the order in which they are shown


def in_words(attributes: Attributes) -> dict[str, str]:
    """A short phrase for each attribute, by its name: "three times", "low-pitched", "120 BPM"."""
    return {name: _phrase(name, attributes[name]) for name in NAMES if name in attributes}


def _phrase(name: str, value: float | str) -> str:
    if name == COUNT:
        return _TIMES[int(value) - 1]
    if name == BACKGROUND:
        value = str(value).split(",")[0].lower()
    return _WORDING[name].format(value)
