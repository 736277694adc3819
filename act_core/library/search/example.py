"""A sound to search by: one of the library's, or any that was just captioned."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple, Self

from act_core.errors import LibraryError
from act_core.timeline import Stage, Timeline

if TYPE_CHECKING:
    from act_core.meaning.sentences import Vectors


class Encoder(NamedTuple):
    """What made an embedding."""

    model: str
    weights_hash: str

    def matches(self, other: "Encoder") -> bool:
        """Two are the same if their hashes are or, where one is unknown, their names."""
        if self.weights_hash and other.weights_hash:
            return self.weights_hash == other.weights_hash
        return self.model == other.model


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    encoder: Encoder
    embedding: "Vectors" = field(repr=False)
    sound: int | None = None  # its id, if it is a whole sound of the library

    @classmethod
    def of(cls, timeline: Timeline, name: str | None = None) -> Self:
        name = name or PurePath(timeline.path or "the array").name
        if timeline.embedding is None:
            raise LibraryError(f"{name}: it is silent, so no sound is like it")
        made_by = timeline.provenance[Stage.EMBEDDING]
        return cls(name, Encoder(made_by.model, made_by.weights_hash), timeline.embedding)
