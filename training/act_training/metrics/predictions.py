"""Score a file of predictions against a file of references."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from act_core.formats.csv_rows import dcase_table
from act_core.formats.tables import TableError, read_text
from act_core.output import save_text
from act_core.text import one_line
from act_training.data.locate import NameIndex
from act_training.data.tables import Entry, read_entries
from act_training.metrics.evaluation import Evaluation, Prediction, evaluate


def evaluate_files(predictions_file: Path, references_file: Path) -> Evaluation:
    """Every reference needs a prediction, because a score on some clips would be taken for one on all."""
    predictions = _read_predictions(predictions_file)
    entries = _read_references(references_file)
    index = NameIndex(predictions)
    references: dict[str, Entry] = {}  # by the name of the prediction
    unmatched = []
    for entry in entries:
        try:
            name = index.find(entry.names)
        except LookupError as error:
            raise TableError(f"{references_file}, line {entry.line}: {error}") from error
        if name is None:
            unmatched.append(entry)
        elif known := references.get(name):  # a clip may have a row for each caption
            captions = known.captions + entry.captions
            references[name] = replace(known, captions=captions, labels=known.labels + entry.labels)
        else:
            references[name] = entry
    if unmatched:
        raise TableError(
            f"{predictions_file}: {len(unmatched):,} of {len(entries):,} have no prediction, "
            f"such as {unmatched[0].names[0]}, on line {unmatched[0].line} of {references_file}"
        )

    names = list(references)
    evaluation = evaluate(names, [predictions[name] for name in names], list(references.values()))
    if extra := len(predictions) - len(references):
        warning = f"{predictions_file}: {extra:,} predictions have no reference, and were not scored"
        evaluation.warnings.append(warning)
    return evaluation


def save_predictions(evaluation: Evaluation, path: Path) -> None:
    rows = [(Path(name).name, one.caption or "") for name, one in evaluation.predictions.items()]
    save_text(dcase_table(rows), path, encoding="utf-8")


def _read_references(path: Path) -> list[Entry]:
    entries = read_entries(path)
    described = {entry.names for entry in entries if entry.captions or entry.labels}
    for entry in entries:
        if entry.names not in described:
            raise TableError(f"{path}, line {entry.line}: {entry.names[0]} has no caption or label")
    return entries


def _read_predictions(path: Path) -> dict[str, Prediction]:
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        return _from_json_lines(path, text)
    predictions: dict[str, Prediction] = {}
    for entry in read_entries(path):
        prediction = Prediction(entry.captions[0] if entry.captions else "")
        first_prediction = predictions.setdefault(entry.names[0], prediction)
        if len(entry.captions) > 1 or first_prediction != prediction:
            raise TableError(f"{path}, line {entry.line}: {entry.names[0]} has more than one prediction")
    return predictions


def _from_json_lines(path: Path, text: str) -> dict[str, Prediction]:
    """Read what `caption --format json` prints."""
    predictions = {}
    for number, line in enumerate(text.split("\n"), start=1):  # `splitlines` would also split in strings
        if not line.strip():
            continue
        try:
            result = json.loads(line)
            if "error" not in result:
                predictions[str(result["path"])] = _prediction_of(result)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TableError(
                f"{path}, line {number}: this is not a line of `caption --format json`, "
                "which is one JSON object with a path, a caption and any tags' scores"
            ) from error
    return predictions


def _prediction_of(result: dict[str, Any]) -> Prediction:
    caption = result["caption"]
    scores = {str(tag["mid"]): float(tag["score"]) for tag in result.get("tags", ())}
    if not isinstance(caption, str) or not all(math.isfinite(score) for score in scores.values()):
        raise ValueError("its caption is not text, or a score is not finite")
    return Prediction(one_line(caption), scores)
