"""All the attributes of an excerpt. The tags decide which measures apply."""

from act_core import class_ids as ids
from act_core.attributes import names
from act_core.attributes.background import background
from act_core.attributes.contours import level_course, movement, pitch_range
from act_core.attributes.excerpt import Excerpt
from act_core.attributes.hits import describe_hits, find_hits
from act_core.attributes.key import key
from act_core.attributes.names import Attributes
from act_core.attributes.space import space
from act_core.attributes.tempo import tempo_bpm
from act_core.audio import level

SPEECH_SCORE = 0.4
MUSIC_SCORE = 0.3


def measure(excerpt: Excerpt) -> Attributes:
    if level.is_silent(excerpt.wave):
        return {}
    hits = find_hits(excerpt)
    found: dict[str, float | str | None] = {
        names.LEVEL: level_course(excerpt),
        names.SPACE: space(excerpt, hits),
        names.MOVEMENT: movement(excerpt),
        names.BACKGROUND: background(excerpt),
    }
    if excerpt.score_of(ids.MUSIC) >= MUSIC_SCORE:
        found |= {names.TEMPO_BPM: tempo_bpm(excerpt), names.KEY: key(excerpt)}
    # Syllables and beats are not sounds to count, and a voice is low or high by other standards.
    if excerpt.score_of(ids.SPEECH) < SPEECH_SCORE:
        found[names.PITCH] = pitch_range(excerpt)
        if not (found.get(names.TEMPO_BPM) or found.get(names.KEY)):
            found |= describe_hits(excerpt, hits)
    return {name: value for name in names.NAMES if (value := found.get(name)) is not None}
