"""Fit the alert head. `benchmarks.live --only thresholds` then chooses each kind's bias."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.models.weights import deserialise, serialise
from act_core.ontology import audioset
from act_core.tagging.alert_head import BACKGROUND_WINDOWS, HIDDEN_WIDTH, AlertHead
from act_core.tagging.alert_kinds import LEARNED_KINDS
from act_core.tagging.taught.background import Background
from act_resources import ALERT_HEAD, BUILTIN_MODEL
from act_training.alerts.clips import targets_of
from act_training.alerts.embeddings import EmbeddedWindows, embed_windows
from act_training.alerts.home import BACKDROPS

EPOCHS = 6
BATCH_SIZE = 256
LEARNING_RATE = 5e-4
WEIGHT_DECAY = 0.1
DROPOUT = 0.4
CLASS_LOSS_WEIGHT = 0.3  # naming every sound teaches the hidden layer more than thirteen alerts do


def train_alert_head(corpus: Path, folder: Path, shard_count: int, start_from: Path | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    windows = embed_windows(corpus, folder, shard_count)
    targets = _targets(windows)
    head = _fit(windows, targets, start_from)
    background = _background(windows, targets)
    head.background[: len(background)] = background
    (folder / ALERT_HEAD.name).write_bytes(serialise(head.state_dict(), compact=True))


def _targets(windows: EmbeddedWindows) -> Tensor:
    """[windows, kinds]: 1, 0, or NaN for no example either way."""
    class_ids = np.array(audioset().ids)
    labels = (tuple(class_ids[row].tolist()) for row in windows.labels.numpy())
    targets = torch.from_numpy(np.stack([targets_of(each) for each in labels]))
    targets[windows.backdrops[:, BACKDROPS.index("water")], list(LEARNED_KINDS).index("water")] = 1
    return targets


def _fit(windows: EmbeddedWindows, targets: Tensor, start_from: Path | None) -> AlertHead:
    torch.manual_seed(0)
    head = AlertHead(windows.embeddings.shape[1], dropout=DROPOUT)
    if start_from:
        _copy_weights(start_from, head)
    classifier = nn.Linear(HIDDEN_WIDTH, windows.labels.shape[1])
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(targets)).split(BATCH_SIZE)]
    batches = [rows for rows in batches if len(rows) > 1]  # batch norm needs two
    optimiser = torch.optim.AdamW(
        [*head.parameters(), *classifier.parameters()], weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=len(batches))
    for rows in batches:
        features = head.features(windows.embeddings[rows].float())
        alert_loss = functional.binary_cross_entropy_with_logits(
            head.output(features),
            targets[rows].nan_to_num(),
            targets[rows].isfinite().float(),
            reduction="sum",
        )
        classes = functional.normalize(windows.labels[rows].float(), p=1)
        class_loss = functional.cross_entropy(classifier(features), classes, reduction="sum")
        optimiser.zero_grad()
        ((alert_loss + CLASS_LOSS_WEIGHT * class_loss) / len(rows)).backward()
        optimiser.step()
        schedule.step()
    return head.eval().requires_grad_(False)


def _copy_weights(earlier_head: Path, head: AlertHead) -> None:
    """The earlier head may lack the last kinds, whose rows then stay as they are."""
    weights = head.state_dict()
    for name, value in deserialise(earlier_head.read_bytes()).items():
        (weights[name][: len(value)] if name.startswith("output.") else weights[name]).copy_(value)


def _background(windows: EmbeddedWindows, targets: Tensor) -> Tensor:
    """Negative examples for the sounds that users teach: three quarters other sounds, and then alerts."""
    is_other = windows.is_recorded & (targets == 0).all(1)
    is_alert = (targets == 1).any(1)
    others = windows.embeddings[is_other][: 3 * BACKGROUND_WINDOWS // 4]
    embeddings = torch.cat([others, windows.embeddings[is_alert]])[:BACKGROUND_WINDOWS]
    axes = Background.load(BUILTIN_MODEL)
    assert axes is not None
    return functional.linear(embeddings.float(), axes.weight, axes.bias)
