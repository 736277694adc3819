"""Give a model rows for new classes and new words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from act_core.model_store.model import Model
from act_core.models.vocabulary import Vocabulary
from act_core.models.writer import NAMES, SUPPORTS, CaptionWriter
from act_core.ontology import ClassId, Ontology, SoundClass, user_class
from act_core.tagging.taught.head import TaughtHead

NEW_ROW_RATE_FACTOR = 64  # how many times faster the new rows learn


def new_classes(ontology: Ontology, names: Iterable[str]) -> list[SoundClass]:
    """A sound that is taught again gets a second class of the same name."""
    taken = set(ontology.ids)
    classes = []
    for name in names:
        class_id = user_class(name).mid
        while class_id in taken:
            class_id += "+"
        taken.add(class_id)
        classes.append(SoundClass(class_id, name))
    return classes


def extend_writer(old: CaptionWriter, words_by_class: Mapping[ClassId, Sequence[str]]) -> CaptionWriter:
    """A copy with these new classes and their words. It writes as `old` does until it is trained."""
    vocabulary = Vocabulary(dict.fromkeys(chain(old.vocabulary.words, *words_by_class.values())))
    new = CaptionWriter(old.config, [*old.class_ids, *words_by_class], vocabulary)
    weights: dict[str, Tensor] = new.state_dict()
    # A new word starts as unlikely as the least likely old one.
    weights["decoder.output.weight"][:] = old.decoder.output.weight.detach().mean(0)
    weights["decoder.output.bias"][:] = old.decoder.output.bias.detach().min()
    if old.config.bridge == "paper":
        weights["bridge.project.weight"].zero_()
    else:
        _fill_new_lexicon_rows(new, old, words_by_class)
    for name, old_weight in old.state_dict().items():
        weights[name][_slices_of(old_weight)] = old_weight
    return new


@torch.no_grad()
def extend_model(old: Model, classes: Sequence[SoundClass], head: TaughtHead, writer: CaptionWriter) -> Model:
    changes = {"decoder": writer.config, "taught": (*old.config.taught, len(classes))}
    model = Model(old.config.model_copy(update=changes), Ontology([*old.ontology, *classes]), writer)
    model.untrained_ids = old.untrained_ids
    model.tagger.load_state_dict(old.tagger.state_dict(), strict=False)
    model.tagger.taught[-1].load_state_dict(head.state_dict())
    return model.eval()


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


class _Scale(nn.Module):
    factors: Tensor

    def __init__(self, factors: Tensor) -> None:
        super().__init__()
        self.register_buffer("factors", factors, persistent=False)

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.factors

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.factors


def _fill_new_lexicon_rows(
    new: CaptionWriter, old: CaptionWriter, words_by_class: Mapping[ClassId, Sequence[str]]
) -> None:
    """A new class allows its own words, and those that all classes allow. No old class allows a new word."""
    new_rows = new.get_buffer("lexicon").zero_()[len(old.class_ids) :]
    new_rows[:, : len(old.vocabulary)] = old.get_buffer("lexicon").amin(0)
    for row, words in zip(new_rows, words_by_class.values(), strict=True):
        columns = new.vocabulary.known(words)
        is_neutral = row[columns] > 0
        row[columns] = torch.where(is_neutral, SUPPORTS, NAMES).to(row)


def _slices_of(old_weight: Tensor) -> tuple[slice, ...]:
    """Where an old weight lies within its enlarged copy."""
    return tuple(slice(size) for size in old_weight.shape)
