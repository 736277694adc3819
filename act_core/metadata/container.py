"""What each audio format must offer, for its text to be read and safely changed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from act_core.metadata.fields import Changes, Description, Role, legible, role_of


class Container(ABC):
    """A file as it was when it was opened. Its methods raise ValueError for a file that is damaged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stored: dict[str, str] = {}  # all its text, in a form that encodes to the file's own bytes
        self.warnings: list[str] = []  # of parts that cannot be written
        self.refusal = ""  # why nothing can be written, if that is so
        self.refusal_of_new_text = ""  # why text can only be removed, as undoing an earlier write does

    @cached_property
    def fields(self) -> dict[str, str]:
        """All its text, to be shown, by names such as "bext Description"."""
        return legible(self.stored)

    def texts_in(self, role: Role) -> dict[str, str]:
        """The fields in a role that are not blank."""
        return {name: text for name, text in self.fields.items() if role_of(name) is role and text.strip()}

    @abstractmethod
    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        """The fields that would hold a description, each as the file would store it."""

    def required_with(self, changes: Changes) -> dict[str, str]:
        """Further fields that must be filled along with these changes."""
        return {}

    @abstractmethod
    def write(self, copy: BinaryIO, changes: Changes) -> None:
        """Write the file with these changes into `copy`, which is empty."""

    @abstractmethod
    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        """The audio, and all the metadata apart from these fields. A right copy gives the same bytes."""
