"""Fine-tune a model on the user's examples, and compare its captions with the old model's."""

from typing import Any

import torch
from torch import Tensor

from act_core import Captioner
from act_core.atomic import staged
from act_core.errors import CaptionerError
from act_core.model_store.catalogue import find_models
from act_core.model_store.folder import WRITER, load_model, save_model
from act_core.models.growth import faster_new_rows, plain_copy
from act_core.models.weights import serialise, stored_weights
from act_core.models.writer import CaptionWriter
from act_core.tagging.taught.background import BACKGROUND, Background
from act_core.tagging.taught.head import ABSENT_SCORE, TaughtHead
from act_training.data.splits import fingerprint, report_problems
from act_training.errors import TrainingError
from act_training.finetune.card import write_card
from act_training.finetune.comparison import compare
from act_training.finetune.embeddings import Analyser
from act_training.finetune.held_out import Split, split_examples
from act_training.finetune.library_sample import sample_library
from act_training.finetune.resizing import extend_model
from act_training.finetune.sounds import SoundTeacher
from act_training.finetune.words import WordTeacher
from act_training.progress import Note, Report
from act_training.runs import Run
from act_training.schema import FineTuning
from act_training.trainer.checkpoints import LAST_CHECKPOINT, load_checkpoint
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.loop import Trainer

EXAMPLES_FOR_USUAL_SCORES = 32
FINGERPRINT_PREFIX = "lesson:"


def fine_tune(recipe: FineTuning, run: Run, processes: ProcessGroup, report: Report) -> dict[str, Any]:
    split = processes.run_on_main(lambda: _split(recipe, run, report))
    return FineTuner(recipe, run, processes, report, split).run()


def refuse_outdated_result(recipe: FineTuning, run: Run, result: dict[str, Any]) -> None:
    """Whoever adds examples and trains again must not be given the old model as if it were new."""
    try:
        split = split_examples(recipe, lambda _: None)
    except CaptionerError:  # the result outlives its examples
        return
    # A run of version 0.1.0 has no fingerprint.
    if split.lesson.captioned and result.get("fingerprint") not in (None, split.fingerprint):
        raise TrainingError(
            f"{run.folder}: the examples have changed since this run finished; choose a new --output"
        )


def _split(recipe: FineTuning, run: Run, report: Report) -> Split:
    split = split_examples(recipe, report)
    report_problems(split.lesson.problems, run.folder, report)
    if not split.lesson.captioned:
        raise TrainingError(f"{recipe.examples.path}: there are no examples that can be used")
    for line in split.describe():
        report(Note(line))
    return split


class FineTuner:
    """Fits a tagger head for the new sounds, and then trains the decoder on the captions."""

    def __init__(
        self, recipe: FineTuning, run: Run, processes: ProcessGroup, report: Report, split: Split
    ) -> None:
        self._recipe = recipe
        self._run = run
        self._processes = processes
        self._report = report
        self._split = split
        self._is_saved = False
        lesson = split.lesson

        # The examples are heard as users' sounds will be, which may be in int8. The weights are read again.
        self._old_captioner = Captioner(recipe.model, device=processes.device.type)
        _, (self._base_folder, *other_taggers) = find_models(recipe.model)
        self._old = load_model(self._base_folder)
        self._old.writer.to(processes.device)
        self._is_fused = bool(other_taggers) or self._old.config.fused
        self._background = Background.load(self._base_folder)

        self._analyser = Analyser(self._old_captioner.pipeline, run.folder / "cache", report)
        prompts = self._analyser.prompts(lesson.captioned)
        self._sounds = None
        if lesson.sounds:
            library = sample_library(recipe.library, recipe.library_size, lesson, split.test)
            self._sounds = SoundTeacher(recipe, lesson, self._analyser, self._background, library)
        self._classes = self._sounds.classes(self._old.ontology, prompts) if self._sounds else []
        self._words = WordTeacher(self._old, self._classes, prompts, self._usual_scores(), report)

    def run(self) -> dict[str, Any]:
        lesson, training = self._split.lesson, self._split.training
        head = self._sounds.fit(training) if self._sounds else None
        style = self._words.house_style(training)
        objective = self._words.objective(
            training,
            lesson.without(training.examples),
            style,
            replays=self._recipe.replays,
            seed=self._recipe.schedule.seed,
        )
        objective.fingerprint = FINGERPRINT_PREFIX + self._old_captioner.name + fingerprint(lesson.examples)
        self._processes.run_on_main(self._drop_outdated_checkpoint)
        with faster_new_rows(objective.writer, self._old.writer):
            trainer = Trainer(objective, self._recipe.schedule, self._run.folder, self._processes)
            trainer.fit(
                self._report, "Learning the words", lambda _: self._save_epoch(head, objective.writer)
            )

        def compare_and_save() -> dict[str, Any]:
            writer = objective.writer.cpu()
            self._save(head, writer)
            trial = Captioner(self._run.model, device=self._processes.device.type)
            result = compare(self._old_captioner, trial, self._split, style, self._report)
            # Examples are scarce, so after the comparison the head is fitted to the held-out ones too.
            final_head = self._sounds.fit(lesson) if self._sounds else None
            if self._sounds and final_head:
                result["false_matches"] = self._sounds.library_matches(final_head)
            self._save(final_head, writer, result)
            return result

        result = self._processes.run_on_main(compare_and_save)
        result |= {"history": trainer.history, "fingerprint": self._split.fingerprint}
        return {"sounds": [sound.name for sound in lesson.sounds], **result}

    def _drop_outdated_checkpoint(self) -> None:
        """A run that version 0.1.0 began was training another decoder, on other tokens."""
        checkpoint = self._run.folder / LAST_CHECKPOINT
        if checkpoint.exists() and not load_checkpoint(checkpoint)["fingerprint"].startswith(
            FINGERPRINT_PREFIX
        ):
            checkpoint.unlink()
            self._report(Note("Resuming with the new decoder, which learns the words from the start."))

    def _usual_scores(self) -> Tensor:
        """Of each old class. The paper's bridge reads them all, whereas a prompt has only the best."""
        if self._old.writer.config.bridge == "tag":
            return torch.full([len(self._old.ontology)], ABSENT_SCORE)
        tagged = self._analyser.variations(self._split.lesson.captioned[:EXAMPLES_FOR_USUAL_SCORES], 0, 0)
        return torch.cat([scores for scores, _ in tagged.values()]).median(0).values

    def _save_epoch(self, head: TaughtHead | None, writer: CaptionWriter) -> None:
        """So that a stopped run has a model. Only its decoder changes from epoch to epoch."""
        if self._is_saved:
            with staged(self._run.model / WRITER, durable=False) as partial:
                partial.write_bytes(serialise(stored_weights(plain_copy(writer))))
        else:
            self._save(head, plain_copy(writer))

    def _save(
        self, head: TaughtHead | None, writer: CaptionWriter, result: dict[str, Any] | None = None
    ) -> None:
        model = extend_model(self._old, self._classes, head, writer, fused=self._is_fused)
        source = self._recipe.examples.path
        card = write_card(self._old_captioner.name, self._base_folder, source, self._split.lesson, result)
        extras = {BACKGROUND: self._background.serialise()} if self._background else {}
        save_model(model, self._run.model, card=card, extras=extras)
        self._is_saved = True
