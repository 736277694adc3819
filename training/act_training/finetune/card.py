"""A fine-tuned model's card: its data, its scores and the terms that it inherits."""

from pathlib import Path

from act_core.model_store.card import quoted, terms_of
from act_training.finetune.lesson import Lesson
from act_training.finetune.summary import Result, as_markdown

_CARD = """# {base}, fine-tuned

## Data

It was taught from {source}:

{lesson}

## Scores

{scores}

## Terms

The terms of its examples apply to it, and those of {base}:

{terms}
"""


def write_card(base: str, base_folder: Path, source: Path, lesson: Lesson, result: Result | None) -> str:
    """It travels with the model, so it holds none of this computer's paths."""
    return _CARD.format(
        base=base,
        source=source.name,
        lesson="\n".join(f"- {line}" for line in lesson.describe()),
        scores=as_markdown(result) if result else "Training was stopped before it was scored.",
        terms=quoted(terms_of(base_folder) or "Its card states none."),
    )
