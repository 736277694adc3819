"""The sound classes that a transcript replaces in a caption."""

from act_core import class_ids as ids
from act_core.ontology import ClassId, Ontology


def speech_classes(ontology: Ontology) -> list[ClassId]:
    voices = [voice for voice in (ids.WHISPERING, ids.SHOUT, ids.YELL) if voice in ontology]
    return ontology.with_descendants([ids.SPEECH]) + voices
