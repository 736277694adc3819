"""The one result type: what was heard, and when."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # loading NumPy would double the time of a search at the command line
    import numpy as np
    from numpy.typing import NDArray

SILENCE = "Silence"
STEP_S = 0.32  # the time grid of every tag track
SURE_SCORE = 0.6  # a caption with less confidence than this is marked uncertain

# Words that name no sound, so that asking where they were heard has no answer.
FUNCTION_WORDS = frozenset(
    """
    a an the and or as while with then followed by before after of in on at to into from for over
    through along is are be being it its their there has have some several
    """.split()  # noqa: SIM905
)
_SPEECH_WORDS = re.compile(
    r"\b(speak(s|ing)?|speech(es)?|talk(s|ing)?|convers(es?|ing|ations?)|narrat(es?|ing|ion|or)"
    r"|whisper(s|ing)?|voices?|(people|crowd|children) chatter(s|ing)?)\b",
    re.IGNORECASE,
)


def is_silence(caption: str) -> bool:
    """In either style."""
    return caption.capitalize() == SILENCE


def speaker_label(number: int) -> str:
    return f"Speaker {number}"


def tells_of_speech(caption: str) -> bool:
    return bool(_SPEECH_WORDS.search(caption))


@dataclass(frozen=True)
class Tag:
    label: str
    mid: str
    score: float


@dataclass(frozen=True)
class CategoryScore:
    cat_id: str  # of the Universal Category System
    score: float


@dataclass(frozen=True)
class Alternative:
    caption: str
    score: float  # the decoder's probability, normalised for length


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    caption: str
    confidence: float


@dataclass(frozen=True)
class Event:
    start: float
    end: float
    label: str
    score: float


@dataclass(frozen=True)
class Speech:
    start: float
    end: float
    text: str
    language: str  # that was spoken, even if the text is a translation
    speaker: str | None = None  # such as "Speaker 1", or a name; None unless speakers were told apart


@dataclass(frozen=True)
class SpokenWord:
    start: float
    end: float
    text: str  # with the space before it, in a script that has spaces
    probability: float  # Whisper's


@dataclass(frozen=True)
class TechnicalNote:
    """A fault of the recording itself, such as clipping or hum."""

    start: float
    end: float
    kind: str
    text: str


@dataclass(frozen=True)
class Description:
    """What is on a long recording. It follows from the parts and the speech, and is never stored."""

    text: str  # the parts in order, and all that is below
    voices: tuple[str, ...] = ()  # empty unless speakers were told apart
    languages: tuple[str, ...] = ()  # Whisper's codes, with the most spoken first
    topics: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class WordAttention:
    """Where the decoder attended for a word: a weight from 0 to 1 for each step of `STEP_S` from `start`."""

    word: str
    start: float
    packed: bytes  # in little-endian half precision

    @property
    def weights(self) -> "NDArray[np.float16]":
        import numpy as np

        return np.frombuffer(self.packed, "<f2")


class Stage(StrEnum):
    """A part of a result that can be made again without the others."""

    TAGS = "tags"  # the tags, categories, attributes, events and technical notes, and the duration
    CAPTIONS = "captions"  # the caption, its alternatives and attention, and the parts and segments
    SPEECH = "speech"
    EMBEDDING = "embedding"


@dataclass(frozen=True)
class Provenance:
    """What made one stage of a result."""

    model: str
    weights_hash: str  # SHA-256, in hexadecimal
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Timeline:
    """A recording's caption, tags, segments, events and speech.

    Times are seconds from the start of the file.
    """

    path: str | None
    duration: float
    model: str
    caption: str
    uncertain: bool = False
    warnings: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    tags: tuple[Tag, ...] = ()
    segments: tuple[Segment, ...] = ()
    events: tuple[Event, ...] = ()
    speech: tuple[Speech, ...] = ()
    categories: tuple[CategoryScore, ...] = ()  # the best three, from the audio alone
    attributes: Mapping[str, float | str] = field(default_factory=dict)  # those whose measure is sure
    technical_notes: tuple[TechnicalNote, ...] = ()
    parts: tuple[Segment, ...] = ()  # the index of a long recording: each spans some of the segments
    description: Description | None = field(default=None, compare=False)  # of a recording that has parts
    confidence: float | None = field(default=None, compare=False, repr=False)  # `uncertain` follows it
    attention: tuple[WordAttention, ...] = field(default=(), compare=False, repr=False)
    words: tuple[SpokenWord, ...] = field(default=(), compare=False, repr=False)  # of `speech`
    embedding: "NDArray[np.float32] | None" = field(default=None, compare=False, repr=False)
    # It has an entry for each stage that ran, so "no speech" differs from "not transcribed".
    provenance: Mapping[Stage, Provenance] = field(default_factory=dict, compare=False, repr=False)
    # Of the decoded samples, so it stays the same when only a file's metadata changes.
    audio_checksum: int | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that `caption --format json` prints."""
        return {
            "path": self.path,
            "duration": round(self.duration, 4),
            "model": self.model,
            "caption": self.caption,
            "uncertain": self.uncertain,
            "warnings": list(self.warnings),
            **{
                key: list(map(_rounded, getattr(self, key)))
                for key in ("alternatives", "tags", "categories", "segments", "events", "speech")
            },
            "attributes": dict(self.attributes),
            "technical_notes": list(map(_rounded, self.technical_notes)),
            "parts": list(map(_rounded, self.parts)),
            "description": self.description and _rounded(self.description),
        }


@dataclass(frozen=True)
class Failure:
    path: str
    error: str

    def to_dict(self) -> dict[str, str]:
        return {"path": self.path, "error": self.error}


Result = Timeline | Failure


def _rounded(record: object) -> dict[str, Any]:
    return {key: _plain(value) for key, value in vars(record).items()}


def _plain(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4)
    return list(value) if isinstance(value, tuple) else value
