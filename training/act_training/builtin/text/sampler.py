"""Draws the decoder's examples: AudioCaps' training captions, composed sentences, and short labels."""

import re
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from act_core import class_ids as ids
from act_core.captioning.selection import MOST_SOUNDS, SPEAKERS, Selector
from act_core.models.bridges import Sound
from act_core.models.vocabulary import LABEL, Vocabulary
from act_core.ontology import ClassId, audioset
from act_core.options import Style
from act_training.builtin.text.audiocaps import plain_words, stories_of
from act_training.builtin.text.composition import Story, compose_label, compose_story
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.phrases import phrases
from act_training.builtin.text.tag_noise import Mishearing
from act_training.data.corpus import parse_labels, read_label_sets, read_rows
from act_training.schema import BuiltinDecoder

MAX_WORDS = 18
# The house style is "a dog barks": not "a dog is barking", "a dog barking" or "the bark of a dog".
_CONTINUOUS = re.compile(r"\b((?!\w*thing\b)\w*[aeiouy]\w*ing|of)\b")


class Told(NamedTuple):
    sounds: list[Sound]
    story: Story
    style: Style


class StorySource:
    def __init__(self, corpus: Path, recipe: BuiltinDecoder) -> None:
        self._recipe, self._selector = recipe, Selector(audioset())
        rows = read_rows(corpus / "text" / "audiocaps_train.csv.gz", "caption", "labels")
        captions = [plain_words(row["caption"]) for row in rows]
        self.lexicon = Lexicon(captions)
        stories = [
            story
            for words, row in zip(captions, rows, strict=True)
            if len(words) <= MAX_WORDS and not _CONTINUOUS.search(" ".join(words))
            for story in stories_of(words, parse_labels(row["labels"]), self.lexicon)
            if len(story.turns) <= MOST_SOUNDS
        ]
        ours = [LABEL, "and then while as", *(" ".join([*e.clauses, e.label]) for e in phrases().values())]
        texts = [" ".join(story.words) for story in stories] + ours * recipe.min_word_count
        self.vocabulary = Vocabulary.from_captions(texts, min_count=recipe.min_word_count)
        self.written = [story for story in stories if set(story.words) <= self.vocabulary.ids.keys()]

        label_sets = read_label_sets(corpus)
        self._label_sets, self._mishear = list(label_sets), Mishearing(label_sets, self.lexicon)
        self._set_weights = list(accumulate(clips**0.6 for clips in label_sets.values()))
        self._clips = [parse_labels(row["labels"]) for row in rows]

    def draw(self, random: Random) -> Told:
        if random.random() < self._recipe.composed_share:
            story = compose_story(self._turns(random), random)
        else:
            story = random.choice(self.written)
        sounds = self._mishear(story, random)
        if random.random() >= self._recipe.label_share:
            return Told(sounds, story, "sentence")
        strongest_first = [sound.class_id for sound in sounds if sound.class_id in story.turns]
        return Told(sounds, compose_label({label: story.turns[label] for label in strongest_first}), "label")

    def _turns(self, random: Random) -> dict[ClassId, int]:
        kind, labels = random.random(), random.sample(audioset().ids, 3)
        if kind < 0.15:
            labels = labels[:1]
        elif kind < 0.25:
            labels = [*random.choices(self._label_sets, cum_weights=self._set_weights)[0]]
        elif kind < 0.45:
            labels = [*random.choice(self._clips), *random.choice([(), (), random.choice(self._clips)])]
        else:
            labels = labels[: 2 + (random.random() < 0.25)]
            labels += [ids.SPEECH] if random.random() < 0.2 else []
        labels = [
            random.choice((ids.SPEECH, *SPEAKERS)) if label == ids.SPEECH else label for label in labels
        ]
        scores = {label: random.uniform(0.8, 1) for label in labels}
        chosen = [choice.class_id for choice in self._selector.choose(scores)]
        if kind < 0.72:
            return dict.fromkeys(
                sorted(
                    chosen, key=lambda label: random.random() + 0.5 * (label not in (ids.SPEECH, *SPEAKERS))
                ),
                0,
            )
        return {label: min(turn, random.randint(1, 2)) for turn, label in enumerate(chosen)}
