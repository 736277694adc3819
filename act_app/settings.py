"""What the window remembers between runs. docs/storage.md gives the format.

It is checked by hand: pydantic would take a sixth of the time to the first frame.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self, get_args

from act_core.atomic import staged
from act_core.errors import CaptionerError, cause_of
from act_core.formats.tables import TableError, read_text
from act_core.live.kinds import KINDS, SENSITIVITIES, Sensitivity
from act_core.model_store.whispers import is_at_hand
from act_core.options import DEVICES, LANGUAGES, LIMITS, STYLES, Options, Style
from act_core.paths import home

Appearance = Literal["system", "light", "dark"]

TEXT_SIZES, OPACITIES = range(8, 97), range(20, 101)


@dataclass(frozen=True)
class Settings:
    format_version: int = 1
    model: str | None = None  # None: the best one installed
    device: str = "auto"
    beam_size: int = Options.beam_size
    style: Style = Options.style
    speech_model: str | None = None  # None: no spoken words
    language: str | None = None
    translate: bool = False
    appearance: Appearance = "system"
    geometry: str = ""
    microphone: str | None = None  # None: the system's default
    alerts: dict[str, Sensitivity] = field(default_factory=lambda: dict.fromkeys(KINDS, "normal"))
    keep_history: bool = False
    overlay_shown: bool = False
    overlay_geometry: str = ""
    overlay_font: str = ""  # the system's
    overlay_size: int = 22
    overlay_text: str = "#ffffff"
    overlay_background: str = "#000000"
    overlay_opacity: int = 90
    unknown: Mapping[str, Any] = field(default_factory=dict, compare=False)  # a later release's keys
    trouble: str = field(default="", compare=False)  # with the file, which is then set aside before a save

    @classmethod
    def load(cls) -> Self:
        """A value that makes no sense takes its default, and the others are kept."""
        try:
            stored = dict(json.loads(read_text(_file())).items())
        except TableError as error:
            missing = isinstance(error.__cause__, FileNotFoundError | NotADirectoryError)
            return cls(trouble="" if missing else f"{error}. {_DEFAULTS}")
        except (ValueError, AttributeError, RecursionError):
            return cls(trouble=f"{_file()}: it is damaged. {_DEFAULTS}")
        known = {key: _as_meant(key, stored.pop(key)) for key in _stored_keys() if key in stored}
        wrong = [key for key, value in known.items() if not _fits(key, value)]
        trouble = f"{_file()}: {', '.join(wrong)} made no sense. {_DEFAULTS}" if wrong else ""
        return cls(**{key: known[key] for key in known if key not in wrong}, unknown=stored, trouble=trouble)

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

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def save(self) -> None:
        values = asdict(replace(self, unknown={}))
        text = json.dumps({key: values[key] for key in _stored_keys()} | dict(self.unknown), indent=2)
        try:
            home().mkdir(parents=True, exist_ok=True)
            with staged(_file()) as partial:
                partial.write_text(f"{text}\n", encoding="ascii")
                if self.trouble and self.load().trouble:
                    _file().rename(home() / f"settings-damaged-{datetime.now():%Y%m%d-%H%M%S}.json")
        except OSError as error:
            raise CaptionerError(f"{_file()}: the settings could not be saved: {cause_of(error)}") from error


_DEFAULTS = "Defaults are in use for that, and the file will be kept beside the new one."
_ALLOWED: dict[str, Callable[[Any], object]] = {
    "device": DEVICES.__contains__,
    "beam_size": LIMITS["beam_size"].__contains__,
    "style": STYLES.__contains__,
    "language": (None, *LANGUAGES).__contains__,
    "appearance": get_args(Appearance).__contains__,
    "alerts": lambda alerts: all(how in SENSITIVITIES for how in alerts.values()),
    "overlay_size": TEXT_SIZES.__contains__,
    "overlay_opacity": OPACITIES.__contains__,
    **dict.fromkeys(("overlay_text", "overlay_background"), re.compile("#[0-9a-fA-F]{6}").fullmatch),
}


def _stored_keys() -> list[str]:
    return [one.name for one in fields(Settings) if one.compare]


def _as_meant(key: str, value: object) -> Any:
    """As a person might type it: "5" for 5, or "CPU" for "cpu"."""
    if type(getattr(Settings(), key)) is int and (
        digits := re.fullmatch(r"(\d{1,9})(\.0*)?", str(value).strip())
    ):
        return int(digits[1])
    return value.strip().lower() if key in _ALLOWED and isinstance(value, str) else value


def _fits(key: str, value: object) -> bool:
    default = getattr(Settings(), key)
    same_type = type(value) is type(default) or (default is None and isinstance(value, str))
    return same_type and (key not in _ALLOWED or bool(_ALLOWED[key](value)))


def _file() -> Path:
    return home() / "settings.json"
