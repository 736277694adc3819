"""Give a caption writer rows for new classes and new words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from act_core.models.vocabulary import Vocabulary
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId

NEW_ROW_RATE_FACTOR = 64  # how many times faster the new rows learn


def extend_writer(
    old: CaptionWriter, words_by_class: Mapping[ClassId, Sequence[str]], other_words: Iterable[str] = ()
) -> CaptionWriter:
    """A copy with these new classes and their words. It writes as `old` does until it is trained."""
    vocabulary = Vocabulary(dict.fromkeys(chain(old.vocabulary.words, *words_by_class.values(), other_words)))
    new = CaptionWriter(old.config, [*old.class_ids, *words_by_class], vocabulary)
    weights: dict[str, Tensor] = new.state_dict()
    # A new word starts as unlikely as the least likely old one.
    weights["decoder.output.weight"][:] = old.decoder.output.weight.detach().mean(0)
    weights["decoder.output.bias"][:] = old.decoder.output.bias.detach().min()
    if old.config.bridge == "paper":
        weights["bridge.project.weight"].zero_()
    for name, old_weight in old.state_dict().items():
        weights[name][_slices_of(old_weight)] = old_weight
    return new


@contextmanager
def faster_new_rows(new: CaptionWriter, old: CaptionWriter) -> Iterator[None]:
    """Within this, the rows that `new` added to `old` have a higher learning rate than the rest.

    An optimiser has one rate for a whole tensor, so each weight is reparametrised as a multiple of itself.
    """
    parametrised = []
    for full_name, old_weight in old.named_parameters():
        new_weight = new.get_parameter(full_name)
        if new_weight.shape == old_weight.shape:
            continue
        factors = torch.full_like(new_weight, NEW_ROW_RATE_FACTOR)
        factors[_slices_of(old_weight)] = 1
        module_name, _, name = full_name.rpartition(".")
        module = new.get_submodule(module_name)
        parametrize.register_parametrization(module, name, _Scale(factors))
        parametrised.append((module, name))
    yield
    for module, name in parametrised:
        parametrize.remove_parametrizations(module, name)


def plain_copy(writer: CaptionWriter) -> CaptionWriter:
    """On the CPU and with ordinary weights, even within `faster_new_rows`."""
    with torch.random.fork_rng(devices=[]):
        copy = CaptionWriter(writer.config, writer.class_ids, writer.vocabulary)
    copy.load_state_dict({name: attrgetter(name)(writer) for name in copy.state_dict()})
    return copy


class _Scale(nn.Module):
    factors: Tensor

    def __init__(self, factors: Tensor) -> None:
        super().__init__()
        self.register_buffer("factors", factors, persistent=False)

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.factors

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.factors


def _slices_of(old_weight: Tensor) -> tuple[slice, ...]:
    """Where an old weight lies within its enlarged copy."""
    return tuple(slice(size) for size in old_weight.shape)
