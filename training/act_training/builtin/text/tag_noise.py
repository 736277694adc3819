"""What the decoder might be given for a story: its sounds with noisy scores and times, and some to ignore."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from random import Random

from act_core.captioning.selection import MOST_SOUNDS, SPEAKERS
from act_core.models.bridges import Sound
from act_core.ontology import ClassId
from act_training.builtin.text.composition import Story
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.phrases import phrases
from act_training.data.corpus import ancestors

Span = tuple[float, float]

COMPANION_SHARE = 0.05  # of a class's clips in AudioSet that also have the other


class Mishearing:
    def __init__(self, label_sets: Mapping[tuple[ClassId, ...], int], lexicon: Lexicon) -> None:
        """`label_sets` counts labels that occur together: a tagger that hears one suspects the others."""
        together: dict[ClassId, Counter[ClassId]] = defaultdict(Counter)
        for labels, clips in label_sets.items():
            for label in labels:
                together[label].update(dict.fromkeys(labels, clips))
        self._lexicon = lexicon
        self._companions = {
            label: [other for other, clips in company.items() if clips >= COMPANION_SHARE * company[label]]
            for label, company in together.items()
        }

    def __call__(self, story: Story, random: Random) -> list[Sound]:
        told = list(story.turns)
        if story.spare and random.random() < 0.7:
            told.remove(random.choice(sorted(story.spare)))
        scores = dict(zip(told, _scores(len(told), random), strict=True))
        # Of two sounds that one clause covers, the stronger has its way, unless it is a mere "something".
        worded = [scores[label] for label in story.named_by.values() if label in scores]
        for label in scores.keys() - story.named_by.values():
            if worded and not phrases()[label].clauses[0].startswith("something"):
                scores[label] = min(scores[label], 0.99 * min(worded))
        spans = _spans(story, random) if story.ordered else {}
        # A tagger that hears a bee also scores a fly highly, and "bees buzz" does for both.
        for label in told:
            for other in self._companions.get(label, ()):
                related = other in ancestors(scores) or scores.keys() & {other, *ancestors([other])}
                covered = not related and self._lexicon.names(other, story.words) and other not in SPEAKERS
                if covered and len(scores) < MOST_SOUNDS and random.random() < 0.25:
                    scores[other] = scores[label] * random.uniform(0.3, 0.98)
                    spans |= {other: spans[label]} if spans else {}
        return [
            Sound(label, scores[label], _jitter(spans[label], random) if spans else None)
            for label in sorted(scores, key=lambda label: -scores[label])
        ]


def _scores(count: int, random: Random) -> list[float]:
    """People tend to name the clearest sound first."""
    best = random.uniform(0.05, 1) if random.random() < 0.5 else random.uniform(0.8, 1)
    least = random.choice([0.25, 0.25, 0.6, 0.97])
    shares = [1.0, *(random.uniform(least, 1) for _ in range(count - 1))]
    return [best * share for share in (shares if random.random() < 0.5 else random.sample(shares, count))]


def _spans(story: Story, random: Random) -> dict[ClassId, Span]:
    turns = sorted(set(story.turns.values()))
    cuts = [0, *((n + random.uniform(-0.45, 0.45)) / len(turns) for n in range(1, len(turns))), 1]
    spans = {}
    for label, turn in story.turns.items():
        start, end = cuts[turns.index(turn)], cuts[turns.index(turn) + 1]
        # A brief sound fills only a part of its turn.
        first, last = (0.0, 1.0) if random.random() < 0.5 else sorted((random.random(), random.random()))
        spans[label] = (start + first * (end - start), start + last * (end - start))
    return spans


def _jitter(span: Span, random: Random) -> Span:
    start, end = sorted(min(1, max(0, time + random.gauss(0, 0.02))) for time in span)
    return start, end
