"""Imitate a tagger: from a caption's sounds to tags with noisy scores and times, and some extra tags."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from random import Random

from act_core.captioning.selection import MOST_SOUNDS, SPEAKERS
from act_core.models.bridges import Sound
from act_core.ontology import ClassId
from act_training.builtin.text.composition import AlignedCaption, Order
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.phrases import phrases
from act_training.data.corpus import ancestors, with_ancestors

Span = tuple[float, float]  # as fractions of the clip

MIN_CO_OCCURRENCE = 0.05  # the share of a class's clips in AudioSet that must also have the other class
DROP_PROBABILITY = 0.7  # for one of a caption's optional sounds
EXTRA_TAG_PROBABILITY = 0.25
TIME_JITTER = 0.02


class TagNoise:
    def __init__(self, label_sets: Mapping[tuple[ClassId, ...], int], lexicon: Lexicon) -> None:
        """`label_sets` counts labels that occur together. A tagger that finds one also scores the others."""
        co_occurrences: dict[ClassId, Counter[ClassId]] = defaultdict(Counter)
        for labels, clip_count in label_sets.items():
            for label in labels:
                co_occurrences[label].update(dict.fromkeys(labels, clip_count))
        self._lexicon = lexicon
        self._co_occurring = {
            label: [other for other, count in counts.items() if count >= MIN_CO_OCCURRENCE * counts[label]]
            for label, counts in co_occurrences.items()
        }

    def __call__(self, caption: AlignedCaption, random: Random) -> list[Sound]:
        """Tags from which the decoder should write this caption, strongest first."""
        class_ids = list(caption.order)
        if caption.optional and random.random() < DROP_PROBABILITY:
            class_ids.remove(random.choice(sorted(caption.optional)))
        scores = dict(zip(class_ids, _random_scores(len(class_ids), random), strict=True))
        _rank_unnamed_lower(scores, caption)
        spans = _random_spans(caption.order, random) if caption.is_sequence else {}

        # A tagger that finds a bee also scores a fly highly, and "bees buzz" is the caption for both.
        for class_id, other in self._co_occurring_pairs(class_ids):
            can_add = len(scores) < MOST_SOUNDS and self._is_covered(other, caption, tagged=scores)
            if can_add and random.random() < EXTRA_TAG_PROBABILITY:
                scores[other] = scores[class_id] * random.uniform(0.3, 0.98)
                if spans:
                    spans[other] = spans[class_id]

        strongest_first = sorted(scores, key=lambda class_id: -scores[class_id])
        return [
            Sound(class_id, scores[class_id], _jitter(spans[class_id], random) if spans else None)
            for class_id in strongest_first
        ]

    def _co_occurring_pairs(self, class_ids: list[ClassId]) -> Iterator[tuple[ClassId, ClassId]]:
        for class_id in class_ids:
            for other in self._co_occurring.get(class_id, ()):
                yield class_id, other

    def _is_covered(self, class_id: ClassId, caption: AlignedCaption, tagged: Collection[ClassId]) -> bool:
        """Whether the caption's words name a class that is no ancestor or descendant of the tagged ones."""
        is_related = class_id in ancestors(tagged) or not with_ancestors([class_id]).isdisjoint(tagged)
        return not is_related and class_id not in SPEAKERS and self._lexicon.names(class_id, caption.words)


def _random_scores(count: int, random: Random) -> list[float]:
    best = random.uniform(0.05, 1) if random.random() < 0.5 else random.uniform(0.8, 1)
    lowest_share = random.choice([0.25, 0.25, 0.6, 0.97])
    shares = [1.0, *(random.uniform(lowest_share, 1) for _ in range(count - 1))]
    if random.random() >= 0.5:  # otherwise the first is the strongest, as people tend to name that first
        shares = random.sample(shares, count)
    return [best * share for share in shares]


def _rank_unnamed_lower(scores: dict[ClassId, float], caption: AlignedCaption) -> None:
    """Where one clause covers two sounds, the stronger supplies the words, unless its phrases are generic."""
    named = scores.keys() & caption.class_of_word.values()
    if not named:
        return
    ceiling = 0.99 * min(scores[class_id] for class_id in named)
    for class_id in scores.keys() - named:
        if not phrases()[class_id].is_generic:
            scores[class_id] = min(scores[class_id], ceiling)


def _random_spans(order: Order, random: Random) -> dict[ClassId, Span]:
    places = sorted(set(order.values()))
    changes = [(index + random.uniform(-0.45, 0.45)) / len(places) for index in range(1, len(places))]
    boundaries = [0, *changes, 1]
    spans = {}
    for class_id, place in order.items():
        index = places.index(place)
        start = boundaries[index]
        length = boundaries[index + 1] - start
        # A brief sound fills only a part of its place.
        first, last = (0.0, 1.0) if random.random() < 0.5 else sorted((random.random(), random.random()))
        spans[class_id] = (start + first * length, start + last * length)
    return spans


def _jitter(span: Span, random: Random) -> Span:
    moved = [time + random.gauss(0, TIME_JITTER) for time in span]
    start, end = sorted(min(1, max(0, time)) for time in moved)
    return start, end
