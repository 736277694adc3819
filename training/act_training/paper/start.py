"""What a run's initial weights pass on to its model. It is stored, since they may be gone when it resumes."""

from pathlib import Path
from typing import Any, Self

from act_core.atomic import staged
from act_core.models.config import Frozen
from act_core.ontology import ClassId
from act_training.errors import TrainingError

START_FILE = "start.json"


class Start(Frozen):
    format_version: int = 1
    terms: str = "they were not recorded."
    trained_ids: tuple[ClassId, ...] = ()  # the classes that its tag head already knew
    evaluation: dict[str, Any] | None = None  # of that head, on the clips that the run is scored on

    @classmethod
    def load(cls, run_folder: Path) -> Self:
        file = run_folder / START_FILE
        try:
            return cls.model_validate_json(file.read_bytes()) if file.exists() else cls()
        except ValueError as error:
            raise TrainingError(f"{file}: it is damaged; delete it to go on without it") from error

    def save(self, run_folder: Path) -> None:
        with staged(run_folder / START_FILE) as partial:
            partial.write_text(self.model_dump_json(indent=1), encoding="utf-8")
