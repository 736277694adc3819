"""Small data sets of synthetic sounds, and recipes small enough to train on them in seconds."""

import numpy as np
import soundfile

RATE_HZ = 16_000
CAPTIONS = {"zorb": "a zorb warbles", "fizzle": "a fizzlewick hisses softly"}
TINY_ENCODER = ["encoder.start=scratch", "encoder.width=16", "encoder.depth=1", "encoder.heads=2"]
TINY_DECODER = ["decoder.width=16", "decoder.depth=1", "decoder.heads=2", "decoder.feed_forward=32"]
QUICK = [
    "schedule.epochs=2",
    "schedule.batch_size=4",
    "schedule.learning_rate=0.01",
    "schedule.warm_up_epochs=0",
]


def synthesise(kind, seed):
    random = np.random.default_rng(seed)
    times = np.arange(2 * RATE_HZ) / RATE_HZ
    if kind == "zorb":
        wave = np.sin(
            2 * np.pi * random.uniform(600, 700) * times
            + 40 * np.sin(2 * np.pi * random.uniform(6, 7) * times)
        )
    else:
        wave = np.diff(random.normal(0, 0.3, len(times) + 2), 2) * (
            np.sin(2 * np.pi * random.uniform(4, 5) * times) > 0
        )
    return (0.2 * wave).astype(np.float32)


def write_examples(folder, count=6):
    """A folder for each sound, and a caption beside each file."""
    for kind, caption in CAPTIONS.items():
        (folder / kind).mkdir(parents=True)
        for seed in range(count):
            soundfile.write(folder / kind / f"{kind}{seed}.wav", synthesise(kind, seed), RATE_HZ)
            (folder / kind / f"{kind}{seed}.txt").write_text(caption)
    return folder


def tiny(examples, *more, decoder=True):
    """The arguments of `train` for a tiny model and a short schedule, with `more` settings."""
    settings = [f"data.train={examples}", "data.held_out=0.34", *TINY_ENCODER]
    if decoder:
        settings += TINY_DECODER
    return ["--device", "cpu", "--set", *settings, *QUICK, *more]
