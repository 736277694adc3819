"""A model as one file: its folder in a ZIP archive."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import CARD, CONFIG, find_model, new_folder_for
from act_core.model_store.folder import FILES, load_model, save_model
from act_core.output import refuse_to_overwrite

MOST_BYTES = 4 << 30


def export_model(model: str, path: Path) -> None:
    """With its decoder, even a borrowed one, so that it captions the same wherever it goes."""
    refuse_to_overwrite(path)
    folder = find_model(model)[1]
    try:
        with tempfile.TemporaryDirectory() as scratch, staged(path) as partial:
            loaded = load_model(folder)
            if loaded.config.decoder is None:
                loaded.config = loaded.config.model_copy(update={"decoder": loaded.writer.config})
                card = (
                    (folder / CARD).read_text(encoding="utf-8", errors="replace")
                    if (folder / CARD).exists()
                    else ""
                )
                save_model(loaded, folder := Path(scratch, "model"), card=card)
            with zipfile.ZipFile(
                partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                for name in FILES:
                    if (folder / name).exists():
                        archive.write(folder / name, name)
    except OSError as error:
        raise ModelError(f"{path}: could not be written: {cause_of(error)}") from error


def import_model(source: Path, name: str) -> Path:
    """From an exported file, a model's folder, or a run's. Only a model that loads is installed."""
    target = new_folder_for(name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with staged(target) as partial:
            partial.mkdir()
            (_copy if source.is_dir() else _unpack)(source, partial)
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


def _copy(source: Path, folder: Path) -> None:
    source = source if (source / CONFIG).exists() else source / "model"
    for name in FILES:
        if (source / name).exists():
            shutil.copyfile(source / name, folder / name)


def _unpack(source: Path, folder: Path) -> None:
    """Only files of the names that a model has, so nothing in the archive chooses where it is written."""
    with zipfile.ZipFile(source) as archive:
        members = {
            name: member for member in archive.infolist() if (name := member.filename.split("/")[-1]) in FILES
        }
        if sum(member.file_size for member in members.values()) > MOST_BYTES:
            raise ValueError("it unpacks to more than any model holds")
        for name, member in members.items():
            with archive.open(member) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
