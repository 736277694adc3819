"""Who says each word: in a whole recording, or live."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from act_core.formats.line_breaks import COMMAS, ends_sentence
from act_core.model_store.import_speakers import load_speaker_model
from act_core.models.speaker_encoder import WIDTH
from act_core.options import SPEAKER_COUNTS
from act_core.speech.clustering import Floats, Labels, cluster
from act_core.speech.passages import ReadWave
from act_core.speech.phrases import BREATH_S, Phrase, duration_of, to_phrases
from act_core.speech.voiceprints import WINDOW_S, voiceprints_of
from act_core.speech.whisper import Word
from act_core.timeline import speaker_label

LEAST_WEIGHT = 0.05
# What a change of speaker must gain in cosine: after a sentence, after a comma or a breath, and elsewhere.
SENTENCE_COST = 0.01
CLAUSE_COST = 0.04
WORD_COST = 0.1
LEAST_LIVE_WEIGHT = 1.0  # of a speaker, who must be told apart from their first sentence
REMEMBERED_PHRASES = 60  # of each live speaker


def with_speakers(
    words: Sequence[Word], read: ReadWave, count: int | None, progress: Callable[[float], None]
) -> list[Word]:
    """Speakers are numbered as they first speak. `count` is how many there are, if that is known."""
    phrases = to_phrases(words)
    vectors = voiceprints_of(phrases, read, load_speaker_model(), progress)
    labels = cluster(vectors, _weights(phrases), _change_costs(phrases), count).tolist()
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return _labelled(phrases, (numbers[label] for label in labels))


class SpeakerTracker:
    """For live speech. It groups the recent phrases again each time, so that an early mistake does not last.

    Voiceprints are kept only in memory.
    """

    def __init__(self, count: int | None) -> None:
        """`count` is the most speakers that there can be."""
        self._encoder = load_speaker_model()
        self._most = count or SPEAKER_COUNTS[-1]
        self._vectors = np.zeros((0, WIDTH), np.float32)
        self._weights: Floats = np.zeros(0)
        self._costs: Floats = np.zeros(0)
        self._speakers = np.zeros(0, np.intp)

    def label(self, words: Sequence[Word], read: ReadWave) -> list[Word]:
        """The words must follow those that were labelled before."""
        if not words:
            return []
        phrases = to_phrases(words)
        vectors = np.vstack([self._vectors, voiceprints_of(phrases, read, self._encoder)])
        weights = np.concatenate([self._weights, _weights(phrases)])
        costs = np.concatenate([self._costs, _change_costs(phrases)])
        labels = cluster(vectors, weights, costs, None, LEAST_LIVE_WEIGHT)
        if labels.max() >= self._most:
            labels = cluster(vectors, weights, costs, self._most)
        speakers = self._as_before(labels)

        latest = [np.flatnonzero(speakers == one)[-REMEMBERED_PHRASES:] for one in np.unique(speakers)]
        kept = np.sort(np.concatenate(latest))
        self._vectors, self._weights, self._costs = vectors[kept], weights[kept], costs[kept]
        self._speakers = speakers[kept]
        return _labelled(phrases, speakers[-len(phrases) :])

    def _as_before(self, labels: Labels) -> Labels:
        """Each group takes the number that most of its phrases had, or else the lowest that is free."""
        shared = np.zeros((labels.max() + 1, self._most))
        np.add.at(shared, (labels[: len(self._speakers)], self._speakers), self._weights)
        firsts = np.unique(labels, return_index=True)[1]
        tie_break = (
            np.outer(1 - firsts / len(labels), np.arange(self._most)) * 1e-6
        )  # who spoke first is first
        numbers: Labels = linear_sum_assignment(shared - tie_break, maximize=True)[1]
        return numbers[labels]


def _weights(phrases: Sequence[Phrase]) -> Floats:
    """A voiceprint is less sure the less of the encoder's window its phrase fills."""
    return np.clip([duration_of(phrase) / WINDOW_S for phrase in phrases], LEAST_WEIGHT, 1)


def _change_costs(phrases: Sequence[Phrase]) -> Floats:
    def cost(before: Word, after: Word) -> float:
        if ends_sentence(before.text):
            return SENTENCE_COST
        is_clause = before.text.endswith(COMMAS) or after.start - before.end >= BREATH_S
        return CLAUSE_COST if is_clause else WORD_COST

    return np.array([0, *(cost(earlier[-1], later[0]) for earlier, later in pairwise(phrases))])


def _labelled(phrases: Sequence[Phrase], indices: Iterable[int]) -> list[Word]:
    return [
        word._replace(speaker=speaker_label(index + 1))
        for phrase, index in zip(phrases, indices, strict=True)
        for word in phrase
    ]
