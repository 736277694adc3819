"""Score a file of predictions against references."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from act_core.formats.tables import TableError, read_text
from act_core.text import one_line
from act_training.data.examples import find_examples
from act_training.data.locate import NameIndex
from act_training.data.tables import Entry, read_entries
from act_training.metrics.evaluation import Evaluation, Prediction, score_predictions
from act_training.schema import DataSource


def evaluate_files(predictions_file: Path, source: DataSource) -> Evaluation:
    """Every reference needs a prediction, because a score on some clips would be taken for one on all."""
    predictions = _read_predictions(predictions_file)
    entries = _read_references(source)
    index = NameIndex(predictions)
    references: dict[str, Entry] = {}  # by the name of the prediction
    unmatched = []
    for entry in entries:
        try:
            name = index.find(entry.names)
        except LookupError as error:
            raise TableError(f"{_place(entry, source)}: {error}") from error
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
            f"such as {unmatched[0].names[0]}, in {_place(unmatched[0], source)}"
        )

    names = list(references)
    evaluation = score_predictions(names, [predictions[name] for name in names], list(references.values()))
    extra = len(predictions) - len(references)
    if extra and not source.split:  # with one, those of the other splits are expected
        warning = f"{predictions_file}: {extra:,} predictions have no reference, and were not scored"
        evaluation.warnings.append(warning)
    return evaluation


def _read_references(source: DataSource) -> list[Entry]:
    path = source.path
    if path.is_dir():
        examples = find_examples(source).examples
        if not examples:
            raise TableError(f"{path}: no recording in this folder has a caption or a label")
        return [Entry(0, (str(one.path),), one.captions, one.labels) for one in examples]
    entries = read_entries(path)
    if source.split:
        entries = [entry for entry in entries if entry.split == source.split.lower()]
        if not entries:
            raise TableError(f"{path}: no row has the split {source.split!r}")
    described = {entry.names for entry in entries if entry.captions or entry.labels}
    for entry in entries:
        if entry.names not in described:
            raise TableError(f"{path}, line {entry.line}: {entry.names[0]} has no caption or label")
    return entries


def _place(entry: Entry, source: DataSource) -> str:
    return f"{source.path}, line {entry.line}" if entry.line else str(source.path)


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
