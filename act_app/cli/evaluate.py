"""`act-captioner evaluate`."""

import json
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from act_app.cli.reporting import TerminalReport, describe_scores
from act_core.output import OutputError, refuse_to_overwrite
from act_training.evaluation import evaluate
from act_training.metrics.saving import save_clip_scores, save_predictions


def run(arguments: Namespace) -> int:
    for output in filter(None, [arguments.save_predictions, arguments.save_scores]):
        _refuse_to_overwrite(output, inputs=[arguments.references, arguments.predictions])
    with closing(TerminalReport()) as report:
        evaluation = evaluate(
            arguments.references,
            model=arguments.model,
            predictions=arguments.predictions,
            audio=arguments.audio,
            split=arguments.split,
            beam_size=arguments.beam_size,
            max_words=arguments.max_words,
            device=arguments.device,
            precision=arguments.precision,
            report=report,
        )
    for line in (*evaluation.left_out, *evaluation.warnings):
        print(f"warning: {line}", file=sys.stderr)
    scores = evaluation.to_dict()
    print(json.dumps(scores) if arguments.format == "json" else describe_scores(scores))
    if arguments.save_predictions:
        save_predictions(evaluation, arguments.save_predictions)
    if arguments.save_scores:
        save_clip_scores(evaluation, arguments.save_scores)
    return 1 if evaluation.left_out or not evaluation.scores else 0


def _refuse_to_overwrite(output: Path, inputs: list[Path | None]) -> None:
    refuse_to_overwrite(output)
    if any(output.resolve() == one.resolve() for one in inputs if one):
        raise OutputError(f"{output}: this is being scored, and will not be overwritten")
