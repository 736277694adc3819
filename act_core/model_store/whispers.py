"""Find, install and remove speech models. Nothing here imports torch."""

import hashlib
import json
import os
import shutil
from functools import cache
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import HUB_ID, WHISPERS, Installed
from act_core.model_store.download import ByteProgress, download_whisper
from act_core.paths import home

FORMAT_VERSION = 1
STAMP = "act-captioner.json"  # marks a folder that this app converted
WEIGHTS = "model.bin"
RECOMMENDED = "whisper-base"


def installed_whispers() -> list[Installed]:
    """The smallest first."""
    return [Installed(name, _folder(name)) for name in WHISPERS if _is_converted(_folder(name))]


def is_available(model: str) -> bool:
    """Whether it can be used without a download."""
    return os.path.isdir(model) or _is_converted(_folder(whisper_name(model)))  # noqa: PTH112


def find_whisper(model: str | None, *, fetch: bool = True, progress: ByteProgress = lambda *_: None) -> Path:
    """The folder of a model given by size, folder or hub id. A missing one is downloaded if `fetch`."""
    if model is None:
        if installed := installed_whispers():
            return _check_version(installed[-1].folder)
        raise ModelError(
            f"no speech model is installed: fetch one with: act-captioner models get {RECOMMENDED}"
        )
    name = whisper_name(model)
    if name not in WHISPERS and Path(model).is_dir():
        return _from_folder(Path(model))
    is_hub_id = HUB_ID.fullmatch(name) and not Path(name).parent.is_dir()
    if name not in WHISPERS and not is_hub_id:
        raise ModelError(
            f"there is no speech model or folder called '{model}' (sizes: {', '.join(WHISPERS)})"
        )
    if not _is_converted(_folder(name)):
        if not fetch:
            raise ModelError(f"the speech model {name} is not installed")
        install_whisper(name, progress=progress)
    return _check_version(_folder(name))


def whisper_hash(folder: Path) -> str:
    """The SHA-256 of a speech model's weights. The file is read once, unless it changes."""
    weights = folder / WEIGHTS
    try:
        return _file_hash(weights, weights.stat().st_mtime_ns)
    except OSError as error:
        raise ModelError(f"{weights}: damaged speech model: {cause_of(error)}") from error


@cache
def _file_hash(path: Path, _modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def whisper_name(model: str) -> str:
    """`base`, `whisper-base` and `openai/whisper-base` name one model, unless a folder has that name."""
    name = f"whisper-{model.removeprefix('openai/').removeprefix('whisper-')}"
    return name if name in WHISPERS and not Path(model).is_dir() else model


def install_whisper(name: str, source: Path | None = None, progress: ByteProgress = lambda *_: None) -> Path:
    """From a folder in the hub's layout, or else from the hub."""
    if source is not None:
        return _convert(source, _folder(name))
    downloads = home() / "downloads" / name
    download_whisper(f"openai/{name}" if name in WHISPERS else name, downloads, progress)
    try:
        folder = _convert(downloads, _folder(name))
    except ModelError as error:
        if not isinstance(error.__cause__, OSError):  # after a full disk, the download is still good
            shutil.rmtree(downloads, ignore_errors=True)
        raise
    shutil.rmtree(downloads, ignore_errors=True)
    return folder


def remove_whisper(name: str) -> None:
    try:
        shutil.rmtree(_folder(name))
    except FileNotFoundError as error:
        raise ModelError(f"no model called {name!r} is installed") from error


def _folder(name: str) -> Path:
    return home() / "speech" / name


def _is_converted(folder: Path) -> bool:
    """`os.path` gives False for a name that is too long for a file, where `Path` raises."""
    return os.path.exists(folder / STAMP)  # noqa: PTH110


def _from_folder(source: Path) -> Path:
    """A folder in the hub's layout is converted once, into the cache. The folder itself is only read."""
    if (source / WEIGHTS).exists():
        return _check_version(source)
    files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(source.iterdir())]
    key = hashlib.sha256(os.fsencode(f"{source.resolve()}{files}")).hexdigest()[:16]
    cached = home() / "cache" / "whisper" / key
    return _check_version(cached) if _is_converted(cached) else _convert(source, cached)


def _convert(source: Path, folder: Path) -> Path:
    from act_core.model_store.import_whisper import convert_whisper

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as partial:
            partial.mkdir()
            convert_whisper(source, partial)
            (partial / STAMP).write_text(json.dumps({"format_version": FORMAT_VERSION}) + "\n")
    except OSError as error:
        raise ModelError(f"{error.filename or source}: {cause_of(error)}") from error
    except Exception as error:  # the tokeniser's reader raises nothing narrower
        raise ModelError(f"{source}: this speech model cannot be used: {cause_of(error)}") from error
    return folder


def _check_version(folder: Path) -> Path:
    if not _is_converted(folder):
        return folder
    try:
        is_newer = json.loads((folder / STAMP).read_bytes())["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{folder / STAMP}: damaged speech model; remove it, and fetch it again") from error
    if is_newer:
        raise ModelError(f"{folder}: this speech model needs a newer ACT Captioner")
    return folder
