"""Run a model over examples, and score what it says."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import torch

from act_core import Captioner, Failure
from act_core.options import ModelChoice, Options
from act_core.runtime.placement import choose_placement
from act_training.batching import batched
from act_training.data.examples import Example, Problem, ProblemKind
from act_training.errors import TrainingError
from act_training.metrics.evaluation import Evaluation, Prediction, score_predictions
from act_training.paper.features import LogMels
from act_training.paper.network import Network
from act_training.paper.objectives import VALIDATION_BATCH_SIZE
from act_training.paper.saving import is_network, load_network
from act_training.progress import Report, with_progress


def evaluate_choice(
    choice: ModelChoice, examples: Sequence[Example], options: Options, report: Report
) -> Evaluation:
    if choice.model and is_network(Path(choice.model)):
        network = load_network(Path(choice.model)).to(choose_placement(choice.device).device)
        return evaluate_network(network, examples, options, report)
    captioner = Captioner(choice.model, device=choice.device, precision=choice.precision)
    return evaluate_captioner(captioner, examples, options, report)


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
    return score_predictions(_names(examples), predictions, examples, every_label_is_a_sound=True)


def evaluate_captioner(
    captioner: Captioner, examples: Sequence[Example], options: Options, report: Report
) -> Evaluation:
    """By the path that the `caption` command takes, so that the captions are those that users get."""
    with_every_tag = replace(options, top_tags=len(captioner.pipeline.ontology))
    captioned = []
    predictions = []
    problems = []
    with closing(captioner.caption_each((str(one.path) for one in examples), with_every_tag)) as results:
        pairs = zip(examples, results, strict=True)
        for example, result in with_progress(pairs, len(examples), "Evaluating", report):
            if isinstance(result, Failure):
                problems.append(Problem(ProblemKind.UNREADABLE, result.error))
            else:
                captioned.append(example)
                predictions.append(Prediction(result.caption, {tag.mid: tag.score for tag in result.tags}))
    if not captioned:
        raise TrainingError(f"no example can be used ({problems[0]})")
    evaluation = score_predictions(_names(captioned), predictions, captioned)
    evaluation.left_out += map(str, problems)
    return evaluation


def _names(examples: Sequence[Example]) -> list[str]:
    return [str(example.path) for example in examples]
