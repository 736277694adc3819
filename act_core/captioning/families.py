"""Relations between classes that captions need and AudioSet's ontology lacks. They are model-labelled."""

from act_core import class_ids as ids
from act_core.ontology import ClassId, Ontology

_SIRENS = (ids.POLICE_CAR, ids.AMBULANCE, ids.FIRE_ENGINE)

# Kinds of a class that the ontology files elsewhere, or under several parents.
EXTRA_KINDS = {ids.BIRD: (ids.FOWL,), ids.SIREN: _SIRENS, ids.EMERGENCY_VEHICLE: _SIRENS}

# AudioSet files these by where they are heard, which leaves them no general word.
FAMILIES = {
    ids.MECHANISMS: (
        ids.BLENDER,
        ids.ELECTRIC_SHAVER,
        ids.ELECTRIC_TOOTHBRUSH,
        ids.ENGINE,
        ids.HAIR_DRYER,
        ids.HUM,
        ids.JACKHAMMER,
        ids.JET_ENGINE,
        ids.MICROWAVE_OVEN,
        ids.POWER_TOOL,
        ids.VACUUM_CLEANER,
        ids.VEHICLE,
    ),
    ids.WATER: (ids.LIQUID, ids.SINK, ids.TOILET_FLUSH, ids.WATER_TAP),
    ids.BEEP: (ids.SINE_WAVE, ids.SMOKE_DETECTOR),
}

# These say where or how a sound was recorded, and are no sounds to name beside another.
ENVIRONMENTS = frozenset(
    [
        ids.FIELD_RECORDING,
        ids.INSIDE_LARGE_ROOM_OR_HALL,
        ids.INSIDE_PUBLIC_SPACE,
        ids.INSIDE_SMALL_ROOM,
        ids.OUTSIDE_RURAL_OR_NATURAL,
        ids.OUTSIDE_URBAN_OR_MANMADE,
        ids.REVERBERATION,
        ids.SILENCE,
        ids.SOUND_EFFECT,
    ]
)


def ancestors_by_class(ontology: Ontology) -> dict[ClassId, set[ClassId]]:
    """What each class is certainly a kind of."""
    ancestors = {class_id: set(ontology.ancestors(class_id)) for class_id in ontology.ids}
    for parent, kinds in EXTRA_KINDS.items():
        if parent in ontology:
            for kind in ontology.with_descendants(kinds):
                ancestors[kind].add(parent)
    return ancestors
