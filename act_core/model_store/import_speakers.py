"""Install and load Resemblyzer's speaker encoder (Resemble AI, Apache 2.0)."""

import io
from pathlib import Path

from safetensors import SafetensorError

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.download import ByteProgress, Release, download
from act_core.model_store.foreign import read_weights
from act_core.model_store.speakers import SPEAKERS, find_speaker_model, speaker_model_file
from act_core.models.speaker_encoder import SpeakerEncoder
from act_core.models.weights import deserialise, load_weights, serialise, stored_weights

RESEMBLYZER = Release(
    url="https://github.com/resemble-ai/Resemblyzer/raw/master/resemblyzer/pretrained.pt",
    size=17_090_379,
    sha256="39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
)


def fetch_speaker_model(progress: ByteProgress) -> Path:
    return _install(download(RESEMBLYZER, progress), RESEMBLYZER.url)


def install_speaker_model(path: Path) -> Path:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: {cause_of(error)}") from error
    return _install(data, str(path))


def load_speaker_model() -> SpeakerEncoder:
    file = find_speaker_model()
    encoder = SpeakerEncoder().eval()
    try:
        load_weights(encoder, deserialise(file.read_bytes()))
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(
            f"{file}: damaged speaker model ({cause_of(error)}); "
            f"fetch it again with: act-captioner models get {SPEAKERS}"
        ) from error
    return encoder


def _install(data: bytes, source: str) -> Path:
    encoder = SpeakerEncoder()
    try:
        weights = read_weights(io.BytesIO(data), key="model_state")
        # Only the training loss uses the scale and offset of similarities.
        load_weights(encoder, {k: v for k, v in weights.items() if not k.startswith("similarity_")})
    except ValueError as error:
        raise ModelError(f"{source}: this is not Resemblyzer's speaker encoder: {error}") from error
    file = speaker_model_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with staged(file) as partial:
            partial.write_bytes(serialise(stored_weights(encoder)))
    except OSError as error:
        raise ModelError(f"{file}: {cause_of(error)}") from error
    return file.parent
