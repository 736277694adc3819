"""A comparison's runs as recipes, and their results as a table."""

from pathlib import Path
from typing import Any

from act_training.errors import TrainingError
from act_training.metrics.captions import METRICS
from act_training.recipe import merge, read_values, validate
from act_training.schema import Captioning, Comparison, Tagging

# The columns of each table, by the metric that chose its runs' best epochs.
_COLUMNS = {
    "mAP": ("mAP", "top-1", "top-5"),
    "CIDEr-D": METRICS,
}


def expand(comparison: Comparison, output: Path) -> dict[str, Tagging | Captioning]:
    """Each run's recipe. All are validated before any starts."""
    paths = {**comparison.paths, "output": str(output.resolve())}
    recipes = {}
    for name, settings in comparison.runs.items():
        own = dict(settings)
        base = read_values(str(own.pop("extends", "")))
        shared = comparison.tagging if base.get("kind") == "tagging" else comparison.captioning
        values = merge(merge(base, shared), own)
        recipe = validate(_substitute(values, paths), f"runs.{name}")
        if not isinstance(recipe, Tagging | Captioning):
            raise TrainingError(f"runs.{name}: a comparison holds only tagging and captioning runs")
        recipes[name] = recipe
    return recipes


def tabulate(results: dict[str, dict[str, Any]]) -> str:
    """In Markdown: taggers first, then captioners."""
    tables = []
    unavailable: dict[str, str] = {}
    for monitored_metric, columns in _COLUMNS.items():
        rows = []
        for name, result in results.items():
            if monitored_metric in result["best_epoch"]:
                scores = [_format_score(result["scores"].get(column)) for column in columns]
                rows.append([name, f"{result['parameters'] / 1e6:.1f} M", *scores])
                unavailable |= result["unavailable"]
        if rows:
            tables.append(_markdown_table(["Run", "Parameters", *columns], rows))
    notes = [f"{metric} is unavailable: {reason}." for metric, reason in unavailable.items()]
    return "\n\n".join(tables + notes)


def _format_score(score: float | None) -> str:
    return "n/a" if score is None else f"{score:.3f}"


def _markdown_table(header: list[str], rows: list[list[str]]) -> str:
    rows = [header, ["---"] * len(header), *rows]
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _substitute(value: Any, paths: dict[str, str]) -> Any:
    """Replace each "{name}" with its path, at any depth."""
    if isinstance(value, dict):
        return {key: _substitute(inner, paths) for key, inner in value.items()}
    if isinstance(value, list):
        return [_substitute(inner, paths) for inner in value]
    if isinstance(value, str):
        for name, path in paths.items():
            value = value.replace("{" + name + "}", path)
    return value
