"""Score a model on a data set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from act_core import AudioError, Captioner
from act_core.options import Options
from act_core.runtime.placement import choose_placement
from act_training.data.check import check
from act_training.data.examples import Example, Found, find_examples
from act_training.errors import TrainingError
from act_training.metrics.evaluation import Evaluation, Prediction, evaluate
from act_training.paper.features import LogMels
from act_training.paper.network import Network
from act_training.paper.objectives import in_batches
from act_training.paper.saving import is_network, load_network
from act_training.progress import Report, counted
from act_training.runs import RUN_FILE, Run
from act_training.schema import DataSource


def evaluate_model(
    model: str | None, source: DataSource, options: Options, device: str, report: Report
) -> Evaluation:
    """`model` may also be a run's folder. Files that cannot be heard are left out, and named."""
    if model and (Path(model) / RUN_FILE).is_file():
        model = str(Run(Path(model)).model)
    found = check(find_examples(source), report, for_training=False)
    if not found.examples:
        raise TrainingError(
            f"{source.path}: no example can be used{''.join(f' ({p})' for p in found.problems[:1])}"
        )
    if model and is_network(Path(model)):
        network = load_network(Path(model)).to(choose_placement(device).device)
        evaluation = evaluate_network(network, found.examples, options, report)
    else:
        evaluation = _evaluate_captioner(
            Captioner(model, device=device, precision="float32"), found, options, report
        )
    evaluation.left_out[:0] = map(str, found.problems)
    return evaluation


@torch.no_grad()
def evaluate_network(
    network: Network,
    examples: Sequence[Example],
    options: Options,
    report: Report,
    *,
    cache: Path | None = None,
) -> Evaluation:
    log_mels, predictions, design = LogMels(cache), [], network.design
    batches = in_batches(examples)
    for batch in counted(batches, len(batches), "Evaluating", report):
        mel = network.normalise(log_mels(batch))
        if design.decoder:  # its head no longer gives tags once it has learnt to feed a decoder
            predictions += [Prediction(caption) for caption in network.write(network.listen(mel), options)]
        else:
            mids = [sound.mid for sound in design.classes]
            predictions += [
                Prediction(None, dict(zip(mids, row, strict=True)))
                for row in network.tag(mel).sigmoid().tolist()
            ]
    return evaluate([str(example.path) for example in examples], predictions, examples)


def _evaluate_captioner(captioner: Captioner, found: Found, options: Options, report: Report) -> Evaluation:
    heard, predictions, failures = [], [], []
    settings: dict[str, Any] = vars(options) | {"top_tags": len(captioner.pipeline.ontology)}
    for example in counted(found.examples, len(found.examples), "Evaluating", report):
        try:
            timeline = captioner.caption(example.path, **settings)
        except AudioError as error:
            failures.append(f"unreadable: {error}")
            continue
        heard.append(example)
        predictions.append(Prediction(timeline.caption, {tag.mid: tag.score for tag in timeline.tags}))
    evaluation = evaluate([str(example.path) for example in heard], predictions, heard)
    evaluation.left_out += failures
    return evaluation
