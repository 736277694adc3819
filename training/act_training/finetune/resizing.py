"""Give a model new classes."""

from collections.abc import Iterable, Sequence

import torch

from act_core.model_store.model import Model
from act_core.models.writer import CaptionWriter
from act_core.ontology import Ontology, SoundClass, user_class
from act_core.tagging.taught.head import TaughtHead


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


@torch.no_grad()
def extend_model(old: Model, classes: Sequence[SoundClass], head: TaughtHead, writer: CaptionWriter) -> Model:
    changes = {"decoder": writer.config, "taught": (*old.config.taught, len(classes))}
    model = Model(old.config.model_copy(update=changes), Ontology([*old.ontology, *classes]), writer)
    model.untrained_ids = old.untrained_ids
    model.tagger.load_state_dict(old.tagger.state_dict(), strict=False)
    model.tagger.taught[-1].load_state_dict(head.state_dict())
    return model.eval()
