"""What the window remembers between runs. docs/storage.md gives the format.

It is validated without pydantic, whose import would take a sixth of the time to the first frame.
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
from act_core.model_store.speakers import has_speaker_model
from act_core.model_store.whispers import is_available
from act_core.options import (
    DEVICES,
    LANGUAGES,
    LIMITS,
    MOST_TERM_CHARACTERS,
    SPEAKER_COUNTS,
    STYLES,
    Options,
    Style,
    tidy_terms,
)
from act_core.paths import home
from act_core.tagging.alert_kinds import DEFAULT_KINDS, SENSITIVITIES, Sensitivity

Appearance = Literal["system", "light", "dark"]

TEXT_SIZES = range(8, 97)
OPACITIES = range(20, 101)
VOLUMES_DB = range(-48, 13)


@dataclass(frozen=True)
class Settings:
    format_version: int = 1
    model: str | None = None  # None: the default model
    device: str = "auto"
    beam_size: int = Options.beam_size
    style: Style = Options.style
    speech_model: str | None = None  # None: no spoken words
    language: str | None = None
    translate: bool = False
    speakers: bool = False
    speaker_count: int = 0  # 0: estimated
    terms: str = ""
    appearance: Appearance = "system"
    geometry: str = ""
    columns: str = "favourite file category length state"  # in order, each with any ":width"
    sidebar_shown: bool = True
    library: str = ""  # the file that the window shows; empty for the main library
    reviewer: str = ""  # empty for the login name
    ucs_creator: str = ""
    ucs_source: str = ""
    volume_db: int = 0
    auto_play: bool = True
    microphone: str | None = None  # None: the system's default
    alerts: dict[str, Sensitivity] = field(default_factory=lambda: dict.fromkeys(DEFAULT_KINDS, "normal"))
    keep_answers: bool = False  # the seconds behind an alert that the user calls right or wrong
    ntfy: str | None = None  # addresses to which alerts are sent
    webhook: str | None = None
    keep_history: bool = False
    overlay_shown: bool = False
    overlay_geometry: str = ""
    overlay_font: str = ""  # the system's
    overlay_size: int = 22
    overlay_text: str = "#ffffff"
    overlay_background: str = "#000000"
    overlay_opacity: int = 90
    unknown: Mapping[str, Any] = field(default_factory=dict, compare=False)  # a later release's keys
    load_error: str = field(default="", compare=False)  # what was wrong with the file, if anything

    @classmethod
    def load(cls) -> Self:
        """Read the settings file. An invalid value takes its default, and the others are kept."""
        try:
            stored = dict(json.loads(read_text(_file())).items())
        except TableError as error:
            if isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
                return cls()
            return cls(load_error=f"{error}. {_RECOVERY}")
        except (ValueError, AttributeError, RecursionError):
            return cls(load_error=f"{_file()}: the file is damaged. {_RECOVERY}")
        known = {key: _normalise(key, stored.pop(key)) for key in _stored_keys() if key in stored}
        valid = {key: value for key, value in known.items() if _is_valid(key, value)}
        invalid = [key for key in known if key not in valid]
        problem = f"{_file()}: invalid value for {', '.join(invalid)}. {_RECOVERY}" if invalid else ""
        return cls(**valid, unknown=stored, load_error=problem)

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
            self.speakers,
            self.speaker_count,
            self.terms,
        )

    @property
    def options(self) -> Options:
        """The captioning options. Speech is off unless its model is installed, so nothing is downloaded."""
        options = Options(beam_size=self.beam_size, style=self.style)
        if not (self.speech_model and is_available(self.speech_model)):
            return options
        speakers = self.speakers and has_speaker_model()
        return replace(
            options,
            speech_model=self.speech_model,
            language=self.language,
            translate=self.translate,
            speakers=speakers,
            speaker_count=self.speaker_count if speakers and self.speaker_count else None,
            terms=self.terms,
        )

    def save(self) -> None:
        """Write the settings file. A damaged one is first renamed, so that it is not lost."""
        values = asdict(replace(self, unknown={}))
        text = json.dumps({key: values[key] for key in _stored_keys()} | dict(self.unknown), indent=2)
        try:
            home().mkdir(parents=True, exist_ok=True)
            with staged(_file()) as partial:
                partial.write_text(f"{text}\n", encoding="ascii")
                if self.load_error and self.load().load_error:
                    _file().rename(home() / f"settings-damaged-{datetime.now():%Y%m%d-%H%M%S}.json")
        except OSError as error:
            raise CaptionerError(f"{_file()}: the settings could not be saved: {cause_of(error)}") from error


_RECOVERY = "Defaults are used instead, and the old file will be kept beside the new one."
_COLOUR = re.compile("#[0-9a-fA-F]{6}")
_VALIDATORS: dict[str, Callable[[Any], object]] = {
    "device": DEVICES.__contains__,
    "beam_size": LIMITS["beam_size"].__contains__,
    "style": STYLES.__contains__,
    "language": (None, *LANGUAGES).__contains__,
    "speaker_count": (0, *SPEAKER_COUNTS).__contains__,
    "terms": lambda terms: len(tidy_terms(terms)) <= MOST_TERM_CHARACTERS,
    "appearance": get_args(Appearance).__contains__,
    "alerts": lambda alerts: all(level in SENSITIVITIES for level in alerts.values()),
    "volume_db": VOLUMES_DB.__contains__,
    "overlay_size": TEXT_SIZES.__contains__,
    "overlay_opacity": OPACITIES.__contains__,
    "overlay_text": _COLOUR.fullmatch,
    "overlay_background": _COLOUR.fullmatch,
}


def _stored_keys() -> list[str]:
    return [setting.name for setting in fields(Settings) if setting.compare]


def _normalise(key: str, value: object) -> Any:
    """Accept a value as a person might type it: "5" for 5, or "CPU" for "cpu"."""
    if type(getattr(Settings(), key)) is int:
        number = re.fullmatch(r"([-+]?\d{1,9})(\.0*)?", str(value).strip())
        return int(number[1]) if number else value
    if key in _VALIDATORS and key != "terms" and isinstance(value, str):
        return value.strip().lower()
    return value


def _is_valid(key: str, value: object) -> bool:
    default = getattr(Settings(), key)
    same_type = type(value) is type(default) or (default is None and isinstance(value, str))
    return same_type and (key not in _VALIDATORS or bool(_VALIDATORS[key](value)))


def _file() -> Path:
    return home() / "settings.json"
