"""The sound that goes on behind louder ones."""

from statistics import median

import numpy as np

from act_core import class_ids as ids
from act_core.attributes.excerpt import FRAME_S, Excerpt, columns_of, mean_level_db, quantile
from act_core.timeline import STEP_S

MIN_STEPS = 3  # both of quiet and of loud
LOUDER_DB = 7
FLOOR_DB = 5  # a step this near the quietest has only the background in it
AUDIBLE_DB = -35
BACKGROUND_SCORE = 0.15
FOREGROUND_SCORE = 0.15
LINGERING_SHARE = 0.5  # of the foreground's best score, which it may keep in the quiet steps
NO_SOUNDS = (ids.NOISE, *sorted(ids.ENVIRONMENTS))


def background(excerpt: Excerpt) -> str | None:
    """The name of the class that leads in the quiet steps, if an unrelated one leads in the loud ones."""
    level_db = mean_level_db(excerpt.level_db, round(STEP_S / FRAME_S))[: len(excerpt.track)]
    if len(level_db) < 2 * MIN_STEPS:
        return None
    floor_db = quantile(level_db, 0.15)
    quiet = np.flatnonzero(level_db < floor_db + FLOOR_DB)
    loud = np.flatnonzero(level_db > floor_db + LOUDER_DB)
    if len(quiet) < MIN_STEPS or not len(loud) or floor_db - level_db.max() < AUDIBLE_DB:
        return None
    if not quiet[0] < median(loud.tolist()) < quiet[-1]:  # one sound after another
        return None
    ontology = excerpt.ontology
    in_quiet, in_loud = np.median(excerpt.track[quiet], axis=0), excerpt.track[loud].mean(0)
    in_quiet[columns_of(ontology, NO_SOUNDS)] = 0
    behind = int(in_quiet.argmax())
    in_front = int((in_loud - in_quiet).argmax())
    if in_quiet[behind] < BACKGROUND_SCORE or excerpt.scores[in_front] < FOREGROUND_SCORE:
        return None
    if in_quiet[behind] < in_loud[behind]:
        return None
    if in_quiet[in_front] > LINGERING_SHARE * excerpt.scores[in_front]:  # one sound that swells
        return None
    lineages = [
        {ontology.ids[column], *ontology.ancestors(ontology.ids[column])} for column in (behind, in_front)
    ]
    return None if lineages[0] & lineages[1] else ontology.name(ontology.ids[behind])
