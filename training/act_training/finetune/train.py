"""Fine-tune a model on the user's examples, and compare its captions with the old model's."""

import shutil
from dataclasses import replace
from itertools import compress
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from act_core import Captioner
from act_core.captioning.beside_taught import RESEMBLES_SCORE
from act_core.model_store.catalogue import default_base_model, find_model
from act_core.model_store.folder import save_model
from act_core.model_store.upgrade import LEXICON
from act_core.models.growth import extend_writer, faster_new_rows
from act_core.models.vocabulary import split_words
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, SoundClass
from act_core.tagging.taught.background import BACKGROUND, Background
from act_core.tagging.taught.fitting import fit_head
from act_core.tagging.taught.head import ABSENT_SCORE, NAMED_FROM, TaughtHead
from act_training.data.check import CHECKED_S
from act_training.data.splits import fingerprint, report_problems
from act_training.errors import TrainingError
from act_training.finetune.embeddings import embed, tag_examples
from act_training.finetune.grouping import MAX_WORDS, NewSound, find_new_sounds
from act_training.finetune.negatives import synthesise_negative
from act_training.finetune.objective import CaptionedPrompt, FineTuningObjective, generate_replays, style_at
from act_training.finetune.prompts import PromptEncoder, prompt_of, random_prompt
from act_training.finetune.resizing import extend_model, new_classes
from act_training.progress import Note, Report, with_progress
from act_training.runs import Run
from act_training.schema import FineTuning
from act_training.trainer.checkpoints import LAST_CHECKPOINT, load_checkpoint
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.loop import Trainer

# Added to the new classes' logits. Synthetic negatives are easier to reject than real sounds are, so a
# class that was fitted against them needs much stronger evidence.
RECORDED_NEGATIVES_MARGIN = 1.5
SYNTHETIC_NEGATIVES_MARGIN = -2.0
SYNTHETIC_NEGATIVES_PER_VARIATION = 25
MAX_COMPARED = 60
_CARD = "# {base}, fine-tuned\n\nIt was taught: {names}. The terms of {base} apply to it.\n"


def fine_tune(recipe: FineTuning, run: Run, processes: ProcessGroup, report: Report) -> dict[str, Any]:
    sounds = processes.run_on_main(lambda: _find_sounds(recipe, run, report))
    return FineTuner(recipe, run, processes, report, sounds).run()


def _find_sounds(recipe: FineTuning, run: Run, report: Report) -> list[NewSound]:
    sounds, problems = find_new_sounds(recipe.examples, report)
    report_problems(problems, run.folder, report)
    if not sounds:
        raise TrainingError(f"{recipe.examples.path}: there are no examples that can be used")
    listing = ", ".join(f"{sound.name} ({len(sound.examples)})" for sound in sounds)
    report(Note(f"Sounds to learn: {listing}"))
    return sounds


