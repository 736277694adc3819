"""What a file says of itself: its format, and the text that someone else wrote into it."""

import json
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class FileInfo:
    rate_hz: int | None = None
    bits: int | None = None  # None for a lossy format
    channels: int | None = None
    description: str = ""
    keywords: str = ""
    title: str = ""
    cat_id: str = ""  # a valid one
    fx_name: str = ""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.description, self.keywords, self.title, self.fx_name)))

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value})

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))
