"""Score a file of predictions against a file of references."""

import json
from dataclasses import replace
from pathlib import Path

from act_core.formats.csv_rows import dcase_table
from act_core.formats.tables import TableError, read_text
from act_core.output import save_text
from act_training.data.locate import NameIndex
from act_training.data.tables import Entry, read_entries
from act_training.metrics.evaluation import Evaluation, Prediction, evaluate


def evaluate_files(predictions: Path, references: Path) -> Evaluation:
    """Every reference needs a prediction: a score on some of the clips would pass for one on all."""
    predicted, clips = _read_predictions(predictions), _read_references(references)
    index, matched = NameIndex(predicted), {}
    for entry in clips:
        try:
            matched[entry] = index.find(entry.names)
        except LookupError as error:
            raise TableError(f"{references}, line {entry.line}: {error}") from error
    names = [name for name in matched.values() if name is not None]
    if lacking := [entry for entry, name in matched.items() if name is None]:
        first = f"{lacking[0].names[0]}, on line {lacking[0].line} of {references}"
        raise TableError(
            f"{predictions}: {len(lacking):,} of {len(clips):,} have no prediction, such as {first}"
        )
    merged: dict[str, Entry] = {}  # one clip may have a row for each caption, under any spelling of its name
    for entry, name in zip(clips, names, strict=True):
        known = merged.setdefault(name, replace(entry, captions=(), labels=()))
        merged[name] = replace(
            known, captions=known.captions + entry.captions, labels=known.labels + entry.labels
        )
    evaluation = evaluate(list(merged), [predicted[name] for name in merged], list(merged.values()))
    if extra := len(predicted) - len(merged):
        evaluation.warnings.append(
            f"{predictions}: {extra:,} predictions have no reference, and were not scored"
        )
    return evaluation


def save_predictions(evaluation: Evaluation, path: Path) -> None:
    rows = (
        (Path(name).name, prediction.caption or "") for name, prediction in evaluation.predictions.items()
    )
    save_text(dcase_table(rows), path, encoding="utf-8")


def _read_references(path: Path) -> list[Entry]:
    entries = read_entries(path)
    described = {entry.names for entry in entries if entry.captions or entry.labels}
    if blank := next((entry for entry in entries if entry.names not in described), None):
        raise TableError(f"{path}, line {blank.line}: {blank.names[0]} has no caption or label")
    return entries


def _read_predictions(path: Path) -> dict[str, Prediction]:
    text = read_text(path)
    if text.lstrip().startswith("{"):
        return _from_json_lines(path, text)
    predictions: dict[str, Prediction] = {}
    for entry in read_entries(path):
        prediction = Prediction(entry.captions[0] if entry.captions else "")
        if len(entry.captions) > 1 or predictions.setdefault(entry.names[0], prediction) != prediction:
            raise TableError(f"{path}, line {entry.line}: {entry.names[0]} has more than one prediction")
    return predictions


def _from_json_lines(path: Path, text: str) -> dict[str, Prediction]:
    """What `caption --format json` prints."""
    predictions = {}
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            if line.strip() and "error" not in (result := json.loads(line)):
                tags = {str(tag["mid"]): float(tag["score"]) for tag in result.get("tags", ())}
                predictions[str(result["path"])] = Prediction(str(result["caption"]), tags)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TableError(
                f"{path}, line {number}: this is not a line of `caption --format json`"
            ) from error
    return predictions
