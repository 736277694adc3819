"""The decoder's half of a lesson: the user's captions, and the model's own to replay beside them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from act_core.captioning.writing import write
from act_core.model_store.model import Model
from act_core.models.decoder import MAX_TOKENS
from act_core.models.growth import extend_writer
from act_core.models.vocabulary import Vocabulary, tokens_of
from act_core.ontology import ClassId, SoundClass
from act_core.options import Options, Style
from act_core.tagging.taught.head import ABSENT_SCORE
from act_training.batching import batched
from act_training.data.labels import caption_from
from act_training.finetune.house_style import HouseStyle
from act_training.finetune.lesson import Lesson
from act_training.finetune.objective import CaptionedPrompt, FineTuningObjective
from act_training.finetune.prompts import Prompt, PromptEncoder, random_prompts
from act_training.progress import Report, with_progress

LABEL_ONE_IN = 4  # of captions are short labels
MIN_EXAMPLES_OF_A_CLASS = 2  # a class that leads this many free captions is not replayed
MAX_STYLE_EXAMPLES = 1_000
BATCH_SIZE = 100


class Draft(NamedTuple):
    """A `CaptionedPrompt` whose words are not yet in a vocabulary."""

    prompt: Prompt
    words: list[str]
    style: Style = "sentence"
    class_id: ClassId | None = None
    is_rewritten: bool = False

    def encoded(self, vocabulary: Vocabulary) -> CaptionedPrompt:
        """A held-out caption loses the words that nothing taught."""
        known = [word for word in self.words if word in vocabulary.ids][: MAX_TOKENS - 1]
        return CaptionedPrompt(
            self.prompt, vocabulary.encode(known, self.style), self.class_id, self.is_rewritten
        )


class WordTeacher:
    def __init__(
        self,
        old: Model,
        classes: Sequence[SoundClass],
        prompts: Mapping[Path, Prompt],
        absent_scores: Tensor,
        report: Report,
    ) -> None:
        """`classes` are the new sounds'. `absent_scores` has each old class's usual score."""
        self._old = old
        self._classes = classes
        self._prompts = prompts
        self._absent_scores = absent_scores
        self._report = report
        self._old_encoder = PromptEncoder(old.writer, old.taught_ids, absent_scores)

    def house_style(self, lesson: Lesson) -> HouseStyle | None:
        if not lesson.teaches_style:
            return None
        examples = lesson.captioned[:: 1 + len(lesson.captioned) // MAX_STYLE_EXAMPLES]
        own_words = self._own_words([self._prompts[example.path] for example in examples], "sentence")
        return HouseStyle.of(
            (caption, " ".join(words))
            for example, words in zip(examples, own_words, strict=True)
            for caption in example.captions
        )

    def objective(
        self, training: Lesson, held_out: Lesson, style: HouseStyle | None, *, replays: int, seed: int
    ) -> FineTuningObjective:
        examples = [*self._sentences(training), *self._labels(training)]
        replayed = self._replays(training, style, replays, Random(seed))
        torch.manual_seed(seed)
        new_ids = [sound_class.mid for sound_class in self._classes]
        words = (word for draft in (*examples, *replayed) for word in draft.words)
        writer = extend_writer(self._old.writer, dict.fromkeys(new_ids, ()), words)

        def encoded(drafts: Sequence[Draft]) -> list[CaptionedPrompt]:
            return [draft.encoded(writer.vocabulary) for draft in drafts]

        absent_scores = torch.cat([self._absent_scores, torch.full([len(new_ids)], ABSENT_SCORE)])
        return FineTuningObjective(
            PromptEncoder(writer, [*self._old.taught_ids, *new_ids], absent_scores),
            self._old_encoder,
            examples=encoded(examples),
            replays=encoded(replayed),
            held_out=encoded(list(self._sentences(held_out))[:BATCH_SIZE]),
        )

    def _sentences(self, lesson: Lesson) -> Iterator[Draft]:
        by_class = {one.mid: sound.examples for one, sound in zip(self._classes, lesson.sounds, strict=True)}
        for class_id, examples in (*by_class.items(), (None, lesson.free_captions)):
            for example in examples:
                for caption in example.captions:
                    yield Draft(self._prompts[example.path], tokens_of(caption), class_id=class_id)

    def _labels(self, lesson: Lesson) -> Iterator[Draft]:
        """A new sound's short label is its name."""
        if self._old.writer.vocabulary.can_write("label"):
            for sound_class, sound in zip(self._classes, lesson.sounds, strict=True):
                words = tokens_of(caption_from([sound.name]), "label")
                for example in sound.examples[:: LABEL_ONE_IN - 1]:
                    yield Draft(self._prompts[example.path], words, "label", sound_class.mid)

    def _replays(self, lesson: Lesson, style: HouseStyle | None, count: int, random: Random) -> list[Draft]:
        writer = self._old.writer
        prompts = random_prompts(self._old.ontology, writer.config.cues, count, random)
        # Without the new class, what its examples were taken for must mean what it did.
        mistaken = [self._prompts[example.path] for sound in lesson.sounds for example in sound.examples]
        prompts += random.sample(mistaken, min(len(mistaken), count // 2))
        random.shuffle(prompts)
        label_count = len(prompts) // LABEL_ONE_IN if writer.vocabulary.can_write("label") else 0
        for_labels, for_sentences = prompts[:label_count], prompts[label_count:]
        labels = zip(for_labels, self._own_words(for_labels, "label"), strict=True)
        drafts = [Draft(prompt, words, "label") for prompt, words in labels]
        if style is None:
            return drafts + list(map(Draft, for_sentences, self._own_words(for_sentences, "sentence")))

        leaders = Counter(self._prompts[example.path][0].name for example in lesson.free_captions)
        uncovered = [prompt for prompt in for_sentences if leaders[prompt[0].name] < MIN_EXAMPLES_OF_A_CLASS]
        for prompt, words in zip(uncovered, self._own_words(uncovered, style.form), strict=True):
            caption = style.rewrite(writer.vocabulary.text(writer.vocabulary.known(words)), random)
            drafts.append(Draft(prompt, tokens_of(caption), is_rewritten=True))
        return drafts

    @torch.no_grad()
    def _own_words(self, prompts: Sequence[Prompt], style: Style) -> list[list[str]]:
        """The old decoder's captions for these prompts."""
        writer = self._old.writer
        batches = batched(prompts, BATCH_SIZE)
        captions = []
        for batch in with_progress(batches, len(batches), "Sampling the old captions", self._report):
            for [best] in write(writer, self._old_encoder.memory(batch), Options(beam_size=1, style=style)):
                captions.append([writer.vocabulary.words[token] for token in best.tokens])
        return captions
