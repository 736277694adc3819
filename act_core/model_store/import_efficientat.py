"""Install EfficientAT's tagger (Schmid, Koutini and Widmer, ICASSP 2023), to feed the built-in decoder."""

import io
from pathlib import Path

from torch import Tensor

from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import EFFICIENTAT, folder_for
from act_core.model_store.download import ByteProgress, Release, download
from act_core.model_store.folder import builtin_writer, save_model
from act_core.model_store.foreign import read_weights, rename_keys
from act_core.model_store.model import Model, ModelConfig
from act_core.models.weights import load_weights
from act_core.ontology import audioset
from act_core.tagging.efficientat import EfficientAtConfig

MN10 = Release(
    url="https://github.com/fschmid56/EfficientAT/releases/download/v0.0.1/mn10_as_mAP_471.pt",
    size=19_708_753,
    sha256="0bd7dc2443af498c289a2e739f02ebb515d6aa3fd3ab9db539c86123ae368a4e",
)
_KEYS = {
    r"\.conc_se_layers\.0": "",
    r"^classifier\.2": "classifier.0",
    r"^classifier\.5": "classifier.2",
    "^": "network.",
}
_CARD = """# EfficientAT mn{width:02.0f}, with the built-in decoder

A MobileNetV3 tagger trained on AudioSet by Schmid, Koutini and Widmer (ICASSP 2023), under the MIT licence.
The captions come from the built-in model's decoder, whose model card gives its terms.
"""


def fetch_efficientat(progress: ByteProgress) -> Path:
    try:
        data = download(MN10, progress)
    except ModelError as error:
        raise ModelError(f"{error}. The built-in model goes on working.") from error
    return _install(data, MN10.url)


def install_efficientat(path: Path) -> Path:
    try:
        return _install(path.read_bytes(), str(path))
    except OSError as error:
        raise ModelError(f"{path}: {cause_of(error)}") from error


def _install(data: bytes, source: str) -> Path:
    try:
        model, width_factor = _convert(read_weights(io.BytesIO(data)))
    except ValueError as error:
        raise ModelError(f"{source}: {error}") from error
    save_model(model, folder_for(EFFICIENTAT), card=_CARD.format(width=10 * width_factor))
    return folder_for(EFFICIENTAT)


def _convert(weights: dict[str, Tensor]) -> tuple[Model, float]:
    hidden = weights.get("classifier.2.bias")
    if hidden is None or hidden.numel() not in (512, 1280):
        raise ValueError("it is neither EfficientAT's mn04 nor its mn10")
    tagger = EfficientAtConfig(width_factor=hidden.numel() / 1280)
    model = Model(ModelConfig(tagger=tagger, decoder=None), audioset(), builtin_writer())
    # The makers squeeze and excite with linear layers, and torchvision with 1 x 1 convolutions.
    weights = {k: v[..., None, None] if "conc_se" in k and v.ndim == 2 else v for k, v in weights.items()}
    load_weights(model.tagger, rename_keys(weights, _KEYS))
    return model, tagger.width_factor
