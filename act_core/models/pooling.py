"""Each channel's mean and deviation over time.

A network's inner layers keep what tells new sounds apart, which its last has learnt to discard.
"""

import torch
from torch import Tensor
from torch.nn import functional


def statistics(series: Tensor, frames_per_step: int) -> Tensor:
    """From [batch, channels, frames] to [batch, 1 + steps, 2 * channels]: the clip's, then each step's."""
    return around_each_step(step_moments(series, frames_per_step))


def step_moments(series: Tensor, frames_per_step: int) -> Tensor:
    """The means, and then the mean squares: [batch, 2 * channels, steps]."""
    series = series.float()
    if series.shape[2] % frames_per_step == 0:  # many times faster than the general way below
        steps = series.mT.unflatten(1, (-1, frames_per_step))  # stems keep their channels last
        return torch.cat([steps.mean(2), steps.square().mean(2)], dim=2).mT
    return functional.avg_pool1d(torch.cat([series, series**2], dim=1), frames_per_step, ceil_mode=True)


def around_each_step(moments: Tensor) -> Tensor:
    """From `step_moments` to `statistics`. A step's are those of it and its two neighbours."""
    steps = torch.arange(moments.shape[2], device=moments.device)
    near = (steps - steps[:, None]).abs() <= 1
    counted = functional.pad(near.to(moments), (0, 0, 1, 0), value=1)  # the clip's row has every step
    with torch.autocast(moments.device.type, enabled=False):
        means = (counted / counted.sum(1, keepdim=True)) @ moments.mT  # far faster than pooling
    mean, square = means.chunk(2, dim=-1)
    return torch.cat([mean, (square - mean**2).clamp(min=1e-8).sqrt()], dim=-1)
