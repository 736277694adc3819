"""The joint head's part of a rebuild: tokens, cross-validation by source, and the head that ships."""

from collections.abc import Collection, Sequence

import numpy as np
import torch

from act_core.model_store.presets import BUILTIN_TAGGER
from act_core.models.encoder import ActEncoder
from act_core.ontology import ClassId, audioset
from act_core.tagging.joint import JointNetwork
from act_training.builtin.head_targets import HeadTargets, trainable_cat_ids
from act_training.builtin.head_tokens import TokenCache
from act_training.builtin.held_out import HELD_OUT_SCORES, HeldOutScores, folds_by_source
from act_training.builtin.sound.everyday_scenes import EverydayComposer
from act_training.builtin.sound.pool import load_clip_pool
from act_training.builtin.tagging_loss import TaggingLoss
from act_training.builtin.train_head import HeadObjective, token_probabilities
from act_training.data.corpus import read_clips, read_label_sets, with_ancestors
from act_training.progress import Report
from act_training.runs import Run
from act_training.schema import Builtin
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.loop import Trainer

NEW_TABLES = ("everyday.csv", "effects.csv")  # the encoders do not train on these


class HeadTrainer:
    def __init__(
        self,
        encoders: Sequence[ActEncoder],
        recipe: Builtin,
        run: Run,
        processes: ProcessGroup,
        report: Report,
    ) -> None:
        self._schedule = recipe.head
        self._run = run
        self._processes = processes
        self._report = report
        old_clips = read_clips(recipe.corpus, "train")
        new_clips = [clip for table in NEW_TABLES for clip in read_clips(recipe.corpus, "train", table)]
        clips = old_clips + new_clips
        self._files = [clip.path.relative_to(recipe.corpus).as_posix() for clip in clips]
        self.clip_count = len(clips)
        self._new = range(len(old_clips), len(clips))
        self.pool = load_clip_pool(clips, recipe.synthesis, report)

        self.config = BUILTIN_TAGGER.model_copy(update={"cat_ids": trainable_cat_ids(self.pool)})
        self.network = JointNetwork(self.config, len(audioset())).to(processes.device).eval()
        for index, encoder in enumerate(encoders):
            self.network.get_submodule(f"members.{index}.encoder").load_state_dict(encoder.state_dict())
        self._targets = HeadTargets(self.pool, self.config.cat_ids, TaggingLoss(recipe.corpus).plausibility)

        cache = TokenCache(
            self.network, self.pool, EverydayComposer(self.pool, read_label_sets(recipe.corpus))
        )
        self._tokens = processes.run_on_main(
            lambda: cache.tokens(
                run.folder / "tokens", scenes=recipe.head.scenes, seed=recipe.head.seed, report=report
            )
        )

    def train(self) -> dict[str, float]:
        """Train `network`'s head on every clip."""
        objective, metrics = self._fit(held_out=(), part="head", stage="Training the joint head")
        self.network.joint.load_state_dict(objective.head.state_dict())
        return metrics

    def untrained_ids(self) -> list[ClassId]:
        trained_ids = with_ancestors(label for clip in self.pool for label in clip.labels)
        return [class_id for class_id in audioset().ids if class_id not in trained_ids]

    def cross_validate(self) -> HeldOutScores:
        by_clip = self._tokens.by_clip()
        scores = np.zeros((len(by_clip), len(audioset())), np.float32)
        categories = np.zeros((len(by_clip), len(self.config.cat_ids)), np.float32)
        folds = folds_by_source(self.pool, self._new, self._schedule.folds)
        for index, fold in enumerate(folds):
            stage = f"Cross-validating the joint head, fold {index + 1} of {len(folds)}"
            objective, _ = self._fit(held_out=fold, part=f"head-fold-{index}", stage=stage)
            old_share = range(index, self._new.start, len(folds))
            with torch.no_grad():
                for number in (*old_share, *fold):
                    logits, category_logits = objective.logits(by_clip[number])
                    scores[number] = self.network.scores(logits).cpu()
                    categories[number] = category_logits[0].softmax(0).cpu()
        held_out = HeldOutScores(self._files, scores, self.config.cat_ids, categories)
        self._processes.run_on_main(lambda: held_out.save(self._run.folder / HELD_OUT_SCORES))
        return held_out

    def _fit(
        self, *, held_out: Collection[int], part: str, stage: str
    ) -> tuple[HeadObjective, dict[str, float]]:
        probabilities = token_probabilities(self._tokens, self.pool, new=self._new, held_out=held_out)
        objective = HeadObjective(
            self.network, self.config, self._schedule, self._tokens, self._targets, probabilities
        )
        trainer = Trainer(objective, self._schedule, self._run.folder / part, self._processes)
        return objective, trainer.fit(self._report, stage)
