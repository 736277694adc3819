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

    def __call__(self, news: Progress | Note) -> None:
        if isinstance(news, Note):
            tqdm.write(news.text, file=sys.stderr)
            return
        left = "" if news.seconds_left is None else f"{clock(news.seconds_left)} left"
        if self._bar is None or (news.stage, news.total) != (self._stage, self._bar.total):
            self.close()
            layout = "{desc} {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}{postfix}"
            self._bar = tqdm(desc=news.stage, total=news.total, bar_format=layout, leave=False, disable=None)
            self._stage = news.stage
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.update(news.done - self._bar.n)
        if news.figures:
            figures = (
                f"{name.replace('_', ' ')} {value:.4g}"
                for name, value in news.figures.items()
                if name != "step"
            )
            tqdm.write(", ".join(filter(None, [*figures, left])), file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def json_report(news: Progress | Note) -> None:
    print(
        json.dumps({"note": news.text} if isinstance(news, Note) else {"progress": asdict(news)}), flush=True
    )


def describe_scores(result: dict[str, Any]) -> str:
    lines = [
        f"{name:8} {f'{value:.4f}' if value is not None else 'unavailable: ' + result['unavailable'][name]}"
        for name, value in result["scores"].items()
    ]
    return "\n".join(
        [f"Scored on {result['clips']:,} {result.get('scored_on', '')} clips".replace("  ", " "), *lines]
    )
