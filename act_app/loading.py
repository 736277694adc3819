"""Load a `Captioner`: for the window's settings, or for a queued job."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.errors import DeviceError, ModelError
from act_core.library.jobs import JobSettings
from act_core.model_store.catalogue import BUILTIN, CONFIG, HUB_ID, default_model
from act_core.model_store.speakers import find_speaker_model
from act_core.model_store.whispers import find_whisper
from act_core.options import ModelChoice, Options
from act_core.paths import home

if TYPE_CHECKING:
    from act_app.settings import Settings
    from act_core import Captioner


def load_captioner(settings: "Settings") -> tuple["Captioner", list[str]]:
    """The settings' captioner or else one that works, and a notice for each fallback. This takes seconds."""
    from act_core import Captioner

    model = settings.model
    device = settings.device
    notices: list[str] = []
    if settings.speech_model and not settings.options.speech:
        notices.append(
            f"Spoken words are off, because {settings.speech_model} is not installed. "
            "Choose it in Settings to download it."
        )
    while True:
        try:
            return Captioner(model, device=device), notices
        except DeviceError as error:
            if device == "auto":
                raise
            device = "auto"
            notices.append(f"{error}. The device was chosen automatically.")
        except ModelError as error:
            if model == BUILTIN:
                raise
            model = BUILTIN
            notices.append(f"{error}. The built-in model is in use instead.")


class JobModels:
    """Loads exactly the model that a job names, and keeps the last one. It never downloads for a job."""

    def __init__(self) -> None:
        self._captioner: Captioner | None = None

    def load(self, settings: JobSettings, loaded: "Captioner | None" = None) -> "Captioner":
        """`loaded` is a captioner that the caller has already, to be used if it fits."""
        require_whisper(settings.options)
        choice = replace(settings.model, model=settings.model.model or default_model())
        for captioner in (loaded, self._captioner):
            if captioner and captioner.choice == choice:
                return captioner
        _require_downloaded(choice.model or "")
        return self.load_named(choice)

    def load_named(self, choice: ModelChoice) -> "Captioner":
        """For a model that the user has just named, which is downloaded if it is a hub id."""
        from act_core import Captioner

        self.unload()  # first, so that two need not fit in memory
        self._captioner = Captioner(choice.model, device=choice.device, precision=choice.precision)
        return self._captioner

    def unload(self) -> None:
        self._captioner = None


def require_whisper(options: Options) -> None:
    """Raise `ModelError` if the options need a Whisper or a speaker model that is not installed."""
    if options.speech:
        find_whisper(options.speech_model, fetch=False)
    if options.speakers:
        find_speaker_model()


def _require_downloaded(model: str) -> None:
    if (
        HUB_ID.fullmatch(model)
        and not Path(model).is_dir()
        and not (home() / "hub" / model / CONFIG).exists()
    ):
        raise ModelError(f"the model {model} is not installed")
