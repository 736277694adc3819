"""`act-captioner evaluate`."""

import json
import sys
from argparse import Namespace
from contextlib import closing

from act_app.cli.reporting import TerminalReport, describe_scores
from act_core.options import Options
from act_core.output import refuse_to_overwrite
from act_training.metrics.predictions import evaluate_files, save_predictions
from act_training.schema import DataSource


def run(arguments: Namespace) -> int:
    if arguments.save_predictions:
        refuse_to_overwrite(arguments.save_predictions)
    if arguments.predictions:
        evaluation = evaluate_files(arguments.predictions, arguments.references)
    else:
        from act_training.evaluation import evaluate_model

        source = DataSource(path=arguments.references, audio=arguments.audio, split=arguments.split)
        options = Options(beam_size=arguments.beam_size, max_words=arguments.max_words)
        with closing(TerminalReport()) as report:
            evaluation = evaluate_model(arguments.model, source, options, arguments.device, report)
    for line in (*evaluation.left_out, *evaluation.warnings):
        print(f"warning: {line}", file=sys.stderr)
    scores = evaluation.to_dict()
    print(json.dumps(scores) if arguments.format == "json" else describe_scores(scores))
    if arguments.save_predictions:
        save_predictions(evaluation, arguments.save_predictions)
    return 1 if evaluation.left_out else 0
