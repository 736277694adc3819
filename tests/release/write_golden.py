"""Record what the shipped model computes for the samples, in float32.

Run this only when the shipped weights are meant to change: python tests/release/write_golden.py
"""

import json
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch

from act_core import Captioner
from act_core.model_store.folder import load_model
from act_resources import BUILTIN_MODEL, sample_sounds

NUMERICS = Path(__file__).with_name("golden.npz")
TIMELINES = Path(__file__).with_name("golden.json")
RATE_HZ = 16_000
LENGTH = 40_960  # eight steps of the tag track
FRAME_STRIDE = 8


@torch.no_grad()
def numerics(network, sample):
    """Each encoder's log-mel features, the logits and the embedding, for the start of a sample."""
    wave, rate_hz = soundfile.read(sample, dtype="float32", always_2d=True)
    batch = torch.from_numpy(soxr.resample(wave.mean(1), rate_hz, RATE_HZ)[None, :LENGTH])
    resnet, whisper = network.members
    logits, embedding, _ = network(network.front_end(batch))
    return {
        "resnet_features": resnet.front_end(batch)[0, :, ::FRAME_STRIDE].numpy(),
        "whisper_features": whisper.front_end(batch)[0, :, ::FRAME_STRIDE].numpy(),
        "logits": logits[0].numpy(),
        "embedding": embedding[0, 0].numpy(),
    }


def timeline(captioner, sample):
    result = captioner.caption(sample).to_dict()
    del result["path"]
    result["label"] = captioner.caption(sample, style="label").caption
    return result


def builtin_network():
    return load_model(BUILTIN_MODEL).tagger


if __name__ == "__main__":
    network = builtin_network()
    arrays = {
        f"{sample.stem}.{name}": array
        for sample in sample_sounds()
        for name, array in numerics(network, sample).items()
    }
    np.savez_compressed(NUMERICS, **arrays)
    captioner = Captioner("builtin", device="cpu", precision="float32")
    timelines = {sample.stem: timeline(captioner, sample) for sample in sample_sounds()}
    TIMELINES.write_text(json.dumps(timelines, indent=1) + "\n")
