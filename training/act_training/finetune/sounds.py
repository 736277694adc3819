"""The tagger's half of a lesson: a head for the new sounds, and what it still matches in the library."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from act_core.captioning.beside_taught import RESEMBLES_SCORE
from act_core.ontology import Ontology, SoundClass
from act_core.tagging.taught.background import Background
from act_core.tagging.taught.head import NAMED_FROM, TaughtHead
from act_training.data.examples import Example
from act_training.finetune.embeddings import Analyser
from act_training.finetune.head import Negatives, SoundEmbeddings, fit_sounds
from act_training.finetune.lesson import Lesson, NewSound
from act_training.finetune.negatives import synthesise_effect, synthesise_negative
from act_training.finetune.prompts import Prompt
from act_training.finetune.resizing import new_classes
from act_training.schema import FineTuning

MIN_SYNTHETIC_SOUNDS = 20


class SoundTeacher:
    def __init__(
        self,
        recipe: FineTuning,
        lesson: Lesson,
        analyser: Analyser,
        background: Background | None,
        library: Sequence[Path],
    ) -> None:
        """A model without a `background` of recorded sounds gets a synthetic one."""
        self._sounds = lesson.sounds
        examples = [example for sound in lesson.sounds for example in sound.examples]
        seed = recipe.schedule.seed
        self._tagged = analyser.variations(lesson.counter_examples, 0, seed)
        self._tagged |= analyser.variations(examples, recipe.variations, seed)
        self._library_paths, library_embeddings = analyser.library(library)
        effects = analyser.synthetic(synthesise_effect, recipe.synthetic)
        if background is None:
            others = analyser.synthetic(synthesise_negative, max(MIN_SYNTHETIC_SOUNDS, recipe.synthetic))
            others = torch.cat([others, effects, library_embeddings])
            background = Background.of(others, also_spanning=self._embeddings(examples))
        self._negatives = Negatives(background, effects, library_embeddings)

    def classes(self, ontology: Ontology, prompts: dict[Path, Prompt]) -> list[SoundClass]:
        """Each with the old classes that its examples were taken for."""
        classes = []
        for sound, sound_class in zip(self._sounds, new_classes(ontology, self._sounds), strict=True):
            scores = torch.cat([self._tagged[example.path][0] for example in sound.examples]).amax(0)
            resembles = list(compress(ontology.ids, (scores >= RESEMBLES_SCORE).tolist()))
            cues = (cue for example in sound.examples for cue in prompts[example.path])
            resembles += [cue.name for cue in cues if cue.score >= RESEMBLES_SCORE and cue.name in ontology]
            classes.append(replace(sound_class, resembles=tuple(dict.fromkeys(resembles))))
        return classes

    def fit(self, lesson: Lesson) -> TaughtHead:
        """To the lesson that it was made with, or to a part of that."""

        def embeddings_of(sound: NewSound) -> SoundEmbeddings:
            counter_examples = self._embeddings([*sound.counter_examples, *lesson.non_events])
            return SoundEmbeddings(self._embeddings(sound.examples), counter_examples)

        return fit_sounds(list(map(embeddings_of, lesson.sounds)), self._negatives)

    def library_matches(self, head: TaughtHead) -> dict[str, Any]:
        """The sampled sounds that get a new name, the surest first."""
        scores, rows = head(self._negatives.library).sigmoid().max(1)
        found = sorted(zip(scores.tolist(), rows.tolist(), self._library_paths, strict=True), reverse=True)
        matches = [
            {"path": str(path), "sound": self._sounds[row].name, "score": score}
            for score, row, path in found
            if score >= NAMED_FROM
        ]
        return {"checked": len(found), "matches": matches}

    def _embeddings(self, examples: Iterable[Example]) -> Tensor:
        """A recording as it is has twice as many rows as its copies have together."""
        rows = [torch.zeros(0, self._width)]
        for example in examples:
            _, embeddings = self._tagged[example.path]
            rows += [embeddings[:1].expand(max(1, 2 * (len(embeddings) - 1)), -1), embeddings[1:]]
        return torch.cat(rows)

    @property
    def _width(self) -> int:
        _, embeddings = next(iter(self._tagged.values()))
        return embeddings.shape[1]
