"""Read a recipe: a TOML file, the ones that it extends, and overrides."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from act_core.formats.tables import read_text
from act_training.errors import TrainingError
from act_training.runs import RUN_FILE, Run
from act_training.schema import Recipe, expand_source

Values = dict[str, Any]

RECIPES = Path(__file__).parent / "recipes"
_SOURCE_KEYS = ("train", "validation", "test", "examples")
_ADAPTER: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="kind")])


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """`name` is a bundled recipe, a file, or the folder of a run. An override reads "schedule.epochs=5"."""
    values = read_values(name)
    for override in overrides:
        values = merge(values, _parse_override(override))
    return validate(values, name)


def read_values(name: str, *, folder: Path = Path(), extended_by: tuple[Path, ...] = ()) -> Values:
    """A recipe's values, over those of the recipe that it extends. A relative name starts from `folder`."""
    if (folder / name / RUN_FILE).is_file():
        return _migrated(Run(folder / name).stored_recipe())
    path = _find_recipe(name, folder, extended_by)
    values = _read_toml(path)
    if "extends" not in values:
        return values
    parent_name = str(values.pop("extends"))
    parent = read_values(parent_name, folder=path.parent, extended_by=(*extended_by, path.resolve()))
    return merge(parent, values)


def merge(base: Values, changes: Values) -> Values:
    merged = dict(base)
    for key, new in changes.items():
        old = merged.get(key)
        if key in _SOURCE_KEYS and old is not None:
            old = expand_source(old)
            new = expand_source(new)
        merged[key] = merge(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return merged


def validate(values: Values, name: str) -> Recipe:
    try:
        return _ADAPTER.validate_python(values)
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors())
        raise TrainingError(f"{name}: {problems}") from error


def _migrated(stored: Values) -> Values:
    """A rebuild of the built-in model by version 0.1.0 keeps its encoders, and gains a joint head.

    A tagger that it began keeps the clips that it began with.
    """
    if stored.get("kind") == "tagging":
        return merge({"data": {"exclude_audiocaps": False}}, stored)
    if stored.get("kind") == "builtin" and "head" not in stored:
        return stored | {"head": _read_toml(RECIPES / "builtin.toml")["head"]}
    return stored


def _find_recipe(name: str, folder: Path, extended_by: tuple[Path, ...]) -> Path:
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = folder / name if (folder / name).is_file() else bundled.get(name.lower().removesuffix(".toml"))
    if path and path.resolve() in extended_by:  # a file may be named after the bundled recipe that it extends
        path = bundled.get(path.stem)
    if path is None or path.resolve() in extended_by:
        names = ", ".join(bundled)
        raise TrainingError(f"{name}: there is no such recipe, or it extends itself (the app has {names})")
    return path


def _read_toml(path: Path) -> Values:
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        is_bad_escape = "scape" in str(error) or "hex" in str(error)
        advice = "; put Windows paths in 'single quotes'" if is_bad_escape else ""
        raise TrainingError(f"{path}: {error}{advice}") from error


def _describe(problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in the recipe's terms."""
    key = ".".join(map(str, problem["loc"][1:])) or "kind"
    if key == "data":  # its only required key
        key = "data.train"
    if problem["type"] in ("missing", "string_too_short"):
        return f"{key} is not set: pass --set {key}=..."
    if problem["type"] == "extra_forbidden":
        return f"there is no setting {key}"
    return f"{key}: {problem['msg']}"


def _parse_override(text: str) -> Values:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise TrainingError(f"an override reads KEY=VALUE, such as schedule.epochs=5, not {text!r}")
    # Text is left as it is, for the schema to convert, so that a folder called 2024 stays a name.
    return nested(key, None if value == "none" else value.strip("\"'"))


def nested(key: str, value: object) -> Values:
    """The values that set one dotted key, such as "schedule.epochs"."""
    *tables, last_key = key.split(".")
    values: Values = {last_key: value}
    for table in reversed(tables):
        values = {table: values}
    return values
