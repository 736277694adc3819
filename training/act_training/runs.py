"""A run's folder, which holds its recipe and everything that it writes. docs/storage.md gives the format."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from act_core.atomic import staged
from act_core.errors import cause_of
from act_training.errors import TrainingError
from act_training.schema import Recipe

FORMAT_VERSION = 1
RUN_FILE = "run.json"
RESULT_FILE = "result.json"
# What may change when a run resumes: how long it lasts, and how it fits this machine. A change to which
# clips are left out is refused later, if it does change them.
_ADJUSTABLE = {"epochs", "patience", "save_minutes", "micro_batch_size", "precision", "cache"}
_ADJUSTABLE |= {"terms", "exclude_audiocaps"}


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    def stored_recipe(self) -> dict[str, Any]:
        return self._read(RUN_FILE, "recipe")

    def result(self) -> dict[str, Any] | None:
        """None until the run has finished."""
        return self._read(RESULT_FILE, "result") if (self.folder / RESULT_FILE).exists() else None

    def begin(self, recipe: Recipe) -> dict[str, Any] | None:
        """Store the recipe. If the same one has already finished here, returns its result."""
        # Not by pydantic, which refuses names that are not UTF-8.
        values = json.loads(json.dumps(recipe.model_dump(), default=str))
        if (self.folder / RUN_FILE).exists():
            if _agree(self.stored_recipe(), values):
                return self.result()
            changed = next(_differences(self.stored_recipe(), values), None)
            if changed and any(self.folder.rglob("last.pt")):
                raise TrainingError(
                    f"{self.folder}: this run began with another {changed}; choose a new --output"
                )
        (self.folder / RESULT_FILE).unlink(missing_ok=True)
        self._write(RUN_FILE, recipe=values)
        return None

    def finish(self, result: dict[str, Any]) -> None:
        self._write(RESULT_FILE, result=result)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out of the folder."""
        if not (self.folder / RUN_FILE).exists() and any(self.folder.glob("[!.]*")):
            raise TrainingError(f"{self.folder}: this folder holds other files; choose a new --output")
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout as error:
            raise TrainingError(f"{self.folder}: another process is training here") from error
        try:
            if (self.folder / RUN_FILE).exists():
                self._remove_partial_files()
            yield
        finally:
            lock.release()

    def _remove_partial_files(self) -> None:
        """A killed run leaves these. One that cannot be removed does no harm."""
        for partial in list(self.folder.rglob(".*.partial")):
            if partial.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
            else:
                with suppress(OSError):
                    partial.unlink()

    def _read(self, name: str, key: str) -> dict[str, Any]:
        try:
            stored = json.loads((self.folder / name).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise TrainingError(f"{self.folder}: this run needs a newer ACT Captioner")
            return dict(stored[key])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise TrainingError(f"{self.folder / name}: it cannot be read ({cause_of(error)})") from error

    def _write(self, name: str, **content: object) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with staged(self.folder / name) as partial:
            partial.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2) + "\n")


def _agree(old: object, new: object) -> bool:
    """A setting that a later release added does not count."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_agree(value, new.get(key)) for key, value in old.items())
    return old == new


def _differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Each setting that may not change and has, with its old value."""
    for key in old.keys() - _ADJUSTABLE:
        if isinstance(old[key], dict) and isinstance(new.get(key), dict):
            yield from (f"{key}.{inner}" for inner in _differences(old[key], new[key]))
        elif old[key] != new.get(key):
            yield f"{key} ({old[key]})"
