"""What the decoder reads of a span: its leading tags with their times, its UCS categories and its attributes.

Nothing here decides what is said. The decoder has learnt which cues to believe.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from act_core import class_ids as ids
from act_core.attributes import names
from act_core.attributes.names import Attributes
from act_core.audio.windows import WINDOW_S
from act_core.captioning.spans import TaggedSpan
from act_core.models.bridges import LENGTH, Cue
from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import Floats
from act_core.tagging.taught.head import NAMED_FROM
from act_core.timeline import STEP_S

SPEAKERS = (ids.MALE_SPEECH, ids.FEMALE_SPEECH, ids.CHILD_SPEECH)
TAGS_READ = 12
CATEGORIES_READ = 3
FAINT_SHARE = 0.04  # of the best score: a tag below this tells nothing
FAINT_CATEGORY = 0.08
SURE_TAG = 0.5
EDGE_SHARE = 0.04  # of a tag's evidence lies before its onset, and as much after its offset
SURE_TAG_SCORE = 0.9  # at which another reading is worded
SLOW_BPM = 80
FAST_BPM = 135

LENGTHS_S = {"short": 1.0, "brief": 2.6, "medium": 25.0, "long": np.inf}  # the longest of each

Scores = Mapping[str, float]  # a name that is left out scores zero


def read_cues(span: TaggedSpan, ontology: Ontology, taught_ids: Collection[ClassId] = ()) -> list[Cue]:
    """The tags come first."""
    also_read = {one: span.scores[one] for one in (*SPEAKERS, *taught_ids) if one in span.scores}
    tags = leading_tags(span.scores.best(2 * TAGS_READ) | _with_clearer_adult(also_read), taught_ids)
    cues = list(map(Cue, tags, tags.values(), *_onsets_and_offsets(tracks_of(list(tags), span))))
    if not tags.keys().isdisjoint(taught_ids):  # it is said in the user's words, and no others
        return cues
    behind = span.attributes.get(names.BACKGROUND)
    if behind and (background := ontology.find(str(behind))):
        cues = [cue._replace(is_background=cue.name == background.mid) for cue in cues]
    categories = category_cues(span.categories.best(CATEGORIES_READ)) if span.categories else []
    if categories and _restates(categories[0], cues[0], ontology):
        categories = []
    duration_s = len(span.steps) * STEP_S
    if tags.get(ids.SPEECH, 0) >= SURE_TAG:  # the decoder learnt that what is brief is a sound effect
        duration_s = max(duration_s, WINDOW_S)
    return cues + categories + attribute_cues(span.attributes, duration_s)


def cues_of_class(class_id: ClassId) -> list[Cue]:
    """As if it were heard surely, and alone. The decoder knows a speaker only beside speech."""
    heard = (ids.SPEECH, class_id) if class_id in SPEAKERS else (class_id,)
    return [Cue(one, SURE_TAG_SCORE) for one in heard] + attribute_cues({}, WINDOW_S)


def leading_tags(scores: Scores, taught_ids: Collection[ClassId] = ()) -> dict[ClassId, float]:
    """The best scores, in order. There is always one."""
    # Beside a taught sound, the other classes are mostly what it was mistaken for before.
    named = {one: scores[one] for one in taught_ids if scores.get(one, 0) >= NAMED_FROM}
    untaught = {one: score for one, score in _with_speakers(scores).items() if one not in taught_ids}
    scores = named or untaught or scores
    best = _best_first(scores)[:TAGS_READ]
    return {one: scores[one] for one in best if one == best[0] or scores[one] > FAINT_SHARE * scores[best[0]]}


def category_cues(scores: Scores) -> list[Cue]:
    best = _best_first(scores)[:CATEGORIES_READ]
    return [Cue(cat_id, scores[cat_id]) for cat_id in best if scores[cat_id] >= FAINT_CATEGORY]


def attribute_cues(attributes: Attributes, duration_s: float) -> list[Cue]:
    return [Cue(f"{name}={value}") for name, value in _in_steps(attributes, duration_s)]


def length_of(duration_s: float) -> str:
    return next(length for length, longest_s in LENGTHS_S.items() if duration_s <= longest_s)


def tracks_of(class_ids: Sequence[ClassId], span: TaggedSpan) -> Floats:
    """When each tag is heard: [tags, steps]. Without a track, it is throughout, or whenever speech is."""
    tracks = span.track.of_each(class_ids, span.steps)
    if not tracks.size:  # a part that was pooled has no times
        return np.ones((len(class_ids), len(span.steps)), np.float32)
    for row, class_id in enumerate(class_ids):
        if class_id in SPEAKERS and not tracks[row].any():
            tracks[row] = span.track.of(ids.SPEECH, span.steps)
    tracks[~tracks.any(1)] = 1
    return tracks


def _best_first(scores: Scores) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _restates(category: Cue, tag: Cue, ontology: Ontology) -> bool:
    """Beside a sure tag, its own category only blurs it: sawing would become "hand tools"."""
    own = ontology.category(tag.name)
    return tag.score >= SURE_TAG and own is not None and own.cat_id == category.name


def _in_steps(attributes: Attributes, duration_s: float) -> Iterator[tuple[str, float | str]]:
    """Each attribute as one of a few values."""
    yield LENGTH, length_of(duration_s)
    yield from ((name, attributes[name]) for name in names.CHOICES if name in attributes)
    if names.COUNT in attributes:
        yield names.COUNT, int(attributes[names.COUNT])
    if names.KEY in attributes:
        yield names.KEY, str(attributes[names.KEY]).split()[-1]
    if names.TEMPO_BPM in attributes:
        bpm = float(attributes[names.TEMPO_BPM])
        yield names.TEMPO_BPM, "slow" if bpm < SLOW_BPM else "fast" if bpm > FAST_BPM else "moderate"


def _onsets_and_offsets(tracks: Floats) -> tuple[list[float], list[float]]:
    """By shares of the evidence, so that a stray moment in a long recording does not stretch them."""
    evidence = np.square(tracks / tracks.max(1, keepdims=True), dtype=np.float64).cumsum(1)
    first, last = ((evidence < share * evidence[:, -1:]).sum(1) for share in (EDGE_SHARE, 1 - EDGE_SHARE))
    steps = tracks.shape[1]
    return (first / steps).tolist(), ((last + 1) / steps).tolist()


def _with_clearer_adult(scores: Scores) -> dict[str, float]:
    """A small lead tells a man from a woman, so shares are squared. A child's is as often a woman's voice."""
    speakers = {speaker: scores[speaker] for speaker in SPEAKERS if scores.get(speaker, 0) > 0}
    if not speakers or max(speakers, key=speakers.__getitem__) == ids.CHILD_SPEECH:
        return dict(scores)
    gain = sum(speakers.values()) / sum(score**2 for score in speakers.values())
    return {**scores, **{speaker: min(1, gain * score**2) for speaker, score in speakers.items()}}


def _with_speakers(scores: Scores) -> Scores:
    """AudioSet seldom says who speaks, so taggers score that far too low. But the scores' ratio holds."""
    speakers = {speaker: scores[speaker] for speaker in SPEAKERS if scores.get(speaker, 0) > 0}
    gain = max(1, scores.get(ids.SPEECH, 0) / sum(speakers.values())) if speakers else 1
    return {**scores, **{speaker: gain * score for speaker, score in speakers.items()}}
