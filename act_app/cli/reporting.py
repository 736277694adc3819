"""Training's progress and scores, for a terminal or for a program."""

import json
import sys
from dataclasses import asdict
from typing import Any, Never

from tqdm import tqdm

from act_core.formats.times import clock
from act_training.progress import Note, Progress


class TerminalReport:
    """A bar for each stage where there is a terminal, and a line for each epoch in any case."""

    def __init__(self) -> None:
        self._bar: tqdm[Never] | None = None
        self._stage = ""

    def __call__(self, event: Progress | Note) -> None:
        if isinstance(event, Note):
            tqdm.write(event.text, file=sys.stderr)
            return
        left = "" if event.seconds_left is None else f"{clock(event.seconds_left)} left"
        if self._bar is None or (event.stage, event.total) != (self._stage, self._bar.total):
            self.close()
            layout = "{desc} {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}{postfix}"
            self._bar = tqdm(
                desc=event.stage, total=event.total, bar_format=layout, leave=False, disable=None
            )
            self._stage = event.stage
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.update(event.done - self._bar.n)
        if event.figures:
            figures = (
                f"{name.replace('_', ' ')} {value:.4g}"
                for name, value in event.figures.items()
                if name != "step"
            )
            tqdm.write(", ".join(filter(None, [*figures, left])), file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def json_report(event: Progress | Note) -> None:
    """Print an event as one line of JSON."""
    message = {"note": event.text} if isinstance(event, Note) else {"progress": asdict(event)}
    print(json.dumps(message), flush=True)


def describe_scores(result: dict[str, Any]) -> str:
    """An evaluation's dictionary as text, with a line for each metric."""
    clips = f"{result['scored_on']} clips" if result.get("scored_on") else "clips"
    lines = [f"Scored on {result['clips']:,} {clips}"]
    for name, value in result["scores"].items():
        score = f"unavailable: {result['unavailable'][name]}" if value is None else f"{value:.4f}"
        lines.append(f"{name:8} {score}")
    return "\n".join(lines)
