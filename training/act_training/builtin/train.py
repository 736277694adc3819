"""Train the built-in model's parts, and join them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ
from act_core.errors import cause_of
from act_core.model_store.folder import save_model
from act_core.model_store.model import Model
from act_core.model_store.presets import BUILTIN_DECODER, PRESETS, RESNET_ENCODER, WHISPER_ENCODER
from act_core.models.encoder import ActEncoder
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_core.runtime.executor import Executor
from act_core.runtime.placement import choose_placement
from act_core.tagging.network_tagger import NetworkTagger
from act_core.tagging.taught.background import BACKGROUND, Background
from act_training.builtin.sound.pool import Source, gather
from act_training.builtin.sound.scenes import SceneComposer
from act_training.builtin.tagging_loss import TaggingLoss
from act_training.builtin.text.sampler import StorySource
from act_training.builtin.train_decoder import StoryObjective
from act_training.builtin.train_resnet import SceneObjective
from act_training.builtin.train_whisper import HeardObjective
from act_training.data.corpus import columns_of
from act_training.errors import TrainingError
from act_training.finetune.augmentation import loudest
from act_training.finetune.embeddings import embed
from act_training.progress import Report, counted
from act_training.recipe import RECIPES
from act_training.runs import Run
from act_training.schema import Builtin, Schedule
from act_training.trainer.distributed import Team
from act_training.trainer.loop import Trainer
from act_training.trainer.objective import Objective

BACKGROUND_S = 4
# In logits. Speech and music are plausible beside anything, so the loss lets them be heard too readily.
CAUTION = 0.9


class Builder:
    def __init__(self, recipe: Builtin, run: Run, team: Team, report: Report) -> None:
        self._recipe, self._run, self._team, self._report = recipe, run, team, report
        self._sources = gather(recipe.corpus, recipe.synthesis, report)
        self._composer, self._loss = SceneComposer(self._sources), TaggingLoss(recipe.corpus)
        self._figures: dict[str, Any] = {}

    def build(self) -> dict[str, Any]:
        model = assemble([self._resnet(), self._whisper()], self._decoder())
        self._team.lead(lambda: save_with_background(model, self._sources, self._run.model, self._report))
        return self._figures

    def _resnet(self) -> ActEncoder:
        schedule = self._recipe.resnet
        scenes = SceneObjective(RESNET_ENCODER, self._composer, self._loss, schedule.seed)
        self._start(scenes.start_stem, "resnet", schedule.pretrained_stem)
        self._fit(scenes, schedule, "resnet", "Training the ResNet encoder")
        if schedule.second_round_epochs:
            scenes.freeze_first_stage()
            again = {"epochs": schedule.second_round_epochs, "learning_rate": schedule.second_round_rate}
            second = schedule.model_copy(update={**again, "seed": schedule.seed + 1})
            self._fit(scenes, second, "resnet-2", "Training the ResNet encoder again")
        return scenes.encoder

    def _whisper(self) -> ActEncoder:
        schedule, cache = self._recipe.whisper, self._run.folder / "cache"
        heard = HeardObjective(WHISPER_ENCODER, schedule, self._loss).to(self._team.device)
        self._start(heard.start_stem, "whisper", schedule.pretrained_stem)
        self._team.lead(lambda: heard.hear(self._composer, cache, self._report))
        heard.recall(cache)
        self._fit(heard, schedule, "whisper", "Training the Whisper encoder")
        return heard.encoder

    def _decoder(self) -> CaptionWriter:
        schedule = self._recipe.decoder
        stories = StoryObjective(BUILTIN_DECODER, schedule, StorySource(self._recipe.corpus, schedule))
        self._fit(stories, schedule, "decoder", "Training the decoder")
        return stories.writer

    def _start(self, start_stem: Callable[[str], None], part: str, name: str | None) -> None:
        def start() -> None:
            try:
                if name and not (self._run.folder / part / "last.pt").exists():
                    start_stem(name)
            except Exception as error:  # the hub's errors vary by release
                raise TrainingError(
                    f"{part}.pretrained_stem = {name}: {cause_of(error).splitlines()[0]}"
                ) from error

        self._team.lead(start)

    def _fit(self, objective: Objective, schedule: Schedule, part: str, stage: str) -> None:
        trainer = Trainer(objective, schedule, self._run.folder / part, self._team)
        self._figures[part] = trainer.fit(self._report, stage)


def assemble(encoders: Sequence[ActEncoder], writer: CaptionWriter) -> Model:
    model = Model(PRESETS["builtin"], audioset(), writer.cpu())
    lenient = columns_of(audioset().with_descendants([ids.SPEECH, ids.MUSIC]))
    for index, encoder in enumerate(encoders):
        model.get_submodule(f"tagger.members.{index}.encoder").load_state_dict(encoder.state_dict())
        model.get_parameter(f"tagger.members.{index}.encoder.head.bias").data[lenient] -= CAUTION
    return model


def save_with_background(model: Model, sources: Sequence[Source], folder: Path, report: Report) -> None:
    """With the training clips' embeddings, which fine-tuning sets a user's sounds against."""
    waves = [loudest(source.wave, BACKGROUND_S * RATE_HZ) for source in sources if source.recorded]
    tagger = NetworkTagger(
        model.tagger, model.ontology.ids, Executor(model, choose_placement(precision="float32"))
    )
    rows = embed(tagger, counted(waves, len(waves), "Embedding the clips", report))
    background = Background.of(torch.from_numpy(rows[:, len(model.ontology) :]))
    card = (RECIPES / "builtin.md").read_text(encoding="utf-8")
    save_model(model, folder, card=card, compact=True, extras={BACKGROUND: background.serialise()})