class FineTuner:
    """Fits a tagger head for the new classes, and then trains the decoder to name them."""

    def __init__(
        self, recipe: FineTuning, run: Run, processes: ProcessGroup, report: Report, sounds: list[NewSound]
    ) -> None:
        self._recipe = recipe
        self._run = run
        self._processes = processes
        self._report = report
        base_model = recipe.model or default_base_model()
        _, base_folder = find_model(base_model)  # first, because it refuses a fused model
        self._old_captioner = Captioner(base_model, device=processes.device.type, precision="float32")
        self._old_model = self._old_captioner.pipeline.model
        self._tagger = self._old_captioner.pipeline.tagger
        self._classes = new_classes(self._old_model.ontology, (sound.name for sound in sounds))

        # These have an entry for each example.
        self._examples = [example for sound in sounds for example in sound.examples]
        self._head_rows = torch.tensor([row for row, sound in enumerate(sounds) for _ in sound.examples])
        held_out_paths = {example.path for sound in sounds for example in sound.held_out(recipe.held_out)}
        self._is_held_out = torch.tensor([example.path in held_out_paths for example in self._examples])
        self._tagged = tag_examples(
            self._tagger,
            self._examples,
            variations=recipe.variations,
            seed=recipe.schedule.seed,
            cache=run.folder / "cache",
            report=report,
        )
        self._classes = [self._with_resemblances(row) for row in range(len(sounds))]

        self._recorded_background = Background.load(base_folder)
        self._background = self._recorded_background or self._synthetic_background()

    def run(self) -> dict[str, Any]:
        head = self._fit_head(~self._is_held_out)
        objective = self._objective(head)
        self._processes.run_on_main(self._drop_outdated_checkpoint)
        with faster_new_rows(objective.writer, self._old_model.writer):
            trainer = Trainer(objective, self._recipe.schedule, self._run.folder, self._processes)
            trainer.fit(self._report, "Learning the words")
        result = self._processes.run_on_main(lambda: self._compare_and_save(head, objective.writer.cpu()))
        return {**result, "history": trainer.history}

    def _drop_outdated_checkpoint(self) -> None:
        """A run that version 0.1.0 began was training a decoder that the app no longer has."""
        checkpoint = self._run.folder / LAST_CHECKPOINT
        if checkpoint.exists() and f"writer.{LEXICON}" in load_checkpoint(checkpoint)["model"]:
            checkpoint.unlink()
            self._report(Note("Resuming with the new decoder, which learns the words from the start."))

    def _with_resemblances(self, head_row: int) -> SoundClass:
        scores = self._tagged.scores[self._head_rows == head_row].amax((0, 1))
        resembles = compress(self._tagger.class_ids, (scores >= RESEMBLES_SCORE).tolist())
        return replace(self._classes[head_row], resembles=tuple(resembles))

    def _class_of(self, example_index: int) -> SoundClass:
        return self._classes[int(self._head_rows[example_index])]

    def _synthetic_background(self) -> Background:
        random = np.random.default_rng(self._recipe.schedule.seed)
        count = SYNTHETIC_NEGATIVES_PER_VARIATION * self._recipe.variations
        waves = (synthesise_negative(self._tagger.rate_hz, random) for _ in range(count))
        negatives = embed(self._tagger, with_progress(waves, count, "Analysing other sounds", self._report))
        positives = self._tagged.embeddings[~self._is_held_out].flatten(0, 1)
        return Background.of(negatives, also_spanning=positives)

    def _fit_head(self, is_used: Tensor) -> TaughtHead:
        embeddings = self._tagged.embeddings[is_used]
        head_rows = self._head_rows[is_used].repeat_interleave(embeddings.shape[1])
        margin = RECORDED_NEGATIVES_MARGIN if self._recorded_background else SYNTHETIC_NEGATIVES_MARGIN
        return fit_head(embeddings.flatten(0, 1), head_rows, self._background, margin=margin)

    def _objective(self, head: TaughtHead) -> FineTuningObjective:
        random = Random(self._recipe.schedule.seed)
        torch.manual_seed(self._recipe.schedule.seed)
        writer = extend_writer(self._old_model.writer.to(self._processes.device), self._words_by_class())
        old_encoder, new_encoder = self._prompt_encoders(writer)

        examples_by_class: dict[ClassId, list[CaptionedPrompt]] = {one.mid: [] for one in self._classes}
        held_out = []
        for index in range(len(self._examples)):
            if self._is_held_out[index]:
                held_out.append(self._validation_prompt(index, head, writer, random))
            else:
                of_its_class = examples_by_class[self._class_of(index).mid]
                of_its_class += self._training_prompts(index, len(of_its_class), writer, random)

        replay_count = self._recipe.replays
        prompts = [random_prompt(self._old_model.ontology.ids, random) for _ in range(replay_count)]
        # The examples' old tags are replayed too: without the new class, they must mean what they did.
        own_prompts = [example.prompt for examples in examples_by_class.values() for example in examples]
        prompts += random.sample(own_prompts, min(len(own_prompts), replay_count // 2))
        replays = generate_replays(old_encoder, prompts, self._report)

        objective = FineTuningObjective(
            new_encoder, old_encoder, examples_by_class=examples_by_class, replays=replays, held_out=held_out
        )
        objective.fingerprint = self._old_captioner.name + fingerprint(self._examples)
        return objective

    def _words_by_class(self) -> dict[ClassId, list[str]]:
        words = {sound_class.mid: split_words(sound_class.label) for sound_class in self._classes}
        for index, example in enumerate(self._examples):
            words[self._class_of(index).mid] += " ".join(example.captions).split()
        return words

    def _prompt_encoders(self, writer: CaptionWriter) -> tuple[PromptEncoder, PromptEncoder]:
        """For the old writer, and for this new one."""
        old = self._old_model
        old_absent_scores = self._tagged.scores.flatten(0, 1).median(0).values

        taught_ids = [*old.taught_ids, *(sound_class.mid for sound_class in self._classes)]
        absent_scores = torch.cat([old_absent_scores, torch.full([len(self._classes)], ABSENT_SCORE)])
        return (
            PromptEncoder(old.writer, old.taught_ids, old_absent_scores),
            PromptEncoder(writer, taught_ids, absent_scores),
        )

    def _training_prompts(
        self, index: int, earlier_count: int, writer: CaptionWriter, random: Random
    ) -> list[CaptionedPrompt]:
        """One for each version of an example. `earlier_count` is how many its class already has."""
        vocabulary = writer.vocabulary
        captions = [vocabulary.encode(caption.split()) for caption in self._examples[index].captions]
        label_words = split_words(self._class_of(index).label)[:MAX_WORDS]
        has_label = bool(label_words) and vocabulary.can_write("label")
        prompts = []
        for number, scores in enumerate(self._tagged.scores[index], start=earlier_count):
            if has_label and style_at(number) == "label":
                tokens = vocabulary.encode(label_words, "label")
            else:
                tokens = random.choice(captions)
            prompts.append(CaptionedPrompt(prompt_of(scores, writer.class_ids, random), tokens))
        return prompts

    def _validation_prompt(
        self, index: int, head: TaughtHead, writer: CaptionWriter, random: Random
    ) -> CaptionedPrompt:
        new_scores = head(self._tagged.embeddings[index, 0]).sigmoid()
        scores = torch.cat([self._tagged.scores[index, 0], new_scores])
        tokens = writer.vocabulary.encode(self._examples[index].captions[0].split())
        return CaptionedPrompt(prompt_of(scores, writer.class_ids, random), tokens)

    def _compare_and_save(self, head: TaughtHead, writer: CaptionWriter) -> dict[str, Any]:
        names = [sound_class.label for sound_class in self._classes]
        card = _CARD.format(base=self._old_captioner.name, names=", ".join(names))

        trial_folder = self._run.folder / "cache" / "model"
        save_model(extend_model(self._old_model, self._classes, head, writer), trial_folder, card=card)
        trial = Captioner(trial_folder, device=self._processes.device.type, precision="float32")
        comparison = self._compare(trial)
        shutil.rmtree(trial_folder, ignore_errors=True)

        # Examples are scarce, so after the comparison the head is fitted to the held-out ones too.
        final_head = self._fit_head(torch.ones_like(self._is_held_out))
        final = extend_model(self._old_model, self._classes, final_head, writer)
        extras = {BACKGROUND: self._recorded_background.serialise()} if self._recorded_background else {}
        save_model(final, self._run.model, card=card, extras=extras)
        return {"sounds": names, "held_out": bool(self._is_held_out.any()), "examples": comparison}

    def _compare(self, new_captioner: Captioner) -> list[dict[str, Any]]:
        """Both models' captions for the held-out examples or, if there are none, for the training ones."""
        held_out = self._is_held_out.nonzero().flatten().tolist()
        indices = (held_out or range(len(self._examples)))[:MAX_COMPARED]
        rows = []
        for index in with_progress(indices, len(indices), "Comparing the models", self._report):
            example = self._examples[index]
            before = self._old_captioner.caption(example.path, end_s=CHECKED_S)
            after = new_captioner.caption(example.path, end_s=CHECKED_S)
            scores = {tag.mid: tag.score for tag in after.tags}
            rows.append(
                {
                    "path": str(example.path),
                    "caption": example.captions[0].capitalize(),
                    "before": before.caption,
                    "after": after.caption,
                    "recognised": scores.get(self._class_of(index).mid, 0) >= NAMED_FROM,
                }
            )
        return rows
