"""`act-captioner train`."""

import json
import os
from argparse import Namespace
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from act_app.cli.reporting import TerminalReport, describe_scores, json_report
from act_core.text import count_of
from act_training.progress import Note, Progress, Report
from act_training.recipe import load_recipe
from act_training.runs import RESULT_FILE, RUN_FILE, Run

MAX_LISTED = 20
NEXT_STEPS = """To install the model, and then to caption the library again with it:
  act-captioner models import RUN --name NAME
  act-captioner batch --again --model NAME"""


def run(arguments: Namespace) -> int:
    recipe = load_recipe(arguments.recipe, arguments.overrides)
    folder = arguments.output or _default_folder(Path(arguments.recipe))
    with closing(TerminalReport()) as terminal:
        if arguments.check:
            from act_training.data.dry_run import check_data

            usable, problems = check_data(recipe, folder, partial(_print_notes, terminal))
            for problem in problems:
                print(problem)
            print(f"{count_of(usable, 'example')} can be used; {count_of(len(problems), 'problem')}.")
            return 1 if problems else 0

        from act_training.train import train
        from act_training.trainer.distributed import process_group

        is_first_process = os.environ.get("RANK", "0") == "0"  # under torchrun, only that one prints
        report: Report = json_report if arguments.format == "json" else terminal
        with process_group(arguments.device) as processes:
            result = train(recipe, Run(folder), processes, report if is_first_process else lambda _: None)
    if not is_first_process:
        return 0
    if arguments.format == "json":
        print(json.dumps({"result": result}))
    else:
        _print_result(result, Run(folder).model)
    return 0


def _default_folder(recipe: Path) -> Path:
    """The run's own folder if it is being resumed, or else one named after the recipe."""
    return recipe if (recipe / RUN_FILE).is_file() else Path("runs", recipe.stem)


def _print_result(result: dict[str, Any], model: Path) -> None:
    if "table" in result:
        print(result["table"])
    elif "examples" in result:
        _print_fine_tuning(result)
    elif "scores" in result:
        print(describe_scores(result))
    if model.exists():
        print(f"The model is in {model}")


def _print_fine_tuning(result: dict[str, Any]) -> None:
    from act_training.finetune.summary import as_markdown

    examples = result["examples"]
    kind = "Test clips, which it was not trained on" if result["held_out"] else "Training clips"
    part = f" (some of them; {RESULT_FILE} has all)" if len(examples) > MAX_LISTED else ""
    print(f"{kind}{part}:")
    for example in examples[:: 1 + (len(examples) - 1) // MAX_LISTED]:
        print(f"{example['path']}\n  before: {example['before']}\n  after:  {example['after']}")
    print(f"\n{as_markdown(result)}")
    for match in result.get("false_matches", {}).get("matches", [])[:MAX_LISTED]:
        print(f"  {match['path']}: {match['sound']} ({match['score']:.2f})")
    print(f"\n{NEXT_STEPS}")


def _print_notes(terminal: TerminalReport, event: Progress | Note) -> None:
    """What a check says of the examples is its output, and not its progress."""
    if isinstance(event, Note):
        terminal.close()
        print(event.text)
    else:
        terminal(event)
