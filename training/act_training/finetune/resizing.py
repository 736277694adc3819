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

NEW_ROW_SPEED = 64


def grow_writer(old: CaptionWriter, words: Mapping[ClassId, Sequence[str]]) -> CaptionWriter:
    """A copy with a new class for each list of `words`. It writes as `old` does until it is trained."""
    vocabulary = Vocabulary(dict.fromkeys(chain(old.vocabulary.words, *words.values())))
    classes = len(old.class_ids)
    new = CaptionWriter(old.config, [*old.class_ids, *words], vocabulary)
    weights: dict[str, Tensor] = new.state_dict()
    weights["decoder.output.weight"][:] = old.decoder.output.weight.detach().mean(0)
    weights["decoder.output.bias"][:] = old.decoder.output.bias.detach().min()
    if old.config.bridge == "paper":
        weights["bridge.project.weight"].zero_()
    else:  # a new class supports its own words and those that claim nothing, and no old class a new word
        weights["lexicon"].zero_()[classes:, : len(old.vocabulary)] = old.get_buffer("lexicon").amin(0)
        for row, own in zip(weights["lexicon"][classes:], words.values(), strict=True):
            known = vocabulary.known(own)
            row[known] = torch.where(row[known] > 0, SUPPORTS, NAMES).to(row)
    for key, value in old.state_dict().items():
        weights[key][tuple(map(slice, value.shape))] = value
    return new


@contextmanager
def hastened(new: CaptionWriter, old: CaptionWriter) -> Iterator[None]:
    """Meanwhile the rows that `new` has gained learn faster than the rest, which should hardly move."""
    grown = []
    for key, was in old.named_parameters():
        if (speeds := torch.full_like(new.get_parameter(key), NEW_ROW_SPEED)).shape != was.shape:
            speeds[tuple(map(slice, was.shape))] = 1
            owner, _, name = key.rpartition(".")
            grown.append(
                (parametrize.register_parametrization(new.get_submodule(owner), name, _Scaled(speeds)), name)
            )
    yield
    for module, name in grown:
        parametrize.remove_parametrizations(module, name)


class _Scaled(nn.Module):
    speeds: Tensor

    def __init__(self, speeds: Tensor) -> None:
        super().__init__()
        self.register_buffer("speeds", speeds, persistent=False)

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.speeds

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.speeds


def new_classes(old: Ontology, names: Iterable[str]) -> list[SoundClass]:
    """A sound that is taught again gets a second class of the same name."""
    taken, classes = {sound.mid for sound in old}, []
    for name in names:
        mid = user_class(name).mid
        while mid in taken:
            mid += "+"
        taken.add(mid)
        classes.append(SoundClass(mid, name))
    return classes


@torch.no_grad()
def grow_model(old: Model, classes: Sequence[SoundClass], head: TaughtHead, writer: CaptionWriter) -> Model:
    config = old.config.model_copy(
        update={"decoder": writer.config, "taught": (*old.config.taught, len(classes))}
    )
    model = Model(config, Ontology([*old.ontology, *classes]), writer)
    model.tagger.load_state_dict(old.tagger.state_dict(), strict=False)
    model.tagger.taught[-1].load_state_dict(head.state_dict())
    return model.eval()
