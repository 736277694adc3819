"""The model card of a tagging or captioning run: its data, its scores and the terms that it inherits."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from act_training.data.splits import Splits
from act_training.paper.start import Start
from act_training.schema import Captioning, DataSource, Tagging

# By a word in the data's path.
KNOWN_TERMS = {
    "audiocaps": "AudioCaps is for academic use, and its audio belongs to its uploaders.",
    "audioset": "AudioSet's labels are CC BY 4.0, and its audio belongs to its uploaders.",
    "clotho": "Clotho's captions are for non-commercial use, and each of its sounds has its own licence.",
}
_SPLIT_NAMES = ("train", "development", "dev", "val", "validation", "test", "evaluation")
_NOT_SCORES = ("epoch", "step", "learning_rate", "loss", "validation_loss")


def write_card(
    recipe: Tagging | Captioning,
    splits: Splits,
    start: Start,
    epoch: Mapping[str, float],
    result: Mapping[str, Any] | None = None,
) -> str:
    """`epoch` holds the best epoch's metrics. Until the run has finished, there is no `result`."""
    data_name = _short_name(recipe.data.train.path)
    state = "" if result else " The run had not finished."
    paragraphs = [
        f"# {recipe.encoder.kind.upper()} encoder, trained for {recipe.kind} on {data_name}",
        f"These are the weights of epoch {epoch['epoch']:.0f} of {recipe.schedule.epochs}.{state}",
        "## Data",
        _data(recipe, splits),
        "## Scores",
        *_scores(splits, epoch, result),
        "## Terms",
        "The terms of its data and of its initial weights apply to it.",
        f"**Data:** {_data_terms(recipe)}",
        f"**Initial weights:** {start.terms}",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _data(recipe: Tagging | Captioning, splits: Splits) -> str:
    data = recipe.data
    validation = _name(data.validation) if data.validation else "held out of the training data, by group"
    lines = [
        f"- Training: {len(splits.train):,} clips, {_name(data.train)}",
        f"- Validation: {len(splits.validation):,} clips, {validation}",
    ]
    if data.test:
        lines.append(f"- Test: {len(splits.test):,} clips, {_name(data.test)}")
    if data.compose_captions and isinstance(recipe, Captioning):
        lines.append("- Clips without captions were given some, composed from their labels.")
    return "\n".join(lines)


def _name(source: DataSource) -> str:
    return f"from {_short_name(source.path)}" + (f" (split {source.split})" if source.split else "")


def _short_name(path: Path) -> str:
    """Folders may be private, so one is given only where the name alone says nothing."""
    return f"{path.parent.name}/{path.name}" if path.stem.lower() in _SPLIT_NAMES else path.name


def _scores(splits: Splits, epoch: Mapping[str, float], result: Mapping[str, Any] | None) -> list[str]:
    if result and splits.test:
        basis = "On the first 10 s of the test clips:"
    else:
        basis = "On the first 10 s of the validation clips. These chose the epoch, so expect less on others:"
    scores = result["scores"] if result else {key: epoch[key] for key in epoch if key not in _NOT_SCORES}
    paragraphs = [basis, _table(["Metric", "Score"], ((k, v) for k, v in scores.items() if v is not None))]
    if result and result["sounds"]:
        columns = ("name", "clips", "precision", "recall")
        rows = ([sound[column] for column in columns] for sound in result["sounds"])
        paragraphs.append(_table(["Sound", "Clips", "Precision", "Recall"], rows))
    return paragraphs


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = (" | ".join(map(_cell, row)) for row in (header, ["---"] * len(header), *rows))
    return "\n".join(f"| {line} |" for line in lines)


def _cell(value: object) -> str:
    if value is None:
        return "n/a"
    return f"{value:.3f}" if isinstance(value, float) else str(value).replace("|", r"\|")


def _data_terms(recipe: Tagging | Captioning) -> str:
    path = str(recipe.data.train.path).lower()
    known = " ".join(terms for word, terms in KNOWN_TERMS.items() if word in path)
    return recipe.data.terms or known or "its terms were not stated."
