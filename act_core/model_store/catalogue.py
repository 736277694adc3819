"""The installed models, by name. Nothing here imports torch."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from act_core.errors import ModelError, cause_of
from act_core.model_store.names import is_portable_name, require_portable_name
from act_core.paths import home
from act_resources import BUILTIN_MODEL

BUILTIN = "builtin"
EFFICIENTAT = "efficientat"
FUSED = f"{BUILTIN}+{EFFICIENTAT}"  # both taggers, with their scores fused
WHISPERS = {  # with the megabytes to download
    "whisper-tiny": 151,
    "whisper-base": 290,
    "whisper-small": 967,
    "whisper-medium": 3_060,
    "whisper-large-v3": 3_090,
}
MINILM = "minilm"
CLAP = "clap"
SEARCH_MODELS = {MINILM: 24, CLAP: 620}  # with the megabytes to download
RESERVED = (BUILTIN, EFFICIENTAT, FUSED, *WHISPERS)
CONFIG = "config.json"
CARD = "README.md"

_NAME = re.compile(r"\w([\w .+-]{0,62}\w)?")
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Installed:
    name: str
    folder: Path

    @property
    def megabytes(self) -> float:
        return sum(file.stat().st_size for file in self.folder.iterdir()) / 1e6

    @property
    def summary(self) -> str:
        """The title of its model card."""
        try:
            card = (self.folder / CARD).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""
        return card.partition("\n")[0].lstrip("# ")


def installed_models() -> list[Installed]:
    folders = sorted(config.parent for config in (home() / "models").glob(f"[!.]*/{CONFIG}"))
    return [Installed(BUILTIN, BUILTIN_MODEL), *(Installed(folder.name, folder) for folder in folders)]


def is_installed(name: str) -> bool:
    return any(model.name == name for model in installed_models())


def default_model() -> str:
    return FUSED if is_installed(EFFICIENTAT) else BUILTIN


def folder_for(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise ModelError(
            f"{name!r} cannot name a model: use up to 64 letters, digits, spaces, dots and dashes"
        )
    return home() / "models" / name


def new_folder_for(name: str) -> Path:
    if name.casefold() in RESERVED or folder_for(name).exists():
        raise ModelError(f"the name {name!r} is taken: choose another")
    require_portable_name(name)
    return folder_for(name)


def free_name(wanted: str) -> str:
    """`wanted`, or the nearest to it that can name a new model."""
    stem = " ".join(re.sub(r"[^\w.+-]", " ", wanted).split())[:56].strip(" .+-") or "My sounds"
    stem = stem if is_portable_name(stem) else f"My {stem}"
    taken = {*RESERVED, *(model.name.casefold() for model in installed_models())}
    candidates = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(name for name in candidates if name.casefold() not in taken)


def find_models(model: str | os.PathLike[str] | None) -> tuple[str, list[Path]]:
    """The name of a model that may be a fused one, and the folder of each of its taggers."""
    wanted = default_model() if model is None else os.fspath(model)
    if wanted == FUSED and not is_installed(FUSED):  # version 0.1.0 let users take the name
        return FUSED, [BUILTIN_MODEL, find_model(EFFICIENTAT)[1]]
    name, folder = find_model(wanted)
    is_fused = _was_tuned_fused(folder) and is_installed(EFFICIENTAT)
    return name, [folder, folder_for(EFFICIENTAT)] if is_fused else [folder]


def _was_tuned_fused(folder: Path) -> bool:
    try:
        return json.loads((folder / CONFIG).read_bytes())["fused"] is True
    except (OSError, ValueError, KeyError, TypeError):  # loading it will say what is wrong
        return False


def find_model(model: str | os.PathLike[str]) -> tuple[str, Path]:
    """The name and folder of a single model, given by name, folder or hub id."""
    name = os.fspath(model)
    known = {installed.name: installed.folder for installed in installed_models()}
    if name in known:
        return name, known[name]
    if Path(name).is_dir():
        return Path(name).resolve().name, Path(name)
    if HUB_ID.fullmatch(name) and not Path(name).parent.is_dir():
        return name, _from_hub(name)
    if name == FUSED:
        raise ModelError(f"{FUSED} is two models, and this needs one: choose {BUILTIN} or {EFFICIENTAT}")
    advice = (
        "fetch it with: act-captioner models get efficientat"
        if name == EFFICIENTAT
        else f"installed: {', '.join(known)}"
    )
    raise ModelError(f"there is no model or folder called '{name}' ({advice})")


def rename_model(name: str, new_name: str) -> None:
    folder = _own_folder(name, "renamed")
    try:
        folder.rename(new_folder_for(new_name))
    except OSError as error:
        raise ModelError(f"{folder}: {cause_of(error)}") from error


def remove_model(name: str) -> None:
    folder = _own_folder(name, "removed")
    try:
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    except OSError as error:
        raise ModelError(f"{folder}: {cause_of(error)}") from error


def _own_folder(name: str, to_be: str) -> Path:
    if name == BUILTIN:
        raise ModelError(f"the built-in model is part of the app, and cannot be {to_be}")
    if not folder_for(name).is_dir():
        if name in WHISPERS:
            raise ModelError(f"{name} is a speech model, which cannot be {to_be}")
        if name in SEARCH_MODELS:
            raise ModelError(f"{name} is a model for search, which cannot be {to_be}")
        if name == FUSED:
            raise ModelError(f"{FUSED} is two models, and only {EFFICIENTAT} can be {to_be}")
        raise ModelError(f"no model called {name!r} is installed")
    return folder_for(name)


def _from_hub(repository: str) -> Path:
    """Fetched the first time only: after that, using it needs no network."""
    folder = home() / "hub" / repository
    if not (folder / CONFIG).exists():
        from act_core.model_store.download import download_from_hub

        download_from_hub(repository, folder)
    return folder
