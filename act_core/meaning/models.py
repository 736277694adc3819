"""Install, find and remove the models that search uses. Nothing heavy is imported until one is loaded."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import CLAP, MINILM, SEARCH_MODELS, Installed
from act_core.model_store.download import ByteProgress, download_files
from act_core.paths import home

if TYPE_CHECKING:
    from act_core.meaning.clap import Clap
    from act_core.meaning.sentences import SentenceEncoder

# The int8 ONNX export of sentence-transformers/all-MiniLM-L6-v2, with the SHA-256 of each file.
MINILM_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MINILM_FILES = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
CLAP_REPOSITORY = "laion/clap-htsat-unfused"
CLAP_SETTINGS = ("*.json", "merges.txt")
CLAP_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # `transformers` unpickles only tensors


def installed_search_models() -> list[Installed]:
    return [Installed(name, _folder(name)) for name in SEARCH_MODELS if has_search_model(name)]


def has_search_model(name: str) -> bool:
    return _folder(name).is_dir()


def install_search_model(
    name: str, source: Path | None = None, progress: ByteProgress = lambda *_: None
) -> Path:
    """From a folder in the hub's layout, or else from the hub."""
    if name == CLAP:
        _require_transformers()
    if source is not None and not source.is_dir():
        raise ModelError(f"{source}: this is not a folder. Give one that holds the model's files")
    install = _install_minilm if name == MINILM else _install_clap
    try:
        _folder(name).parent.mkdir(exist_ok=True)
        with staged(_folder(name)) as partial:
            partial.mkdir()
            install(source, partial, progress)
    except OSError as error:
        raise ModelError(f"{error.filename or _folder(name)}: {cause_of(error)}") from error
    return _folder(name)


def remove_search_model(name: str) -> None:
    try:
        shutil.rmtree(_folder(name))
    except FileNotFoundError as error:
        raise ModelError(f"no model called {name!r} is installed") from error
    except OSError as error:
        raise ModelError(f"{_folder(name)}: {cause_of(error)}") from error


def sentence_encoder() -> "SentenceEncoder | None":
    """MiniLM, if it is installed. It is loaded once."""
    return _load_minilm(_folder(MINILM)) if has_search_model(MINILM) else None


def clap() -> "Clap | None":
    """CLAP, if it is installed. It is loaded once."""
    return _load_clap(_folder(CLAP), clap_hash()) if has_search_model(CLAP) else None


def clap_hash() -> str:
    """The SHA-256 of the installed CLAP's weights."""
    try:
        return (_folder(CLAP) / "sha256").read_text()
    except OSError as error:
        raise ModelError(f"{_folder(CLAP)}: damaged model; fetch it again ({cause_of(error)})") from error


@lru_cache(1)
def _load_minilm(folder: Path) -> "SentenceEncoder":
    from act_core.meaning.sentences import SentenceEncoder

    encoder = SentenceEncoder(folder)
    encoder.load_dictionary()
    return encoder


@lru_cache(1)
def _load_clap(folder: Path, _weights_hash: str) -> "Clap":
    _require_transformers()
    from act_core.meaning.clap import Clap

    return Clap(folder)


def _install_minilm(source: Path | None, folder: Path, progress: ByteProgress) -> None:
    from act_core.meaning.sentences import SentenceEncoder

    with _downloads(MINILM) as downloads:
        if source is None:
            download_files(MINILM_REPOSITORY, lambda _: MINILM_FILES, downloads, progress, MINILM_REVISION)
        for name, sha256 in MINILM_FILES.items():
            file = (source or downloads) / name
            if _hash_of(Path(shutil.copyfile(file, folder / file.name))) != sha256:
                shutil.rmtree(downloads, ignore_errors=True)
                raise ModelError(f"{file}: it does not match its checksum, so it was not installed")
        size = sum(file.stat().st_size for file in folder.iterdir())
        for _ in SentenceEncoder(folder).write_dictionary():
            progress(size, size)  # as a chance to cancel


def _install_clap(source: Path | None, folder: Path, progress: ByteProgress) -> None:
    from act_core.meaning.clap import Clap

    with _downloads(CLAP) as downloads:
        if source is None:
            download_files(CLAP_REPOSITORY, _clap_files, downloads, progress)
            source = downloads
        names = _clap_files([file.name for file in source.iterdir()])
        Clap(source)  # it raises if this is some other model
        for name in names:
            shutil.copyfile(source / name, folder / name)
        (folder / "sha256").write_text(_hash_of(folder / names[-1]))


def _clap_files(names: list[str]) -> list[str]:
    """Its settings, and last its weights."""
    settings = [name for name in names if any(Path(name).match(pattern) for pattern in CLAP_SETTINGS)]
    return settings + [name for name in CLAP_WEIGHTS if name in names][:1]


@contextmanager
def _downloads(name: str) -> Iterator[Path]:
    """After a failure, the files that arrived whole are kept for the next try."""
    folder = home() / "downloads" / name
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def _require_transformers() -> None:
    if not find_spec("transformers"):
        raise ModelError('CLAP needs an extra. In the app\'s folder, run: pip install ".[clap]"')


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder(name: str) -> Path:
    return home() / "search" / name
