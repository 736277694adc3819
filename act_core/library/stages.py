"""A timeline in the database: a row for each stage, so that one can be made again without the others."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from act_core.library.database import Database
from act_core.options import Options
from act_core.text import printable
from act_core.timeline import (
    Alternative,
    CategoryScore,
    Event,
    Provenance,
    Segment,
    Speech,
    SpokenWord,
    Stage,
    Tag,
    TechnicalNote,
    Timeline,
    WordAttention,
)

FIELDS = {  # of a timeline, by the stage that makes them
    Stage.TAGS: ("duration", "warnings", "tags", "categories", "attributes", "events", "technical_notes"),
    Stage.CAPTIONS: ("caption", "uncertain", "alternatives", "parts", "segments", "attention"),
    Stage.SPEECH: ("speech", "words"),
    Stage.EMBEDDING: (),  # the vector is in the table `embeddings`
}


class Stages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def store(self, sound: int, timeline: Timeline, made_at: str) -> None:
        """Replace the stages that ran, and keep the others."""
        fields = timeline.to_dict() | {"attention": [_packed(word) for word in timeline.attention]}
        fields["words"] = [_word_row(word) for word in timeline.words]
        with self._database.transaction():
            for stage, provenance in timeline.provenance.items():
                content = {name: fields[name] for name in FIELDS[stage]}
                self._database.rows(
                    "INSERT OR REPLACE INTO stages VALUES (?, ?, ?, ?, ?, ?, ?)",
                    sound,
                    stage,
                    printable(provenance.model),
                    provenance.weights_hash,
                    _compact(dict(provenance.settings)),
                    made_at,
                    _compact(content),
                )
            if timeline.embedding is not None:
                self._database.rows(
                    "INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?)",
                    sound,
                    printable(timeline.model),
                    timeline.embedding.astype("<f2").tobytes(),
                    timeline.provenance[Stage.EMBEDDING].weights_hash,
                )

    def clear(self, sound: int) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM stages WHERE sound = ?", sound)
            self._database.rows("DELETE FROM embeddings WHERE sound = ?", sound)

    def provenance(self, sound: int) -> dict[Stage, Provenance]:
        query = "SELECT stage, model, weights_hash, settings FROM stages WHERE sound = ?"
        return {
            Stage(stage): Provenance(model, weights_hash, json.loads(settings))
            for stage, model, weights_hash, settings in self._database.rows(query, sound)
        }

    def fields(self, sound: int) -> dict[str, Any]:
        """The fields of all its stages, as they are in JSON."""
        fields: dict[str, Any] = {}
        for (content,) in self._database.rows("SELECT content FROM stages WHERE sound = ?", sound):
            fields |= json.loads(content)
        return fields

    def speech(self, sound: int) -> tuple[Speech, ...]:
        query = "SELECT content FROM stages WHERE sound = ? AND stage = ?"
        content = self._database.value(query, sound, Stage.SPEECH)
        return _speech(json.loads(content or "{}"))

    def timeline(self, sound: int) -> Timeline | None:
        """As the models made it, with no path and no embedding. None if the sound is not captioned yet."""
        fields = self.fields(sound)
        if not fields:
            return None
        provenance = self.provenance(sound)
        return Timeline(
            path=None,
            duration=fields["duration"],
            model=provenance[Stage.TAGS].model,
            caption=fields["caption"],
            uncertain=fields["uncertain"],
            warnings=tuple(fields["warnings"]),
            alternatives=tuple(Alternative(**other) for other in fields["alternatives"]),
            tags=tuple(Tag(**tag) for tag in fields["tags"]),
            segments=tuple(Segment(**segment) for segment in fields["segments"]),
            events=tuple(Event(**event) for event in fields["events"]),
            speech=_speech(fields),
            words=tuple(SpokenWord(*row) for row in fields.get("words", ())),
            # Version 0.1.0 stored none of these.
            categories=tuple(CategoryScore(**category) for category in fields.get("categories", ())),
            attributes=fields.get("attributes", {}),
            technical_notes=tuple(TechnicalNote(**note) for note in fields.get("technical_notes", ())),
            parts=tuple(Segment(**part) for part in fields.get("parts", ())),
            attention=tuple(
                WordAttention(word, start, base64.b64decode(weights))
                for word, start, weights in fields["attention"]
            ),
            provenance=provenance,
        )


def settings_of(provenance: Mapping[Stage, Provenance]) -> dict[str, Any]:
    """All the stages' settings as one mapping, which is a record's `settings`."""
    settings = asdict(Options(speech=Stage.SPEECH in provenance))
    for stage in (Stage.TAGS, Stage.CAPTIONS, Stage.SPEECH):
        if stage in provenance:
            settings.update(provenance[stage].settings)
    return settings


def _speech(fields: Mapping[str, Any]) -> tuple[Speech, ...]:
    return tuple(Speech(**line) for line in fields.get("speech", ()))


def _word_row(word: SpokenWord) -> tuple[float, float, str, float]:
    return round(word.start, 2), round(word.end, 2), word.text, round(word.probability, 2)


def _packed(attention: WordAttention) -> tuple[str, float, str]:
    return attention.word, attention.start, base64.b64encode(attention.packed).decode()


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
