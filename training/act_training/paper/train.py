"""Run a tagging or a captioning recipe, from its data to its model and scores."""

from typing import Any

import torch

from act_core.models.vocabulary import Vocabulary, split_words
from act_core.ontology import ClassId, audioset
from act_core.options import Options
from act_training.data.examples import shuffled
from act_training.data.labels import class_ids_of, classes_for
from act_training.data.splits import Splits, load_splits, report_problems
from act_training.paper.card import write_card
from act_training.paper.features import LogMels
from act_training.paper.initialisation import initialise_encoder
from act_training.paper.network import Network, NetworkConfig
from act_training.paper.objectives import MAX_WORDS, CaptioningObjective, NetworkObjective, TaggingObjective
from act_training.paper.saving import save_network
from act_training.paper.start import Start
from act_training.paper.word2vec import initialise_embedding
from act_training.predicting import evaluate_network
from act_training.progress import Note, Report
from act_training.runs import Run
from act_training.schema import Captioning, Tagging
from act_training.trainer.checkpoints import LAST_CHECKPOINT
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.loop import Trainer

STATISTICS_CLIPS = 512  # from which the mel bands' means and variances are taken


def train_paper(
    recipe: Tagging | Captioning, run: Run, processes: ProcessGroup, report: Report
) -> dict[str, Any]:
    splits = processes.run_on_main(lambda: _load_data(recipe, run, report))
    torch.manual_seed(recipe.schedule.seed)
    network = Network(_network_config(recipe, splits))
    objective: NetworkObjective
    if isinstance(recipe, Tagging):
        objective = TaggingObjective(network, recipe, splits)
    else:
        objective = CaptioningObjective(network, recipe, splits)

    if not (run.folder / LAST_CHECKPOINT).exists():
        # The other processes get these weights as training begins.
        processes.run_on_main(lambda: _initialise(objective, recipe, splits, report).save(run.folder))
    start = processes.run_on_main(lambda: Start.load(run.folder))

    def save(epoch: dict[str, float], result: dict[str, Any] | None = None) -> None:
        card = write_card(recipe, splits, start, epoch, result)
        save_network(network, run.model, card, _trained_ids(recipe, splits, start))

    def finish() -> dict[str, Any]:
        result = {
            "best_epoch": best_epoch,
            "parameters": sum(parameter.numel() for parameter in network.parameters()),
            "scored_on": "test" if splits.test else "validation",
            **_score(network, recipe, splits, report),
            "before": start.evaluation,
        }
        save(best_epoch, result)
        return result

    # The model is saved at each best epoch, so that a run that is stopped has one.
    best_epoch = Trainer(objective, recipe.schedule, run.folder, processes).fit(report, on_best=save)
    return processes.run_on_main(finish)


def _load_data(recipe: Tagging | Captioning, run: Run, report: Report) -> Splits:
    splits = load_splits(recipe.data, recipe.targets, report)
    report_problems(splits.problems, run.folder, report)
    report(Note(f"{len(splits.train):,} clips to train on, and {len(splits.validation):,} to validate on."))
    return splits


def _network_config(recipe: Tagging | Captioning, splits: Splits) -> NetworkConfig:
    if isinstance(recipe, Tagging):
        labels = [label for example in splits.train + splits.validation for label in example.labels]
        return NetworkConfig(encoder=recipe.encoder, classes=classes_for(labels))
    captions = [caption for example in splits.train for caption in example.captions]
    vocabulary = Vocabulary.from_captions(" ".join(split_words(caption)[:MAX_WORDS]) for caption in captions)
    return NetworkConfig(
        encoder=recipe.encoder, classes=tuple(audioset()), decoder=recipe.decoder, words=vocabulary.words
    )


def _initialise(
    objective: NetworkObjective, recipe: Tagging | Captioning, splits: Splits, report: Report
) -> Start:
    network = objective.network
    sample = shuffled(splits.train)[:STATISTICS_CLIPS]
    start = initialise_encoder(network, LogMels(recipe.data.cache)(sample), report)
    if isinstance(recipe, Captioning) and recipe.decoder.word2vec:
        assert isinstance(objective, CaptioningObjective)
        captions = [pair.tokens for pair in objective.pairs]
        initialise_embedding(network.decoder.embedding, captions, network.vocabulary, recipe.schedule.seed)
    if isinstance(recipe, Tagging) and start.trained_ids:
        return start.model_copy(update={"evaluation": _score(network, recipe, splits, report)})
    return start


def _trained_ids(recipe: Tagging | Captioning, splits: Splits, start: Start) -> set[ClassId]:
    if isinstance(recipe, Captioning):  # captions teach the tag head to feed the decoder, and not to tag
        return set(start.trained_ids if recipe.encoder.frozen else ())
    return class_ids_of({label for example in splits.train for label in example.labels})


def _score(network: Network, recipe: Tagging | Captioning, splits: Splits, report: Report) -> dict[str, Any]:
    options = Options(beam_size=recipe.beam_size) if isinstance(recipe, Captioning) else Options()
    examples = splits.test or splits.validation
    return evaluate_network(network.eval(), examples, options, report, cache=recipe.data.cache).to_dict()
