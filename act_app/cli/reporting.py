"""Training's progress and scores, for a terminal or for a program."""

import json
import sys
import time
from dataclasses import asdict
from typing import Any, Never

from tqdm import tqdm

from act_app.cli.terminal import is_terminal
from act_core.formats.times import clock
from act_core.text import count_of
from act_training.progress import Note, Progress

LINE_EVERY_S = 10  # where there is no terminal for a bar
MAX_SOUNDS_SHOWN = 50


class TerminalReport:
    """A bar for each stage, or lines of progress if the output is redirected, and a line for each epoch."""

    def __init__(self) -> None:
        self._bar: tqdm[Never] | None = None
        self._stage = ("", 0)
        self._line_at = 0.0

    def __call__(self, event: Progress | Note) -> None:
        if isinstance(event, Note):
            tqdm.write(event.text, file=sys.stderr)
            return
        left = "" if event.seconds_left is None else f"{clock(event.seconds_left)} left"
        is_new_stage = (event.stage, event.total) != self._stage
        self._stage = (event.stage, event.total)
        if is_terminal(sys.stderr):
            self._draw_bar(event, left, is_new_stage)
        elif is_new_stage or time.monotonic() - self._line_at >= LINE_EVERY_S:
            count = f": {event.done:,} of {event.total:,}" if event.total else ""
            print(", ".join(filter(None, [event.stage + count, left])), file=sys.stderr, flush=True)
            self._line_at = time.monotonic()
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

    def _draw_bar(self, event: Progress, left: str, is_new_stage: bool) -> None:
        if self._bar is None or is_new_stage:
            self.close()
            layout = "{desc} {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}{postfix}"
            self._bar = tqdm(desc=event.stage, total=event.total, bar_format=layout, leave=False)
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.update(event.done - self._bar.n)


def json_report(event: Progress | Note) -> None:
    """Print an event as one line of JSON."""
    message = {"note": event.text} if isinstance(event, Note) else {"progress": asdict(event)}
    print(json.dumps(message), flush=True)


def describe_scores(result: dict[str, Any]) -> str:
    """An evaluation's dictionary as text, with a line for each metric and for each sound."""
    scored_on = result.get("scored_on")
    heading = f"Scored on {count_of(result['clips'], f'{scored_on} clip' if scored_on else 'clip')}"
    if scored_on == "validation":
        heading += ", which also chose the best epoch. For unbiased scores, set data.test."
    before = result.get("before") or {"scores": {}, "sounds": []}
    lines = [heading]
    for name, value in result["scores"].items():
        score = f"unavailable: {result['unavailable'][name]}" if value is None else f"{value:.4f}"
        earlier = f"  (before: {before['scores'][name]:.4f})" if name in before["scores"] else ""
        lines.append(f"{name:8} {score}{earlier}")
    if result.get("sounds"):
        lines += ["", *_describe_sounds(result["sounds"], {one["name"]: one for one in before["sounds"]})]
    return "\n".join(lines)


def _describe_sounds(sounds: list[dict[str, Any]], before: dict[str, dict[str, Any]]) -> list[str]:
    shown = sounds[:MAX_SOUNDS_SHOWN]
    width = max(len("Sound"), *(len(sound["name"]) for sound in shown))
    lines = [f"{'Sound':{width}}  Clips  Precision  Recall"]
    for sound in shown:
        precision, recall = _precision_and_recall(sound)
        line = f"{sound['name']:{width}}  {sound['clips']:5}  {precision:>9}  {recall:>6}"
        if sound["name"] in before:
            line += f"  (before: {', '.join(_precision_and_recall(before[sound['name']]))})"
        lines.append(line)
    if len(sounds) > len(shown):
        lines.append(f"--format json gives all {len(sounds):,} sounds.")
    return lines


def _precision_and_recall(sound: dict[str, Any]) -> list[str]:
    return ["n/a" if sound[key] is None else f"{sound[key]:.2f}" for key in ("precision", "recall")]
