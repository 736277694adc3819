"""What the library knows of one recording, and a change that is proposed to one."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import PurePath
from typing import Any, Self

from act_core.formats.ucs import category_of
from act_core.library.keywords import with_keywords
from act_core.ontology import Category
from act_core.text import printable
from act_core.timeline import Segment, Timeline


class State(StrEnum):
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Presence(StrEnum):
    HERE = "here"
    OFFLINE = "offline"  # its folder has gone too, as when a drive is unplugged
    MISSING = "missing"


@dataclass(frozen=True)
class UserEdits:
    """What a person wrote or accepted, which no model replaces. None means that the model decides."""

    caption: str | None = None
    caption_by: str | None = None  # the model, if the words are one's and the person only accepted them
    tags: tuple[str, ...] | None = None
    tags_by: str | None = None
    segments: tuple[Segment, ...] | None = None
    reviewed: bool = False

    @property
    def edited(self) -> bool:
        wrote_caption = bool(self.caption) and not self.caption_by
        wrote_tags = self.tags is not None and not self.tags_by
        return wrote_caption or wrote_tags or self.segments is not None

    def unreviewed(self) -> Self:
        """Without the review, and without the model's text that it accepted. A person's own text stays."""
        edits = replace(self, reviewed=False)
        if edits.caption_by:
            edits = replace(edits, caption=None, caption_by=None)
        if edits.tags_by:
            edits = replace(edits, tags=None, tags_by=None)
        return edits

    def to_json(self) -> str:
        given = {name: value for name, value in vars(self).items() if value not in (None, False)}
        return json.dumps(given, default=asdict)  # `default` is for the segments

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        if "tags" in stored:
            stored["tags"] = tuple(stored["tags"])
        if "segments" in stored:
            stored["segments"] = tuple(Segment(**segment) for segment in stored["segments"])
        return cls(**stored)


@dataclass(frozen=True)
class Record:
    id: int
    path: str
    state: State
    presence: Presence
    error: str
    size: int
    edits: UserEdits
    duration: float | None = None
    confidence: float | None = None
    uncertain: bool = False  # never once a person has reviewed it
    warned: bool = False
    model: str = ""
    model_caption: str = ""
    model_tags: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict, compare=False)
    captioned_at: str = ""
    audio_changed_at: str = ""  # when other audio was last found in the file, if ever

    @property
    def name(self) -> str:
        return printable(PurePath(self.path).name or self.path)

    @property
    def caption(self) -> str:
        return self.edits.caption or self.model_caption

    @property
    def tags(self) -> tuple[str, ...]:
        return self.model_tags if self.edits.tags is None else self.edits.tags

    @property
    def track(self) -> int | None:
        """The sound track that the user chose, if any."""
        return self.settings.get("track")

    @property
    def reviewed(self) -> bool:
        return self.edits.reviewed

    @property
    def has_unreviewed_change(self) -> bool:
        """Whether the file's audio has changed, and nobody has reviewed the sound since."""
        return bool(self.audio_changed_at) and not self.reviewed

    @property
    def caption_by(self) -> str | None:
        """The model that wrote the caption, or None if a person did."""
        return self.edits.caption_by if self.edits.caption else self.model

    @property
    def tags_by(self) -> str | None:
        return self.model if self.edits.tags is None else self.edits.tags_by

    @property
    def category(self) -> Category | None:
        return category_of(self.path, self.tags)

    def corrected(self, timeline: Timeline) -> Timeline:
        """The model's timeline with the person's caption, tags and segments in it."""
        if self.tags != self.model_tags or not self.tags_by:  # accepting the model's tags changes nothing
            timeline = with_keywords(timeline, self.tags)
        segments = timeline.segments
        if self.edits.segments is not None:
            segments = self.edits.segments
        elif len(segments) == 1:
            segments = (replace(segments[0], caption=self.caption),)
        return replace(
            timeline,
            path=self.path,
            caption=self.caption,
            uncertain=self.uncertain,
            confidence=self.confidence,
            segments=segments,
        )


@dataclass(frozen=True)
class Change:
    """One proposed change to a recording or a record, as a preview lists it."""

    id: int | None  # the record's
    path: str
    field: str
    old: str | None = None
    new: str | None = None
    skipped: str = ""  # why it will not be made
    is_error: bool = False  # whether it was skipped because of a fault, rather than by a rule


Outcome = str | None  # of changing one file: None, or why it was not changed
OutcomeReport = Callable[[Outcome], object]


def collect(outcomes: Iterable[Outcome], report: OutcomeReport) -> list[Outcome]:
    """Pass each outcome to `report` as it comes, and list them all."""
    collected = []
    for outcome in outcomes:
        collected.append(outcome)
        report(outcome)
    return collected
