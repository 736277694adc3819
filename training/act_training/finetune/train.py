"""Fine-tuning from end to end: examples in, and out a model and its captions beside the old one's."""

import shutil
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from act_core import Captioner
from act_core.captioning.selection import Selector
from act_core.model_store.catalogue import find_model
from act_core.model_store.folder import save_model
from act_core.models.vocabulary import split_words
from act_core.ontology import Ontology
from act_core.tagging.taught.background import BACKGROUND, Background
from act_core.tagging.taught.fitting import fit_head
from act_core.tagging.taught.head import ABSENT_SCORE, NAMED_FROM, TaughtHead
from act_training.data.check import CHECKED_S
from act_training.data.splits import fingerprint, tell_problems
from act_training.errors import TrainingError
from act_training.finetune.augmentation import synthesise
from act_training.finetune.embeddings import embed, hear_examples
from act_training.finetune.grouping import MOST_WORDS, Lesson, find_lessons
from act_training.finetune.objective import Said, WordingObjective, replay, style_of
from act_training.finetune.prompts import Prompter, imagine, prompt_of
from act_training.finetune.resizing import grow_model, grow_writer, hastened, new_classes
from act_training.progress import Note, Report, counted
from act_training.runs import Run
from act_training.schema import FineTuning
from act_training.trainer.distributed import Team
from act_training.trainer.loop import Trainer

# Real sounds come closer to a new class than synthetic ones do, so with those it must be far surer.
MARGINS = {"recorded": 1.5, "synthetic": -2.0}
SYNTHETIC_PER_VARIATION = 25
MOST_COMPARED = 60
_CARD = "# {base}, fine-tuned\n\nIt was taught: {names}. The terms of {base} apply to it.\n"


