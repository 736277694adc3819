"""Train the tag bridge and the decoder on text alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.classes import audioset_classes
from act_core.models.bridges import Sound
from act_core.models.config import DecoderConfig
from act_core.models.model import Writer
from act_core.models.vocabulary import Vocabulary
from act_training.builtin.mishearing import Mishearing
from act_training.builtin.phrases import phrases
from act_training.builtin.stories import Story, compose_story, parse_story, without_speaker
from act_training.data.corpus import parse_labels, read_rows
from act_training.schema import BuiltinDecoder
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices
from act_training.trainer.words import IGNORED, pad, word_loss

MAX_WORDS = 20
HOUSE_STYLE = 4  # how much more often a caption in the simple present is drawn
WELL_TOLD = 60  # a class with this many written captions gets half as many composed ones


class StorySource:
    """Draws stories from AudioCaps' training captions, and composes others."""

    def __init__(self, corpus: Path, recipe: BuiltinDecoder) -> None:
        self.composed_share = recipe.composed_share
        rows = read_rows(corpus / "text" / "audiocaps_train.csv.gz", "caption", "labels")
        parsed = [parse_story(row["caption"], parse_labels(row["labels"])) for row in rows]
        parsed += [without_speaker(row["caption"], parse_labels(row["labels"])) for row in rows[::2]]
        stories = [story for story in parsed if story and len(story.words) <= MAX_WORDS]
        clauses = [clause for entry in phrases().values() for clause in (*entry.clauses, "and then while")]
        texts = [" ".join(story.words) for story in stories] + clauses * recipe.min_word_count
        self.vocabulary = Vocabulary.from_captions(texts, min_count=recipe.min_word_count)
        self.written = [
            story for story in stories if all(word in self.vocabulary.ids for word in story.words)
        ]
        self.written_weights = list(
            accumulate(HOUSE_STYLE if s.in_simple_present else 1 for s in self.written)
        )

        sets = read_rows(corpus / "text" / "audioset_label_sets.csv.gz", "labels", "clips")
        self.label_sets = [parse_labels(row["labels"]) for row in sets]
        # People's wording is better than ours, so ours goes to the classes that theirs leaves out.
        told = Counter(label for story in self.written for label in story.turns)
        need = [1 / (1 + told[label] / WELL_TOLD) for label in range(len(phrases()))]
        self.class_weights = list(accumulate(need))
        self.set_weights = list(
            accumulate(
                int(row["clips"]) ** 0.6 * max(need[label] for label in labels)
                for row, labels in zip(sets, self.label_sets, strict=True)
            )
        )

    def draw(self, random: Random) -> Story:
        if random.random() >= self.composed_share:
            return random.choices(self.written, cum_weights=self.written_weights)[0]
        kind = random.random()
        if kind < 0.4:
            return compose_story(self._classes(1, random), random)
        if kind < 0.7:
            return compose_story(self._label_set(random), random)
        company = self._label_set(random)[:1] if random.random() < 0.4 else ()
        labels = dict.fromkeys([*company, *self._classes(2 - len(company), random)])
        return compose_story(list(labels), random, in_sequence=random.random() < 0.5)

    def _label_set(self, random: Random) -> tuple[int, ...]:
        return random.choices(self.label_sets, cum_weights=self.set_weights)[0]

    def _classes(self, count: int, random: Random) -> list[int]:
        return random.choices(range(len(phrases())), cum_weights=self.class_weights, k=count)


class StoryObjective(Objective):
    """It draws its own stories, so a batch's indices tell it only how many."""

    def __init__(self, config: DecoderConfig, recipe: BuiltinDecoder, corpus: Path) -> None:
        super().__init__()
        self._recipe, self._source = recipe, StorySource(corpus, recipe)
        self._mishear, self.examples = Mishearing(self._source.label_sets), len(self._source.written)
        torch.manual_seed(recipe.seed)
        self.writer = Writer(config, len(audioset_classes()), self._source.vocabulary)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        chance = Random(int(random.integers(2**62)))
        stories = sorted((self._source.draw(chance) for _ in batch), key=lambda story: len(story.words))
        # Short and long captions go through apart, which saves most of the padding.
        cut = 2 * len(stories) // 3
        parts = filter(None, (stories[:cut], stories[cut:]))
        total = torch.stack(
            [self._loss(part, [self._mishear(s, chance) for s in part]) for part in parts]
        ).sum()
        return len(batch) * total / sum(len(story.words) + 1 for story in stories)

    def _loss(self, stories: Sequence[Story], heard: Sequence[Sequence[Sound]]) -> Tensor:
        captions = [self.writer.vocabulary.encode(story.words) for story in stories]
        words, attention = word_loss(self.writer.decoder, self.writer.bridge(heard), captions)
        # A word is taught to attend to the sound that it names, so the window can show where it was heard.
        targets = pad(list(map(_attention_targets, stories, heard)), attention.device)
        looks = functional.nll_loss(
            (attention + 1e-6).log().flatten(0, 1), targets.flatten(), reduction="sum"
        )
        return words + self._recipe.attention_weight * looks


def _attention_targets(story: Story, sounds: Sequence[Sound]) -> list[int]:
    slots: dict[int | None, int] = {sound.class_index: slot for slot, sound in enumerate(sounds)}
    return [slots.get(story.named_by.get(position), IGNORED) for position in range(len(story.words) + 1)]
