"""Train the built-in model's two halves, and join them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from act_core.audio.stream import Samples
from act_core.classes import audioset_classes
from act_core.devices import choose_placement
from act_core.engine import Engine
from act_core.models.config import BUILTIN_DECODER, BUILTIN_TAGGER, PRESETS
from act_core.models.model import Model
from act_core.store.folder import BACKGROUND, save_model
from act_training.builtin.train_decoder import StoryObjective
from act_training.builtin.train_tagger import SceneObjective
from act_training.finetune.background import Background
from act_training.finetune.hearing import embed
from act_training.finetune.variations import loudest
from act_training.progress import Report, counted
from act_training.recipe import RECIPES
from act_training.runs import Run
from act_training.schema import Builtin
from act_training.trainer.loop import Trainer
from act_training.trainer.team import Team

BACKGROUND_S = 5


def train_builtin(recipe: Builtin, run: Run, team: Team, report: Report) -> dict[str, Any]:
    scenes = SceneObjective(BUILTIN_TAGGER, recipe.tagger, recipe.corpus, report)
    if not (run.folder / "tagger" / "last.pt").exists():
        team.lead(scenes.start_stem)
    tagger = Trainer(scenes, recipe.tagger, run.folder / "tagger", team).fit(report, "Training the tagger")
    stories = StoryObjective(BUILTIN_DECODER, recipe.decoder, recipe.corpus)
    decoder = Trainer(stories, recipe.decoder, run.folder / "decoder", team).fit(
        report, "Training the decoder"
    )

    model = Model(PRESETS["builtin"], audioset_classes(), stories.writer.cpu())
    model.get_submodule("tagger.encoder").load_state_dict(scenes.encoder.state_dict())
    team.lead(lambda: save_with_background(model, scenes.waves, run.model, report))
    return {"tagger": tagger, "decoder": decoder}


def save_with_background(model: Model, waves: Sequence[Samples], folder: Path, report: Report) -> None:
    """With the training clips' embeddings, which fine-tuning sets a user's sounds against."""
    length = BACKGROUND_S * model.tagger.rate_hz
    clips = (loudest(wave, length) for wave in counted(waves, len(waves), "Embedding the clips", report))
    rows = embed(Engine(model, choose_placement(precision="float32")), clips)
    background = Background.of(torch.from_numpy(rows[:, len(model.classes) :]))
    card = (RECIPES / "builtin.md").read_text(encoding="utf-8")
    save_model(model, folder, card=card, half=True, extras={BACKGROUND: background.serialise()})
