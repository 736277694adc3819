"""The training loop. A batch depends only on the seed and the step, so a stopped run resumes exactly."""

import logging
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from act_core.models.config import Frozen

RUN_FORMAT_VERSION = 1
log = logging.getLogger(__name__)


class Schedule(Frozen):
    steps: int
    batch_size: int
    learning_rate: float
    warm_up_steps: int
    weight_decay: float
    seed: int = 0
    save_every: int = 100

    def rate_at(self, step: int) -> float:
        warm_up = min(1, (step + 1) / self.warm_up_steps)
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def fit(
    model: nn.Module,
    batch_loss: Callable[[np.random.Generator], Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train `model` to the end of the schedule, from `checkpoint` if there is one."""
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    first = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]

    model.train()
    started, losses = time.monotonic(), []
    for step in range(first, schedule.steps):
        random = np.random.default_rng([schedule.seed, step])
        torch.manual_seed(int(random.integers(2**31)))
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(step)
        loss = batch_loss(random)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        losses.append(loss.item())

        done = step + 1
        if done % schedule.save_every == 0 or done == schedule.steps:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": done}
            partial = checkpoint.with_suffix(".partial")
            torch.save({"format_version": RUN_FORMAT_VERSION, **state}, partial)
            partial.replace(checkpoint)
            minutes = (time.monotonic() - started) / (done - first) * (schedule.steps - done) / 60
            log.info(
                "step %d of %d, loss %.3f, %.0f min left", done, schedule.steps, np.mean(losses), minutes
            )
            losses.clear()
    model.eval()
