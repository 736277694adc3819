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
    steps = torch.arange(moments.shape[2], device=moments.device)
    near = ((steps - steps[:, None]).abs() <= 1).to(moments)
    with torch.autocast(moments.device.type, enabled=False):
        nearby = moments @ (near / near.sum(0))  # the mean of three steps, and far faster than pooling
    mean, square = torch.cat([moments.mean(2, keepdim=True), nearby], dim=2).mT.chunk(2, dim=-1)
    return torch.cat([mean, (square - mean**2).clamp(min=1e-8).sqrt()], dim=-1)
