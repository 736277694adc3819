"""Fit the alert head, and set each kind's threshold on held-out recordings."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from act_core.live.alerts.head import BACKGROUND_WINDOWS, AlertHead
from act_core.live.alerts.kinds import KINDS
from act_core.models.weights import serialise
from act_core.tagging.taught.background import Background
from act_resources import ALERT_HEAD, BUILTIN_MODEL
from act_training.alerts.embeddings import EmbeddedWindows, embed_windows

EPOCHS = 10
BATCH_SIZE = 256
LEARNING_RATE = 1e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.4
FALSE_POSITIVE_RATE = 2e-3  # for each window and kind


def train_alert_head(corpus: Path, folder: Path, shard_count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    windows = embed_windows(corpus, folder, shard_count)
    thresholds = _find_thresholds(windows)
    head = _fit(windows.embeddings, windows.targets)
    head.output.bias.sub_(thresholds)
    background = _background(windows)
    head.background[: len(background)] = background
    (folder / ALERT_HEAD.name).write_bytes(serialise(head.state_dict(), compact=True))


def _fit(embeddings: Tensor, targets: Tensor) -> AlertHead:
    torch.manual_seed(0)
    head = AlertHead(embeddings.shape[1], dropout=DROPOUT)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(targets)).split(BATCH_SIZE)]
    batches = [rows for rows in batches if len(rows) > 1]  # batch norm needs two
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(batches))
    for rows in batches:
        logits = head(embeddings[rows].float())
        is_known = targets[rows].isfinite()
        loss = functional.binary_cross_entropy_with_logits(
            logits, targets[rows].nan_to_num(), is_known.float()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return head.eval().requires_grad_(False)


def _find_thresholds(windows: EmbeddedWindows) -> Tensor:
    """Each kind's logit at the false positive rate, from a head that was fitted without those recordings."""
    held_out = windows.is_held_out
    head = _fit(windows.embeddings[~held_out], windows.targets[~held_out])
    logits = head.forward(windows.embeddings[held_out].float())
    targets = windows.targets[held_out]
    negative_logits = logits.where(targets == 0, torch.nan)
    thresholds = negative_logits.nanquantile(1 - FALSE_POSITIVE_RATE, dim=0)
    for column, key in enumerate(KINDS):
        positive_logits = logits[targets[:, column] == 1, column]
        detected = int((positive_logits > thresholds[column]).sum())
        print(f"{key}: threshold {thresholds[column]:.1f}, detects {detected} of {len(positive_logits)}")
    return thresholds


def _background(windows: EmbeddedWindows) -> Tensor:
    """Negative examples for the sounds that users teach: three quarters other sounds, and then alerts."""
    is_other = windows.is_recorded & (windows.targets == 0).all(1)
    is_alert = (windows.targets == 1).any(1)
    others = windows.embeddings[is_other][: 3 * BACKGROUND_WINDOWS // 4]
    embeddings = torch.cat([others, windows.embeddings[is_alert]])[:BACKGROUND_WINDOWS]
    axes = Background.load(BUILTIN_MODEL)
    assert axes is not None
    return functional.linear(embeddings.float(), axes.weight, axes.bias)
