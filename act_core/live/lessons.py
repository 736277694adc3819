"""A head row for a taught sound, set from glances at its takes in imagined rooms."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from act_core.audio.stream import Samples
from act_core.live.sentry import GLANCE_S, Sentry
from act_core.live.taught import LEAD_S, RATE_HZ
from act_core.models.taught import TaughtHead
from act_core.teaching.background import Background
from act_core.teaching.head import fit_head
from act_resources import BUILTIN_MODEL

GLANCES = 48
MARGIN = 0.5


def learn(takes: Sequence[Samples], sentry: Sentry) -> TaughtHead:
    hearings = (
        sentry.engine.hear([wave])[0] for wave in _glances(takes)
    )  # singly, so that no alert waits long
    embeddings = torch.from_numpy(np.stack([one.embedding for one in hearings if one.embedding is not None]))
    axes = Background.load(BUILTIN_MODEL)
    assert axes is not None
    background = axes._replace(points=sentry.head.background)
    return fit_head(embeddings, torch.zeros(len(embeddings), dtype=torch.long), background, margin=MARGIN)


def _glances(takes: Sequence[Samples]) -> Iterator[Samples]:
    from act_core.audio.acoustics import echo, noise  # SciPy takes a second to load

    random, length, hop = np.random.default_rng(0), round(GLANCE_S * RATE_HZ), RATE_HZ // 10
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
