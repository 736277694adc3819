"""Read a recipe: a TOML file, the ones that it extends, and overrides."""

import tomllib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from act_core.formats.tables import read_text
from act_training.errors import TrainingError
from act_training.runs import RUN_FILE, Run
from act_training.schema import Recipe

Values = dict[str, Any]

RECIPES = Path(__file__).parent / "recipes"
_SOURCES = ("train", "validation", "test", "examples")
_ADAPTER: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="kind")])


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """`name` is one of ours, a file, or the folder of a run. An override reads "schedule.epochs=5"."""
    return validate(reduce(merge, map(_parse_override, overrides), read_values(name)), name)


def read_values(name: str, *, beside: Path = Path(), within: tuple[Path, ...] = ()) -> Values:
    if (beside / name / RUN_FILE).is_file():
        return Run(beside / name).stored_recipe()
    ours = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = beside / name if (beside / name).is_file() else ours.get(name.lower().removesuffix(".toml"))
    if path and path.resolve() in within:  # a file named after the recipe of ours that it extends
        path = ours.get(path.stem)
    if path is None or path.resolve() in within:
        raise TrainingError(
            f"{name}: there is no such recipe, or it extends itself (ours: {', '.join(ours)})"
        )
    try:
        values = tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except tomllib.TOMLDecodeError as error:
        advice = (
            "; put Windows paths in 'single quotes'" if "scape" in str(error) or "hex" in str(error) else ""
        )
        raise TrainingError(f"{path}: {error}{advice}") from error
    if "extends" not in values:
        return values
    parent = read_values(str(values.pop("extends")), beside=path.parent, within=(*within, path.resolve()))
    return merge(parent, values)


def merge(base: Values, changes: Values) -> Values:
    merged = dict(base)
    for key, new in changes.items():
        old = merged.get(key)
        if key in _SOURCES and old is not None:  # a plain path is short for {path = ...}
            old, new = ({"path": value} if isinstance(value, str) else value for value in (old, new))
        merged[key] = merge(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return merged


def validate(values: Values, name: str) -> Recipe:
    try:
        return _ADAPTER.validate_python(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"][1:])) or "kind"
            key = {"data": "data.train"}.get(key, key)
            unset = f"{key} is not set: pass --set {key}=..."
            known = {
                "missing": unset,
                "string_too_short": unset,
                "extra_forbidden": f"there is no setting {key}",
            }
            problems.append(known.get(problem["type"], f"{key}: {problem['msg']}"))
        raise TrainingError(f"{name}: {'; '.join(problems)}") from error


def _parse_override(text: str) -> Values:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise TrainingError(f"an override reads KEY=VALUE, such as schedule.epochs=5, not {text!r}")
    # Text is left as it is, for the schema to convert, so that a folder called 2024 stays a name.
    parsed: Any = None if value == "none" else value.strip("\"'")
    for part in reversed(key.split(".")):
        parsed = {part: parsed}
    values: Values = parsed
    return values
