"""What happens in an example: sounds, each with a clause that says it, and their order."""

from dataclasses import dataclass, field

from act_core.attributes.names import Attributes
from act_core.ontology import ClassId
from act_training.builtin.text.confusions import Hearing
from act_training.builtin.text.phrases import Phrases

THROUGHOUT = -1  # the place of a sound that goes on behind all the others


@dataclass(frozen=True)
class Sound:
    name: str  # the class or effect that it chiefly is
    clause: str
    phrases: Phrases  # for its label and its noun
    class_ids: frozenset[ClassId]  # all that the clause speaks of
    place: int = 0  # 0 for the first, and the same for sounds that are simultaneous
    link: str = "and"  # to a simultaneous sound before it
    is_background: bool = False
    hearing: Hearing | None = None  # what the real tagger made of it, if that is settled already


@dataclass(frozen=True)
class Scene:
    sounds: tuple[Sound, ...]  # in the order in which they are said
    labels: frozenset[ClassId] = frozenset()  # AudioSet's, if it is a real clip; a tagger finds these best
    duration_s: float = 10.0
    attributes: Attributes = field(default_factory=dict)

    @property
    def places(self) -> int:
        return 1 + max(sound.place for sound in self.sounds)