class FineTuner:
    def __init__(
        self, recipe: FineTuning, run: Run, team: Team, report: Report, lessons: list[Lesson]
    ) -> None:
        self._recipe, self._run, self._team, self._report = recipe, run, team, report
        self._old = Captioner(recipe.model, device=team.device.type, precision="float32")
        self._classes = new_classes(self._old.pipeline.ontology, (lesson.name for lesson in lessons))
        self._examples = [example for lesson in lessons for example in lesson.examples]
        self._lesson_of = torch.tensor([at for at, lesson in enumerate(lessons) for _ in lesson.examples])
        held = {example.path for lesson in lessons for example in lesson.held_out(recipe.held_out)}
        self._held = torch.tensor([example.path in held for example in self._examples])
        self._heard = hear_examples(
            self._old.pipeline.tagger,
            self._examples,
            recipe.variations,
            recipe.schedule.seed,
            run.folder / "cache",
            report,
        )
        self._recorded = Background.load(find_model(recipe.model)[1])
        self._background = self._recorded or self._synthetic_background()

    def run(self) -> dict[str, Any]:
        head = self._fit_head(~self._held)
        objective = self._objective(head)
        with hastened(objective.writer, self._old.pipeline.model.writer):
            trainer = Trainer(objective, self._recipe.schedule, self._run.folder, self._team)
            trainer.fit(self._report, "Learning the words")
        return self._team.lead(lambda: {**self._conclude(head, objective), "history": trainer.history})

    def _synthetic_background(self) -> Background:
        tagger, random = self._old.pipeline.tagger, np.random.default_rng(self._recipe.schedule.seed)
        count = SYNTHETIC_PER_VARIATION * self._recipe.variations
        turns = counted(range(count), count, "Listening to other sounds", self._report)
        rows = embed(tagger, (synthesise(tagger.rate_hz, random) for _ in turns))
        embeddings = torch.from_numpy(rows[:, len(tagger.class_ids) :])
        return Background.of(embeddings, also_spanning=self._heard.embeddings[~self._held].flatten(0, 1))

    def _fit_head(self, chosen: Tensor) -> TaughtHead:
        embeddings = self._heard.embeddings[chosen]
        classes = self._lesson_of[chosen].repeat_interleave(embeddings.shape[1])
        margin = MARGINS["recorded" if self._recorded else "synthetic"]
        return fit_head(embeddings.flatten(0, 1), classes, self._background, margin=margin)

    def _objective(self, head: TaughtHead) -> WordingObjective:
        old, random = self._old.pipeline.model, Random(self._recipe.schedule.seed)
        known, scores = len(old.ontology), self._heard.scores
        torch.manual_seed(self._recipe.schedule.seed)
        words = [split_words(sound.label) for sound in self._classes]
        for example, lesson in zip(self._examples, self._lesson_of.tolist(), strict=True):
            words[lesson] += " ".join(example.captions).split()
        new_ids = [sound.mid for sound in self._classes]
        writer = grow_writer(old.writer.to(self._team.device), dict(zip(new_ids, words, strict=True)))
        floor = torch.cat(
            [scores.flatten(0, 1).median(0).values, torch.full([len(self._classes)], ABSENT_SCORE)]
        )

        new: list[list[Said]] = [[] for _ in self._classes]
        held_out = []
        for at, example in enumerate(self._examples):
            lesson = int(self._lesson_of[at])
            captions = [writer.vocabulary.encode(caption.split()) for caption in example.captions]
            if self._held[at]:
                whole = torch.cat([scores[at, 0], head(self._heard.embeddings[at, 0]).sigmoid()])
                held_out.append(Said(prompt_of(whole, writer.class_ids, random), captions[0]))
            else:
                name = split_words(self._classes[lesson].label)[:MOST_WORDS]
                for row in scores[at]:
                    as_label = (
                        style_of(len(new[lesson])) == "label"
                        and name
                        and writer.vocabulary.can_write("label")
                    )
                    tokens = writer.vocabulary.encode(name, "label") if as_label else random.choice(captions)
                    new[lesson].append(
                        Said(prompt_of(row, writer.class_ids, random), tokens, new_ids[lesson])
                    )
        # The examples' old tags are replayed too: without the new class, they must mean what they did.
        own = [said.prompt for lesson in new for said in lesson]
        prompts = imagine(self._recipe.replays, old.ontology.ids, random) + random.sample(
            own, min(len(own), self._recipe.replays // 2)
        )
        before = Prompter(old.writer, Selector(old.ontology, old.taught_ids), floor[:known])
        selector = Selector(Ontology([*old.ontology, *self._classes]), [*old.taught_ids, *new_ids])
        replays = replay(before, prompts, self._report)
        objective = WordingObjective(
            Prompter(writer, selector, floor), before, new=new, replays=replays, held_out=held_out
        )
        objective.fingerprint = self._old.name + fingerprint(self._examples)
        return objective

    def _conclude(self, head: TaughtHead, objective: WordingObjective) -> dict[str, Any]:
        old, writer = self._old.pipeline.model, objective.writer.cpu()
        names = ", ".join(sound.label for sound in self._classes)
        card = _CARD.format(base=self._old.name, names=names)
        extras = {BACKGROUND: self._recorded.serialise()} if self._recorded else {}
        trial = self._run.folder / "cache" / "model"
        save_model(grow_model(old, self._classes, head, writer), trial, card=card)
        compared = self._compare(Captioner(trial, device=self._team.device.type, precision="float32"))
        # Examples are scarce, so those held out are learnt too, once they have been the test.
        final = grow_model(old, self._classes, self._fit_head(torch.ones_like(self._held)), writer)
        save_model(final, self._run.model, card=card, extras=extras)
        shutil.rmtree(trial)
        return {
            "sounds": [sound.label for sound in self._classes],
            "held_out": bool(self._held.any()),
            "examples": compared,
        }

    def _compare(self, new: Captioner) -> list[dict[str, Any]]:
        chosen = (
            (self._held if self._held.any() else ~self._held).nonzero().flatten().tolist()[:MOST_COMPARED]
        )
        rows = []
        for at in counted(chosen, len(chosen), "Comparing the models", self._report):
            example, sound = self._examples[at], self._classes[int(self._lesson_of[at])]
            before, after = (
                captioner.caption(example.path, end_s=CHECKED_S) for captioner in (self._old, new)
            )
            recognised = any(tag.mid == sound.mid and tag.score >= NAMED_FROM for tag in after.tags)
            texts = {
                "caption": example.captions[0].capitalize(),
                "before": before.caption,
                "after": after.caption,
            }
            rows.append({"path": str(example.path), **texts, "recognised": recognised})
        return rows


def fine_tune(recipe: FineTuning, run: Run, team: Team, report: Report) -> dict[str, Any]:
    def find() -> list[Lesson]:
        lessons, problems = find_lessons(recipe.examples, report)
        tell_problems(problems, run.folder / "problems.txt", report)
        if not lessons:
            raise TrainingError(f"{recipe.examples.path}: there are no examples that can be used")
        report(
            Note(
                "Sounds to learn: "
                + ", ".join(f"{lesson.name} ({len(lesson.examples)})" for lesson in lessons)
            )
        )
        return lessons

    return FineTuner(recipe, run, team, report, team.lead(find)).run()
