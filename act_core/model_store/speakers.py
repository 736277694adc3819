"""Find and remove the speaker model. Nothing here imports torch."""

import shutil
from pathlib import Path

from act_core.errors import ModelError, cause_of
from act_core.paths import home

SPEAKERS = "speakers"
DOWNLOAD_MB = 17


def speaker_model_file() -> Path:
    return home() / "speech" / SPEAKERS / "encoder.safetensors"


def has_speaker_model() -> bool:
    return speaker_model_file().is_file()


def find_speaker_model() -> Path:
    if not has_speaker_model():
        raise ModelError(f"no speaker model is installed: fetch it with: act-captioner models get {SPEAKERS}")
    return speaker_model_file()


def remove_speaker_model() -> None:
    folder = speaker_model_file().parent
    try:
        shutil.rmtree(folder)
    except OSError as error:
        raise ModelError(f"{folder}: {cause_of(error)}") from error
