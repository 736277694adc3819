"""Score a model on a data set."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch

from act_core import AudioError, Captioner
from act_core.options import Options
from act_core.runtime.placement import choose_placement
from act_training.batching import batched
from act_training.data.check import check
from act_training.data.examples import Example, Problem, ProblemKind, find_examples
from act_training.errors import TrainingError
from act_training.metrics.evaluation import Evaluation, Prediction, evaluate
from act_training.paper.features import LogMels
from act_training.paper.network import Network
from act_training.paper.objectives import VALIDATION_BATCH_SIZE
from act_training.paper.saving import is_network, load_network
from act_training.progress import Report, with_progress
from act_training.runs import RUN_FILE, Run
from act_training.schema import DataSource


def evaluate_model(
    model: str | None, source: DataSource, options: Options, device: str, report: Report
) -> Evaluation:
    """`model` may also be a run's folder. Files that cannot be read are left out, and listed."""
    if model and (Path(model) / RUN_FILE).is_file():
        model = str(Run(Path(model)).model)
    found = check(find_examples(source), report, for_training=False)
    if not found.examples:
        first_problem = f" ({found.problems[0]})" if found.problems else ""
        raise TrainingError(f"{source.path}: no example can be used{first_problem}")

    if model and is_network(Path(model)):
        network = load_network(Path(model)).to(choose_placement(device).device)
        evaluation = evaluate_network(network, found.examples, options, report)
    else:
        captioner = Captioner(model, device=device, precision="float32")
        evaluation = _evaluate_captioner(captioner, found.examples, options, report)
    evaluation.left_out = [str(problem) for problem in found.problems] + evaluation.left_out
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
    log_mels = LogMels(cache)
    class_ids = [sound_class.mid for sound_class in network.config.classes]
    batches = batched(examples, VALIDATION_BATCH_SIZE)
    predictions = []
    for batch in with_progress(batches, len(batches), "Evaluating", report):
        mel = network.normalise(log_mels(batch))
        if network.config.decoder:  # its head no longer gives tags once it has learnt to feed a decoder
            predictions += [Prediction(caption) for caption in network.generate(network.encode(mel), options)]
        else:
            for scores in network.tag(mel).sigmoid().tolist():
                predictions.append(Prediction(None, dict(zip(class_ids, scores, strict=True))))
    return _evaluate(predictions, examples)


def _evaluate_captioner(
    captioner: Captioner, examples: Sequence[Example], options: Options, report: Report
) -> Evaluation:
    with_every_tag = replace(options, top_tags=len(captioner.pipeline.ontology))
    captioned = []
    predictions = []
    problems = []
    for example in with_progress(examples, len(examples), "Evaluating", report):
        try:
            timeline = captioner.caption(example.path, **asdict(with_every_tag))
        except AudioError as error:
            problems.append(Problem(ProblemKind.UNREADABLE, str(error)))
        else:
            captioned.append(example)
            predictions.append(Prediction(timeline.caption, {tag.mid: tag.score for tag in timeline.tags}))
    evaluation = _evaluate(predictions, captioned)
    evaluation.left_out += [str(problem) for problem in problems]
    return evaluation


def _evaluate(predictions: Sequence[Prediction], examples: Sequence[Example]) -> Evaluation:
    return evaluate([str(example.path) for example in examples], predictions, examples)
