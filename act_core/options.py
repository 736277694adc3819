"""The choices that a user makes about captioning. Light enough for `--help` to import."""

from dataclasses import dataclass
from typing import Literal, get_args

from act_core.errors import CaptionerError

Style = Literal["sentence", "label"]

STYLES = get_args(Style)
FORMATS = ("text", "json", "csv", "srt", "vtt")
EXPORTS = {  # a library's formats, with their extensions
    "csv": ".csv",
    "json": ".jsonl",
    "srt": ".srt",
    "vtt": ".vtt",
    "audacity": ".labels.txt",
    "pbcore": ".pbcore.xml",
    "dublin-core": ".dc.xml",
    "dcase": ".dcase.csv",
}
TIMED_EXPORTS = ("srt", "vtt", "audacity")  # each is for one recording
ORDERS = ("added", "name", "caption", "duration", "certainty")
DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "float32", "float16", "bfloat16")
LIMITS = {"beam_size": range(1, 17), "max_words": range(1, 101), "top_tags": range(100_000)}


@dataclass(frozen=True)
class Options:
    beam_size: int = 3
    max_words: int = 22
    top_tags: int = 10
    style: Style = "sentence"

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise CaptionerError(f"style must be {' or '.join(STYLES)}, not {self.style}")
        for name, allowed in LIMITS.items():
            if getattr(self, name) not in allowed:
                raise CaptionerError(f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}")
