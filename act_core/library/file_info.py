"""What a file says of itself: its format, and the text that someone else wrote into it."""

import json
from dataclasses import dataclass, field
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
    fields: dict[str, str] = field(default_factory=dict, hash=False)  # of the catalogue

    @property
    def texts(self) -> tuple[str, ...]:
        texts = (self.description, self.keywords, self.title, self.fx_name, *self.fields.values())
        return tuple(filter(None, texts))

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value})

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))
