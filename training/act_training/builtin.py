"""Train the built-in model: python -m act_training.builtin CORPUS RUN. Run it again to resume."""

import argparse
import logging
import tomllib
from pathlib import Path

import torch

from act_core.classes import audioset_classes
from act_core.devices import choose_placement
from act_core.models.config import BUILTIN_DECODER, BUILTIN_TAGGER, PRESETS, Frozen
from act_core.models.model import Model
from act_core.store.folder import save_model
from act_training.train_decoder import DecoderRecipe, train_decoder
from act_training.train_tagger import TaggerRecipe, train_tagger

RECIPE = Path(__file__).parent / "recipes" / "builtin.toml"


class Recipe(Frozen):
    tagger: TaggerRecipe
    decoder: DecoderRecipe


def train_builtin(recipe: Recipe, corpus: Path, run: Path, *, only: str | None = None) -> Model | None:
    """The halves learn apart, so `only` can give each to a process of its own. A model needs both."""
    device = torch.device(choose_placement().device)
    run.mkdir(parents=True, exist_ok=True)
    encoder = writer = None
    if only != "decoder":
        encoder = train_tagger(BUILTIN_TAGGER, recipe.tagger, corpus, run / "tagger.pt", device)
    if only != "tagger":
        writer = train_decoder(BUILTIN_DECODER, recipe.decoder, corpus, run / "decoder.pt", device)
    if encoder is None or writer is None:
        return None
    model = Model(PRESETS["builtin"], audioset_classes(), writer)
    model.get_submodule("tagger.encoder").load_state_dict(encoder.state_dict())
    return model.cpu().eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path, help="the folder for checkpoints, and at the end for model/")
    parser.add_argument("--recipe", type=Path, default=RECIPE)
    parser.add_argument("--only", choices=["tagger", "decoder"])
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M")
    logging.getLogger("act_training").setLevel(logging.INFO)

    recipe = Recipe.model_validate(tomllib.loads(arguments.recipe.read_text(encoding="utf-8")))
    if model := train_builtin(recipe, arguments.corpus, arguments.run, only=arguments.only):
        card = RECIPE.with_suffix(".md").read_text(encoding="utf-8")
        save_model(model, arguments.run / "model", card=card, half=True)


if __name__ == "__main__":
    main()
