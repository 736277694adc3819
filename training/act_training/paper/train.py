"""Run a tagging or a captioning recipe, from its data to its model and scores."""

from typing import Any

import torch

from act_core.models.decoder import MAX_TOKENS
from act_core.models.vocabulary import Vocabulary, split_words
from act_core.ontology import audioset
from act_core.options import Options
from act_training.data.examples import shuffled
from act_training.data.labels import classes_for
from act_training.data.splits import Splits, prepare, tell_problems
from act_training.evaluation import evaluate_network
from act_training.paper.features import LogMels
from act_training.paper.initialisation import start_encoder
from act_training.paper.network import Design, Network
from act_training.paper.objectives import CaptioningObjective, TaggingObjective
from act_training.paper.saving import save_network
from act_training.paper.word2vec import start_embedding
from act_training.progress import Note, Report
from act_training.runs import Run
from act_training.schema import Captioning, Tagging
from act_training.trainer.distributed import Team
from act_training.trainer.loop import Trainer

STATISTICS_CLIPS = 512
_CARD = """# {encoder} encoder, trained for {task} on {data}

It learnt from {clips:,} clips. Its terms are those of that data, and of the weights that it began with.
"""


def train_paper(recipe: Tagging | Captioning, run: Run, team: Team, report: Report) -> dict[str, Any]:
    splits = team.lead(lambda: _checked(recipe, run, report))
    torch.manual_seed(recipe.schedule.seed)
    network = Network(_design(recipe, splits))
    objective = (
        TaggingObjective(network, recipe, splits)
        if isinstance(recipe, Tagging)
        else CaptioningObjective(network, recipe, splits)
    )

    def start() -> None:  # the other processes get these weights as training begins
        start_encoder(network, LogMels(recipe.data.cache)(shuffled(splits.train)[:STATISTICS_CLIPS]), report)
        if (
            isinstance(objective, CaptioningObjective)
            and network.design.decoder
            and network.design.decoder.word2vec
        ):
            captions = [pair.tokens for pair in objective.pairs]
            start_embedding(network.decoder.embedding, captions, network.vocabulary, recipe.schedule.seed)

    if not (run.folder / "last.pt").exists():
        team.lead(start)
    best = Trainer(objective, recipe.schedule, run.folder, team).fit(report)

    def conclude() -> dict[str, Any]:
        save_network(network, run.model, _card(recipe, splits))
        options = Options(beam_size=recipe.beam_size) if isinstance(recipe, Captioning) else Options()
        scores = evaluate_network(
            network, splits.test or splits.validation, options, report, cache=recipe.data.cache
        )
        size = sum(parameter.numel() for parameter in network.parameters())
        return {
            "best_epoch": best,
            "parameters": size,
            "scored_on": "test" if splits.test else "validation",
            **scores.to_dict(),
        }

    return team.lead(conclude)


def _checked(recipe: Tagging | Captioning, run: Run, report: Report) -> Splits:
    splits = prepare(recipe.data, recipe.learns_from, report)
    tell_problems(splits.problems, run.folder / "problems.txt", report)
    report(Note(f"{len(splits.train):,} clips to learn from, and {len(splits.validation):,} to validate on."))
    return splits


def _design(recipe: Tagging | Captioning, splits: Splits) -> Design:
    if isinstance(recipe, Tagging):
        labels = (label for example in (*splits.train, *splits.validation) for label in example.labels)
        return Design(encoder=recipe.encoder, classes=classes_for(labels))
    captions = (
        " ".join(split_words(text)[: MAX_TOKENS - 1]) for example in splits.train for text in example.captions
    )
    words = Vocabulary.from_captions(captions).words
    return Design(encoder=recipe.encoder, classes=tuple(audioset()), decoder=recipe.decoder, words=words)


def _card(recipe: Tagging | Captioning, splits: Splits) -> str:
    names = {"encoder": recipe.encoder.kind.upper(), "data": recipe.data.train.path.name}
    return _CARD.format(task=recipe.kind, clips=len(splits.train), **names)
