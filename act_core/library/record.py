"""What the library knows of one recording, and a change that is proposed to one."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import PurePath
from typing import Any, Self

from act_core.attributes.names import Attributes
from act_core.formats import ucs
from act_core.formats.archives import Authorship
from act_core.formats.catalogue import Fields
from act_core.formats.description import described
from act_core.library.categories.suggestion import Suggestion
from act_core.library.file_info import FileInfo
from act_core.library.keywords import with_keywords
from act_core.library.transcript_edits import TranscriptEdits
from act_core.ontology import Category, find_category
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
    segments_by: tuple[Authorship, ...] | None = None  # one for each
    parts: tuple[Segment, ...] | None = None
    parts_by: tuple[Authorship, ...] | None = None
    reviewed: bool = False
    reviewed_by: str | None = None
    reviewed_at: str | None = None  # in ISO 8601
    fields: Fields | None = field(default=None, hash=False)  # an empty one hides what the file says
    category: str | None = None  # the CatID that the person chose
    accepted_category: str | None = None  # the one that was suggested when the person accepted the sound
    favourite: bool = False
    collections: tuple[int, ...] | None = None  # their ids
    transcript: TranscriptEdits | None = None

    @property
    def has_own_words(self) -> bool:
        wrote_caption = bool(self.caption) and not self.caption_by
        wrote_tags = self.tags is not None and not self.tags_by
        return wrote_caption or wrote_tags

    @property
    def edited(self) -> bool:
        return self.has_own_words or any(
            one is not None for one in (self.segments, self.parts, self.transcript)
        )

    def unreviewed(self) -> Self:
        """Without the review, and without the model's text that it accepted. A person's own text stays."""
        edits = replace(self, reviewed=False, reviewed_by=None, reviewed_at=None, accepted_category=None)
        if edits.caption_by:
            edits = replace(edits, caption=None, caption_by=None)
        if edits.tags_by:
            edits = replace(edits, tags=None, tags_by=None)
        return edits

    def to_json(self) -> str:
        given = {name: value for name, value in vars(self).items() if value not in (None, False)}
        return json.dumps(given, default=asdict)  # `default` is for the segments and the transcript

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        for name in stored.keys() & {"tags", "collections"}:
            stored[name] = tuple(stored[name])
        for name in stored.keys() & {"segments", "parts"}:
            stored[name] = tuple(Segment(**segment) for segment in stored[name])
        for name in stored.keys() & {"segments_by", "parts_by"}:
            stored[name] = tuple(Authorship(**author) for author in stored[name])
        if "transcript" in stored:
            stored["transcript"] = TranscriptEdits.from_dict(stored["transcript"])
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
    suggestion: Suggestion = field(default_factory=Suggestion)
    attributes: Attributes = field(default_factory=dict, compare=False)
    file_info: FileInfo | None = None  # None until the file has been read
    copy_of: int | None = None  # an earlier sound whose file has the same bytes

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
    def fields_in_file(self) -> Fields:
        return self.file_info.fields if self.file_info else {}

    @property
    def fields(self) -> dict[str, str]:
        """The catalogue's fields that are filled: by a person, or else from the file's metadata."""
        fields = {**self.fields_in_file, **(self.edits.fields or {})}
        return {name: text for name, text in fields.items() if text}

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
        return self.chosen_category or self.suggestion.category

    @property
    def chosen_category(self) -> Category | None:
        """The one that the user chose, or gave as a tag."""
        return find_category(self.edits.category or "") or ucs.chosen_category(self.tags)

    @property
    def sure_category(self) -> Category | None:
        return None if self.suggestion.is_guess and not self.chosen_category else self.category

    def corrected(self, timeline: Timeline) -> Timeline:
        """The model's timeline with the person's caption, tags, parts, segments and spoken lines in it."""
        if self.tags != self.model_tags or not self.tags_by:  # accepting the model's tags changes nothing
            timeline = with_keywords(timeline, self.tags)
        if self.edits.transcript:
            timeline = replace(
                timeline, speech=self.edits.transcript.applied_to(timeline.speech, timeline.words)
            )
        segments = timeline.segments
        if self.edits.segments is not None:
            segments = self.edits.segments
        elif len(segments) == 1:
            segments = (replace(segments[0], caption=self.caption),)
        timeline = replace(
            timeline,
            path=self.path,
            caption=self.caption,
            uncertain=self.uncertain,
            confidence=self.confidence,
            segments=segments,
            parts=self.parts_of(timeline.parts),
        )
        return described(timeline)

    def parts_of(self, from_model: tuple[Segment, ...]) -> tuple[Segment, ...]:
        """A caption that a person wrote or accepted stands for a lone part."""
        if self.edits.parts is not None:
            return self.edits.parts
        if len(from_model) == 1 and self.edits.caption:
            return (replace(from_model[0], caption=self.caption, confidence=1.0),)
        return from_model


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
    guess: str = ""  # what is unsure about it, if anything is


Outcome = str | None  # of changing one file: None, or why it was not changed
OutcomeReport = Callable[[Outcome], object]


def collect(outcomes: Iterable[Outcome], report: OutcomeReport) -> list[Outcome]:
    """Pass each outcome to `report` as it comes, and list them all."""
    collected = []
    for outcome in outcomes:
        collected.append(outcome)
        report(outcome)
    return collected
