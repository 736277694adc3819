"""Teacher forcing, for any decoder."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from act_core.models.decoder import Memory

IGNORED = -100  # the target that PyTorch's losses skip


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=IGNORED).to(device)


def target_count(captions: Iterable[Sequence[int]]) -> int:
    """How many tokens `word_loss` sums over: all but each caption's start token."""
    return sum(len(tokens) - 1 for tokens in captions)


def word_loss(
    decoder: nn.Module, memory: Memory, captions: Sequence[Sequence[int]], *, smoothing: float = 0
) -> tuple[Tensor, Tensor]:
    """The cross-entropy summed over every word and end token, and the decoder's attention."""
    tokens = pad(captions, memory.tokens.device)
    logits, attention = decoder(tokens[:, :-1].clamp(min=0), memory)
    targets = tokens[:, 1:].flatten()
    loss = functional.cross_entropy(logits.flatten(0, 1), targets, reduction="sum", label_smoothing=smoothing)
    return loss, attention
