"""What the window remembers between runs. docs/storage.md gives the format."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from act_core.errors import CaptionerError, cause_of
from act_core.live.kinds import KINDS, Sensitivity
from act_core.options import LANGUAGES, LIMITS, Options, Style
from act_core.storage import home, staged
from act_core.store.whispers import is_at_hand
from act_core.tables import TableError, read_text

Appearance = Literal["system", "light", "dark"]


TEXT_SIZES, OPACITIES = range(8, 97), range(20, 101)
Colour = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]


class Look(BaseModel):
    """The overlay's."""

    model_config = ConfigDict(frozen=True, extra="allow")

    font: str = ""  # the system's
    size: int = Field(default=22, ge=TEXT_SIZES[0], le=TEXT_SIZES[-1])
    text: Colour = "#ffffff"
    background: Colour = "#000000"
    opacity: int = Field(default=85, ge=OPACITIES[0], le=OPACITIES[-1])


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")  # a later release's keys survive a save

    format_version: int = 1
    model: str | None = None  # None: the best one installed
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    beam_size: int = Field(default=Options.beam_size, ge=LIMITS["beam_size"][0], le=LIMITS["beam_size"][-1])
    style: Style = Options.style
    appearance: Appearance = "system"
    speech_model: str | None = None  # None: no spoken words
    language: Literal[LANGUAGES] | None = None  # type: ignore[valid-type]
    translate: bool = False
    microphone: str | None = None  # None: the system's default
    alerts: dict[str, Sensitivity] = Field(default_factory=lambda: dict.fromkeys(KINDS, "normal"))
    keep_history: bool = False
    overlay: Look = Look()
    overlay_shown: bool = False
    overlay_geometry: str = ""
    geometry: str = ""

    @classmethod
    def load(cls) -> Self:
        """A value that makes no sense takes its default, and the others are kept."""
        stored = None
        with suppress(TableError, ValueError):
            stored = json.loads(read_text(_file()))
        if not isinstance(stored, dict):
            return cls()
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            wrong = {problem["loc"][0] for problem in error.errors()}
            return cls.model_validate({key: value for key, value in stored.items() if key not in wrong})

    @property
    def captioning(self) -> tuple[object, ...]:
        """The settings that captions depend on."""
        return (
            self.model,
            self.device,
            self.beam_size,
            self.style,
            self.speech_model,
            self.language,
            self.translate,
        )

    @property
    def options(self) -> Options:
        """Without speech while its model is not here: a setting is no request to fetch one."""
        model = self.speech_model if self.speech_model and is_at_hand(self.speech_model) else None
        spoken = (bool(model), model, self.language, self.translate)
        return Options(self.beam_size, Options.max_words, Options.top_tags, self.style, *spoken)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def save(self) -> None:
        try:
            home().mkdir(parents=True, exist_ok=True)
            with staged(_file()) as partial:
                partial.write_text(json.dumps(self.model_dump(), indent=2) + "\n", encoding="ascii")
        except OSError as error:
            raise CaptionerError(f"{_file()}: the settings could not be saved: {cause_of(error)}") from error


def _file() -> Path:
    return home() / "settings.json"
