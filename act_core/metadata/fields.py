"""What is said of a recording, and what each kind of file must offer to hold it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from act_core.ontology import Category

Changes = Mapping[str, str | None]  # by the field's name; None removes it


@dataclass(frozen=True)
class Description:
    caption: str
    keywords: str
    category: Category | None = None
    fx_name: str = ""


class Container(Protocol):
    """A file as it was when it was opened. Its methods raise ValueError for one that they cannot trust."""

    fields: dict[str, str]  # all its text, by names such as "bext Description"
    warnings: list[str]

    def fit(self, description: Description) -> dict[str, str]:
        """The fields that would hold it, each as the file would store it."""

    def write(self, copy: Path, changes: Changes) -> None: ...

    def checksum(self) -> bytes:
        """Of the audio, and of whatever else no change may touch."""
