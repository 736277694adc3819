"""A fine-tuning's result in words, for the terminal, the window and the model's card."""

from typing import Any

from act_core.text import count_of

Result = dict[str, Any]

HEADINGS = ("Sound", "Clips", "Precision", "Recall")


def tested_on(result: Result) -> str:
    """A run of version 0.1.0 says only whether it held clips out."""
    count = len(result["examples"])
    if not result["held_out"]:
        return (
            f"Tested on {count_of(count, 'training clip')}, since none was held out. New clips will do worse."
        )
    if result.get("tested_on") == "test set":
        return f"Tested on {count_of(count, 'clip')} of the test set."
    return f"Tested on {count_of(count, 'held-out clip')}."


def score_rows(result: Result) -> list[tuple[str, str, str, str]]:
    """Under `HEADINGS`, with each figure before and after."""
    return [
        (one["name"], str(one["clips"]), _change(one, "precision"), _change(one, "recall"))
        for one in result.get("scores", ())
    ]


def style_scores(result: Result) -> str:
    if not (style := result.get("style")):
        return ""
    framed = (
        f'Captions of the form "{style["frame"]}": {_change(style, "framed")}. ' if style["frame"] else ""
    )
    return f"{framed}Words in common with your captions: {_change(style, 'word_overlap')}."


def library_matches(result: Result) -> str:
    if not (library := result.get("false_matches")):
        return ""
    checked, matches = library["checked"], len(library["matches"])
    if not checked:
        return "There was no library to train against, so other sounds may often get the new names."
    sounds = count_of(checked, "library sound")
    return (
        f"Of the {sounds} that it was trained against, {matches:,} got a new name ({matches / checked:.1%})."
    )


def as_markdown(result: Result) -> str:
    """It reads as well in a terminal."""
    table = ""
    if rows := score_rows(result):
        escaped = [HEADINGS, *([cell.replace("|", r"\|") for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*escaped, strict=True)]
        lines = [escaped[0], ["-" * width for width in widths], *escaped[1:]]
        table = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
    has_figures = table or result.get("style")
    lead = tested_on(result) + (" Each figure is given before and after." if has_figures else "")
    return "\n\n".join(filter(None, [lead, table, style_scores(result), library_matches(result)]))


def _change(scores: Result, figure: str) -> str:
    values = (scores[model][figure] for model in ("before", "after"))
    return " to ".join("n/a" if value is None else f"{value:.0%}" for value in values)
