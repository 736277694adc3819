"""`act-captioner train`."""

import json
import os
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from act_app.cli.reporting import TerminalReport, describe_scores, json_report
from act_training.recipe import load_recipe
from act_training.runs import RUN_FILE, Run


def run(arguments: Namespace) -> int:
    recipe, named = load_recipe(arguments.recipe, arguments.overrides), Path(arguments.recipe)
    folder = arguments.output or (named if (named / RUN_FILE).is_file() else Path("runs", named.stem))
    with closing(TerminalReport()) as terminal:
        if arguments.check:
            from act_training.data.survey import survey

            return _tell(*survey(recipe, folder, terminal))

        from act_training.train import train
        from act_training.trainer.team import assemble

        leads = os.environ.get("RANK", "0") == "0"
        report = (lambda _: None) if not leads else json_report if arguments.format == "json" else terminal
        with assemble(arguments.device) as team:
            result = train(recipe, Run(folder), team, report)
    if leads and arguments.format == "json":
        print(json.dumps({"result": result}))
    elif leads:
        if "table" in result or "scores" in result:
            print(result.get("table") or describe_scores(result))
        for example in result.get("examples", ()):
            print(f"{example['path']}\n  before: {example['before']}\n  after:  {example['after']}")
        if Run(folder).model.exists():
            print(f"The model is in {Run(folder).model}")
    return 0


def _tell(usable: int, problems: list[str]) -> int:
    print(*problems, f"{usable:,} examples can be used; {len(problems):,} problems.", sep="\n")
    return int(bool(problems))
