"""Install and train models with the first release's code. They are too large to keep in git.

`test_stored_models.py` runs this with a folder that holds `examples/`, and gets in it:

    home/models/            efficientat, the fine-tuned Kitchen, and Paper from the `act_s` run
    Kitchen.actmodel        Kitchen, exported
    finished/RECIPE/        a run of `finetune`, and one of `act_s`
    interrupted/RECIPE/     each as it was after its first epoch
    expected.json           the release's timelines by model and sound, and its result for each run
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import torch
from act_core.models.efficientat import MobileNet
from act_core.store.archive import export_model, import_model
from act_core.store.import_efficientat import install_efficientat
from act_training.trainer.team import assemble

from act_core import Captioner
from act_resources import SAMPLES
from act_training.recipe import load_recipe
from act_training.runs import Run
from act_training.train import train

FINE_TUNING = [
    "model=builtin",
    "variations=1",
    "replays=24",
    "schedule.epochs=2",
    "schedule.steps_per_epoch=8",
    "schedule.batch_size=8",
    "schedule.learning_rate=0.003",
]
TINY_ACT = [
    "data.held_out=0.34",
    "encoder.start=scratch",
    "encoder.width=16",
    "encoder.depth=1",
    "encoder.heads=2",
    "decoder.width=16",
    "decoder.depth=1",
    "decoder.heads=2",
    "decoder.feed_forward=32",
    "decoder.word2vec=false",
    "schedule.epochs=2",
    "schedule.batch_size=2",
    "schedule.learning_rate=0.01",
    "schedule.warm_up_epochs=0",
]


@torch.no_grad()
def write_efficientat(path):
    """An untrained one in its makers' layout, scaled so that its scores depend on the sound."""
    torch.manual_seed(0)
    network = MobileNet(0.4, 527)
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1  # one batch sets its statistics
    network.train().features(torch.randn(8, 1, 128, 100) * torch.rand(8, 1, 128, 1) + torch.randn(8, 1, 1, 1))
    torch.nn.init.normal_(network.classifier[2].weight, std=0.3)
    torch.nn.init.constant_(network.classifier[2].bias, -4)
    weights = {}
    for key, value in network.state_dict().items():
        key = key.replace("classifier.2", "classifier.5").replace("classifier.0", "classifier.2")
        key, is_excitation = re.subn(r"\.(fc\d)", r".conc_se_layers.0.\1", key)
        weights[key] = value.squeeze() if is_excitation else value
    torch.save(weights, path)
    return path


def write_runs(folder, recipe, overrides):
    finished = folder / "finished" / recipe
    interrupted = folder / "interrupted" / recipe

    def copy_at_first_checkpoint(_progress):
        if (finished / "last.pt").exists() and not interrupted.exists():
            shutil.copytree(finished, interrupted, ignore=shutil.ignore_patterns(".lock"))

    # METEOR takes many seconds to start Java.
    with assemble("cpu") as team, patch("shutil.which", return_value=None):
        return train(load_recipe(recipe, overrides), Run(finished), team, copy_at_first_checkpoint)


def timelines(model, sounds):
    captioner = Captioner(model, device="cpu", precision="float32")
    return {str(sound): captioner.caption(sound, end_s=5).to_dict() for sound in sounds}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    examples = folder / "examples"
    os.environ["ACT_CAPTIONER_HOME"] = str(folder / "home")
    results = {
        "finetune": write_runs(folder, "finetune", [f"examples={examples}", *FINE_TUNING]),
        "act_s": write_runs(folder, "act_s", [f"data.train={examples}", *TINY_ACT]),
    }
    import_model(folder / "finished" / "finetune", "Kitchen")
    import_model(folder / "finished" / "act_s", "Paper")
    export_model("Kitchen", folder / "Kitchen.actmodel")
    install_efficientat(write_efficientat(folder / "mn04.pt"))
    sounds = [examples / "zorb" / "zorb0.wav", SAMPLES / "siren.ogg", SAMPLES / "birds.ogg"]
    by_model = {model: timelines(model, sounds) for model in ("efficientat", "Kitchen", "Paper")}
    (folder / "expected.json").write_text(json.dumps({"timelines": by_model, "results": results}))
