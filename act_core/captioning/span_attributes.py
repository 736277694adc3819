"""Attributes for each segment of a recording and for the whole, and for a live sound."""

from array import array

import numpy as np

from act_core.attributes import names
from act_core.attributes.accumulator import PART_S, AttributeAccumulator, Part, agreed
from act_core.attributes.excerpt import Excerpt
from act_core.attributes.measures import measure
from act_core.attributes.names import Attributes
from act_core.audio.decoding import DecodedBlock
from act_core.audio.loudness import TICK_S
from act_core.audio.mono import MonoAudio
from act_core.captioning.segmentation import Piece
from act_core.ontology import Ontology
from act_core.tagging.tagger import WindowTags
from act_core.timeline import STEP_S

# What stays true however a sound goes on.
LASTING = (names.REPETITION, names.PACE, names.PITCH, names.SPACE)


def attributes_so_far(audio: MonoAudio, tags: WindowTags, ontology: Ontology) -> Attributes:
    """For a live sound, which may not have ended: one knock may be the first of three."""
    rate_hz = min(audio.waves)
    found = measure(Excerpt(audio.at(rate_hz), rate_hz, tags.track, ontology, np.zeros(0, np.float32)))
    return {name: value for name, value in found.items() if name in LASTING and value != "single"}


class RecordingAttributes:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._balance_db = array("f")
        self._segment_parts: list[Part] = []
        self._whole: AttributeAccumulator | None = AttributeAccumulator()  # while the recording is short

    def add_block(self, block: DecodedBlock) -> None:
        self._balance_db.extend(block.balance_db)

    def add_piece(self, piece: Piece, segment: AttributeAccumulator) -> None:
        audio = piece.source.window.audio_of(piece.steps)
        rate_hz = min(audio.waves)
        first, last = (round(step * STEP_S / TICK_S) for step in (piece.steps.start, piece.steps.stop))
        balance_db = np.array(self._balance_db[first:last], np.float32)
        track = piece.source.track_of(piece.steps)
        excerpt = Excerpt(audio.at(rate_hz), rate_hz, track, self._ontology, balance_db)
        segment.add(excerpt)
        if self._whole and piece.steps.start * STEP_S <= PART_S:
            self._whole.add(excerpt)
        else:
            self._whole = None

    def of_segment(self, segment: AttributeAccumulator) -> Attributes:
        self._segment_parts += segment.parts()
        return agreed(segment.parts())

    def of_whole(self) -> Attributes:
        """A long recording is not measured a second time: it has what its segments agree on."""
        return agreed(self._whole.parts() if self._whole else self._segment_parts)
