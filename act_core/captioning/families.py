"""Relations between classes that captions need and AudioSet's ontology lacks. They are model-labelled."""

from collections.abc import Mapping

from act_core import class_ids as ids
from act_core.ontology import ClassId, Ontology

Ancestors = Mapping[ClassId, set[ClassId]]

_SIRENS = (ids.POLICE_CAR, ids.AMBULANCE, ids.FIRE_ENGINE)

# Kinds of a class that the ontology files elsewhere, or under several parents.
EXTRA_KINDS = {ids.BIRD: (ids.FOWL,), ids.SIREN: _SIRENS, ids.EMERGENCY_VEHICLE: _SIRENS}


def ancestors_by_class(ontology: Ontology) -> Ancestors:
    """What each class is certainly a kind of."""
    ancestors = {class_id: set(ontology.ancestors(class_id)) for class_id in ontology.ids}
    for parent, kinds in EXTRA_KINDS.items():
        if parent in ontology:
            for kind in ontology.with_descendants(kinds):
                ancestors[kind].add(parent)
    return ancestors
