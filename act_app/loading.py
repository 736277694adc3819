"""Load the model that the settings name or, failing that, one that works."""

from typing import TYPE_CHECKING

from act_app.settings import Settings
from act_core.errors import DeviceError, ModelError
from act_core.model_store.catalogue import BUILTIN

if TYPE_CHECKING:
    from act_core import Captioner


def load_captioner(settings: Settings) -> tuple["Captioner", list[str]]:
    """The captioner, and a notice for each setting that could not be followed. This takes seconds."""
    from act_core import Captioner

    model, device = settings.model, settings.device
    notices: list[str] = []
    if settings.speech_model and not settings.options.speech:
        notices.append(
            f"Spoken words are off, since {settings.speech_model} is not "
            "installed. Choose it in Settings to fetch it."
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
