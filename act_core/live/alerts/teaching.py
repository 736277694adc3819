"""A head row for a taught sound, set from glances at its takes in imagined rooms."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.live.alerts.scorer import WINDOW_S, LENIENCE, AlertScorer
from act_core.live.alerts.taught import LEAD_S, RATE_HZ
from act_core.tagging.taught.background import Background
from act_core.tagging.taught.fitting import fit_head
from act_core.tagging.taught.head import TaughtHead
from act_resources import BUILTIN_MODEL

GLANCES = 48
MARGIN = 1.5  # chosen on sounds of the train split
ROOMS, ROOM_WEIGHT = 24, 10


def learn(takes: Sequence[Samples], sentry: AlertScorer) -> TaughtHead:
    axes = Background.load(BUILTIN_MODEL)
    assert axes is not None
    own, rooms = _embed(_glances(takes), sentry), _embed(_empty_rooms(), sentry)
    # Half are kept out of the fit, to be a fair test of it below.
    hums = functional.linear(rooms[::2], axes.weight, axes.bias).repeat(ROOM_WEIGHT, 1)
    background = axes._replace(points=torch.cat([sentry.head.background, hums]))
    head = fit_head(own, torch.zeros(len(own), dtype=torch.long), background, margin=MARGIN)
    # However like a hum the sound is, an empty room must not alert all day at any sensitivity.
    head.rows.bias.sub_((head(rooms).max() + max(LENIENCE.values())).clamp(min=0))
    return head


def _embed(waves: Iterable[Samples], sentry: AlertScorer) -> Tensor:
    hearings = (
        sentry.pipeline.tagger.tag([wave])[0] for wave in waves
    )  # singly, so that no alert waits long
    return torch.from_numpy(np.stack([one.embedding for one in hearings if one.embedding is not None]))


def _empty_rooms() -> Iterator[Samples]:
    from act_core.audio.acoustics import noise

    random = np.random.default_rng(0)
    return (noise(round(WINDOW_S * RATE_HZ), slope, random) for slope in np.linspace(0, 2, ROOMS))


def _glances(takes: Sequence[Samples]) -> Iterator[Samples]:
    from act_core.audio.acoustics import echo, noise  # SciPy takes a second to load

    random, length, hop = np.random.default_rng(0), round(WINDOW_S * RATE_HZ), RATE_HZ // 10
    for number in range(GLANCES):
        take = np.pad(takes[number % len(takes)], (length, length))
        if number % 2:
            take = echo(take, random.uniform(0.2, 0.8), random.uniform(0.3, 1.5), random)
        # Each ends after a part of the sound, and holds some of its louder moments.
        ends = np.arange(length + round((LEAD_S + 0.35) * RATE_HZ), len(take) - length + 1 + 4 * hop, hop)
        levels = np.array([take[end - length : end].std() for end in ends])
        end = random.choice(ends[levels >= 0.4 * levels.max()])
        room = (
            noise(length, random.uniform(0.5, 2), random)
            * levels.max()
            * 10 ** (random.uniform(-45, -10) / 20)
        )
        yield take[end - length : end] + room.astype(np.float32)
