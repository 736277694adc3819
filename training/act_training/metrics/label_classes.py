"""Match a data set's labels to a model's classes, reading them as fine-tuning does."""

from collections.abc import Collection, Mapping

from act_core.ontology import ClassId, audioset, plain_name, user_class
from act_training.data.labels import is_counter_label, name_of, without_category

_TAUGHT_PREFIX = user_class("").mid


def by_sound(tags: Mapping[ClassId, float]) -> dict[ClassId, float]:
    """A sound that was taught twice has two classes, and takes the higher score."""
    scores: dict[ClassId, float] = {}
    for class_id, score in tags.items():
        name = class_id.removeprefix(_TAUGHT_PREFIX)
        sound_id = class_id if name == class_id else _taught_id(name)
        scores[sound_id] = max(score, scores.get(sound_id, score))
    return scores


def classes_of_labels(
    labels: Collection[str], predicted_ids: Collection[ClassId], *, every_label_is_a_sound: bool
) -> dict[str, ClassId]:
    """Ids as `by_sound` gives them. A counter-example's label has none."""
    names = {sound_class.label for sound_class in audioset()}
    # Among AudioSet's own names, "Noise" and "Silence" are classes like any other.
    has_counters = not every_label_is_a_sound and not names.issuperset(map(name_of, labels))
    return {
        label: _class_id(label, predicted_ids)
        for label in labels
        if not (has_counters and is_counter_label(label)) or _taught_id(label) in predicted_ids
    }


def _class_id(label: str, predicted_ids: Collection[ClassId]) -> ClassId:
    """If the model was taught a class of this name, that comes before AudioSet's."""
    name = without_category(label)
    for taught_id in map(_taught_id, (label, name_of(name))):
        if taught_id in predicted_ids:
            return taught_id
    known = audioset().find(name)
    return known.mid if known else _taught_id(name)


def _taught_id(name: str) -> ClassId:
    """One id for "Gas-hob", "gas_hob", and the "gas hob+" of a second lesson. "-gas hob" has another."""
    return user_class(plain_name(name[:1] + name[1:].replace("-", " ").rstrip("+"))).mid
