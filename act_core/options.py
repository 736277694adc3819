"""The choices that a user makes about captioning. Light enough for `--help` to import."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from act_core.errors import CaptionerError
from act_core.text import one_line

Style = Literal["sentence", "label"]

STYLES = get_args(Style)
FORMATS = ("text", "json", "csv", "srt", "vtt")
RELEVANCE = "relevance"
ORDERS = (
    *("added", RELEVANCE, "name", "caption", "duration", "certainty", "category", "folder", "favourite"),
    *("description", "rate", "depth", "channels", "loudness", "peak", "tempo", "key"),
)
DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "float32", "float16", "bfloat16", "int8")
LANGUAGES = tuple(
    """
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu
    hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt
    ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh
    """.split()  # noqa: SIM905
)
TRACKS = range(1, 1_000)
SPEAKER_COUNTS = range(1, 21)
MOST_TERM_CHARACTERS = 500  # about what Whisper's prompt holds
SPEECH_SETTINGS = ("speech_model", "language", "translate", "speakers", "speaker_count", "terms")
LIMITS = {"beam_size": range(1, 17), "max_words": range(1, 101), "top_tags": range(100_000)}


@dataclass(frozen=True)
class ModelChoice:
    """What a `Captioner` is made from."""

    model: str | None = None  # a name, a folder or a hub id; None for the best one installed
    device: str = "auto"
    precision: str = "auto"


@dataclass(frozen=True)
class Options:
    beam_size: int = 3
    max_words: int = 22
    top_tags: int = 10
    style: Style = "sentence"
    speech: bool = False
    speech_model: str | None = None  # None: the largest installed
    language: str | None = None  # None: detected
    translate: bool = False
    track: int | None = None  # of a file with several sound tracks, from 1. None: one that has sound
    speakers: bool = False
    speaker_count: int | None = None  # None: estimated
    terms: str | None = None  # names and words for Whisper to expect, between commas or on lines

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tidy_terms(self.terms or "") or None)
        if self.speaker_count is not None:
            object.__setattr__(self, "speakers", True)
        if any(getattr(self, name) for name in SPEECH_SETTINGS):
            object.__setattr__(self, "speech", True)
        if self.speaker_count is not None and self.speaker_count not in SPEAKER_COUNTS:
            raise CaptionerError(f"speaker_count must be a whole number from 1 to {SPEAKER_COUNTS[-1]}")
        if len(self.terms or "") > MOST_TERM_CHARACTERS:
            raise CaptionerError(f"Whisper takes at most {MOST_TERM_CHARACTERS} characters of terms")
        if self.language is not None and self.language not in LANGUAGES:
            raise CaptionerError(f"language must be one of Whisper's codes, such as en, not {self.language}")
        if self.style not in STYLES:
            raise CaptionerError(f"style must be {' or '.join(STYLES)}, not {self.style}")
        if self.track is not None and self.track not in TRACKS:
            raise CaptionerError(f"track must be a whole number from {TRACKS[0]} to {TRACKS[-1]}")
        for name, allowed in LIMITS.items():
            if getattr(self, name) not in allowed:
                raise CaptionerError(f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}")


def tidy_terms(text: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, map(one_line, re.split(r"[,;\r\n]", text)))))
