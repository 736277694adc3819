"""Give a model new classes."""

from collections.abc import Iterable, Sequence

import torch

from act_core.model_store.model import Model
from act_core.models.writer import CaptionWriter
from act_core.ontology import Ontology, SoundClass, user_class
from act_core.tagging.taught.head import TaughtHead
from act_training.finetune.lesson import NewSound


def new_classes(ontology: Ontology, sounds: Iterable[NewSound]) -> list[SoundClass]:
    """A sound that is taught again gets a second class of the same name."""
    taken = set(ontology.ids)
    classes = []
    for sound in sounds:
        class_id = user_class(sound.name).mid
        while class_id in taken:
            class_id += "+"
        taken.add(class_id)
        classes.append(SoundClass(class_id, sound.name, cat_id=sound.cat_id))
    return classes


@torch.no_grad()
def extend_model(
    old: Model, classes: Sequence[SoundClass], head: TaughtHead | None, writer: CaptionWriter, *, fused: bool
) -> Model:
    """`head` scores `classes`. A lesson in style alone has neither."""
    taught = (*old.config.taught, len(classes)) if head else old.config.taught
    config = old.config.model_copy(update={"decoder": writer.config, "taught": taught, "fused": fused})
    model = Model(config, Ontology([*old.ontology, *classes]), writer)
    model.untrained_ids = old.untrained_ids
    model.tagger.load_state_dict(old.tagger.state_dict(), strict=False)
    if head:
        model.tagger.taught[-1].load_state_dict(head.state_dict())
    return model.eval()
