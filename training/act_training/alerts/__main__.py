"""Train the alert head: python -m act_training.alerts CORPUS RUN. It writes RUN/alerts.safetensors."""

import argparse
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from act_core.live.alerts.head import BACKGROUND_WINDOWS, AlertHead
from act_core.live.alerts.kinds import KINDS
from act_core.models.weights import serialise
from act_core.tagging.taught.background import Background
from act_resources import ALERT_HEAD, BUILTIN_MODEL
from act_training.alerts.embeddings import hear_glances

EPOCHS, BATCH, RATE, DECAY, DROPOUT = 10, 256, 1e-3, 0.1, 0.4
FALSE_SHARE = 2e-3  # of other sounds' glances pass a kind's threshold


def fit(embeddings: Tensor, targets: Tensor) -> AlertHead:
    torch.manual_seed(0)
    head = AlertHead(embeddings.shape[1], dropout=DROPOUT)
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.randperm(len(targets)).split(BATCH) if len(rows) > 1
    ]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=len(batches))
    for rows in batches:
        wanted = targets[rows]
        loss = functional.binary_cross_entropy_with_logits(
            head(embeddings[rows].float()), wanted.nan_to_num(), wanted.isfinite().float()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return head.eval().requires_grad_(False)


def thresholds(logits: Tensor, targets: Tensor) -> Tensor:
    return logits.where(targets == 0, torch.nan).nanquantile(1 - FALSE_SHARE, dim=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--shards", type=int, default=50, help="of 2,000 glances each")
    arguments = parser.parse_args()
    arguments.run.mkdir(parents=True, exist_ok=True)
    glances = hear_glances(arguments.corpus, arguments.run, arguments.shards)
    embeddings, targets, held_out = (glances[key] for key in ("embeddings", "targets", "held_out"))

    # The thresholds come from recordings that a first head has not heard. The second learns from all.
    logits = fit(embeddings[~held_out], targets[~held_out])(embeddings[held_out].float())
    limits = thresholds(logits, targets[held_out])
    for key, limit, own, wanted in zip(KINDS, limits, logits.T, targets[held_out].T, strict=True):
        print(f"{key}: threshold {limit:.1f}, passed by {(own[wanted == 1] > limit).float().mean():.0%}")
    head = fit(embeddings, targets)
    head.output.bias.sub_(limits)

    axes = Background.load(BUILTIN_MODEL)
    assert axes is not None
    others = embeddings[glances["recorded"] & (targets == 0).all(1)][: 3 * BACKGROUND_WINDOWS // 4]
    points = torch.cat([others, embeddings[(targets == 1).any(1)]])[:BACKGROUND_WINDOWS]
    head.background[: len(points)] = functional.linear(points.float(), axes.weight, axes.bias)
    (arguments.run / ALERT_HEAD.name).write_bytes(serialise(head.state_dict(), compact=True))


if __name__ == "__main__":
    main()
