"""A comparison's runs as recipes, and their results as a table."""

from functools import reduce
from pathlib import Path
from typing import Any

from act_training.errors import TrainingError
from act_training.recipe import merge, read_values, validate
from act_training.schema import Captioning, Comparison, Tagging

_COLUMNS = {
    "mAP": ("mAP", "top-1", "top-5"),
    "CIDEr-D": ("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-L", "METEOR", "CIDEr-D", "SPICE", "SPIDEr"),
}


def expand(comparison: Comparison, output: Path) -> dict[str, Tagging | Captioning]:
    """All are validated before any starts."""
    recipes = {}
    for name, own in comparison.runs.items():
        base = read_values(str(own.get("extends", "")))
        shared = comparison.tagging if base.get("kind") == "tagging" else comparison.captioning
        values = reduce(merge, (shared, {key: value for key, value in own.items() if key != "extends"}), base)
        recipe = validate(
            _fill_in(values, {**comparison.paths, "output": str(output.resolve())}), f"runs.{name}"
        )
        if not isinstance(recipe, Tagging | Captioning):
            raise TrainingError(f"runs.{name}: a comparison holds only tagging and captioning runs")
        recipes[name] = recipe
    return recipes


def tabulate(results: dict[str, dict[str, Any]]) -> str:
    """In Markdown: taggers first, then captioners."""
    tables, unavailable = list[str](), dict[str, str]()
    for deciding, columns in _COLUMNS.items():
        rows = [["Run", "Parameters", *columns], ["---"] * (2 + len(columns))]
        for name, result in results.items():
            if deciding in result["best_epoch"]:
                scores = result["scores"]
                cells = (
                    "n/a" if scores.get(column) is None else f"{scores[column]:.3f}" for column in columns
                )
                rows.append([name, f"{result['parameters'] / 1e6:.1f} M", *cells])
                unavailable |= result["unavailable"]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        tables += ["\n".join(lines)] if len(rows) > 2 else []
    return "\n\n".join(
        [*tables, *(f"{name} is unavailable: {reason}." for name, reason in unavailable.items())]
    )


def _fill_in(value: Any, paths: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _fill_in(inner, paths) for key, inner in value.items()}
    if isinstance(value, list):
        return [_fill_in(inner, paths) for inner in value]
    for name, path in paths.items() if isinstance(value, str) else ():
        value = value.replace(f"{{{name}}}", path)
    return value
