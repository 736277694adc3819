"""A model as one file: its folder in a ZIP archive."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.card import quoted, read_card, terms_of
from act_core.model_store.catalogue import CONFIG, find_model, new_folder_for
from act_core.model_store.folder import FILES, load_model, save_model
from act_core.output import refuse_to_overwrite
from act_resources import BUILTIN_MODEL

MOST_BYTES = 4 << 30


def export_model(model: str, path: Path) -> None:
    """With its decoder, even a borrowed one, so that it captions the same wherever it goes."""
    refuse_to_overwrite(path)
    _, folder = find_model(model)
    try:
        with tempfile.TemporaryDirectory() as scratch, staged(path) as partial:
            _pack(_with_own_decoder(folder, Path(scratch, "model")), partial)
    except OSError as error:
        raise ModelError(f"{path}: could not be written: {cause_of(error)}") from error


def import_model(source: Path, name: str) -> Path:
    """From an exported file, a model's folder, or a run's. Only a model that loads is installed."""
    target = new_folder_for(name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with staged(target) as partial:
            partial.mkdir()
            if source.is_dir():
                _copy(source, partial)
            else:
                _unpack(source, partial)
            if not (partial / CONFIG).exists():
                raise ValueError("it holds no model for the app")
            try:
                load_model(partial)
            except ModelError as error:
                raise ModelError(str(error).replace(str(partial), str(source))) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ModelError(f"{source}: it is cut off, damaged or not an exported model") from error
    except (OSError, ValueError) as error:
        raise ModelError(f"{source}: {cause_of(error)}") from error
    return target


def _with_own_decoder(folder: Path, copy: Path) -> Path:
    """`folder`, or if its model borrows the built-in decoder, a `copy` that includes that, and its terms."""
    model = load_model(folder)
    if model.config.decoder is not None:
        return folder
    model.config = model.config.model_copy(update={"decoder": model.writer.config})
    card = read_card(folder).rstrip() or f"# {folder.name}"
    if "\n## Terms\n" not in card:
        card += "\n\n## Terms\n\nAny terms above apply to its tagger."
    card += f"\n\n**Decoder:** the built-in model's.\n\n{quoted(terms_of(BUILTIN_MODEL))}\n"
    save_model(model, copy, card=card)
    return copy


def _pack(folder: Path, path: Path) -> None:
    with zipfile.ZipFile(
        path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for name in FILES:
            if (folder / name).exists():
                archive.write(folder / name, name)


def _copy(source: Path, folder: Path) -> None:
    if not (source / CONFIG).exists():
        if (source / "run.json").exists() and not (source / "model").exists():
            raise ValueError("this run has no model yet: resume it")
        source = source / "model"  # where a training run keeps it
    for name in FILES:
        if (source / name).exists():
            shutil.copyfile(source / name, folder / name)


def _unpack(source: Path, folder: Path) -> None:
    """Only files of the names that a model has, so nothing in the archive chooses where it is written."""
    with zipfile.ZipFile(source) as archive:
        by_name = {member.filename.rpartition("/")[2]: member for member in archive.infolist()}
        members = {name: member for name, member in by_name.items() if name in FILES}
        if sum(member.file_size for member in members.values()) > MOST_BYTES:
            raise ValueError("it unpacks to more than any model holds")
        for name, member in members.items():
            with archive.open(member) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
