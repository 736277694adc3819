"""Train the built-in model's parts, and join them."""

from collections.abc import Callable
from typing import Any

from act_core.audio.acoustics import RATE_HZ
from act_core.errors import cause_of
from act_core.model_store.folder import save_model
from act_core.model_store.model import Model, ModelConfig
from act_core.model_store.presets import BUILTIN_DECODER, RESNET_ENCODER, WHISPER_ENCODER
from act_core.models.encoder import ActEncoder
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_core.runtime.executor import Executor
from act_core.runtime.placement import choose_placement
from act_core.tagging.network_tagger import NetworkTagger
from act_core.tagging.taught.background import BACKGROUND, Background
from act_training.builtin.head_trainer import HeadTrainer
from act_training.builtin.held_out import HeldOutScores
from act_training.builtin.sound.pool import load_clip_pool
from act_training.builtin.sound.scenes import SceneComposer
from act_training.builtin.tagging_loss import TaggingLoss
from act_training.builtin.text.sampler import CaptionSampler
from act_training.builtin.train_decoder import DecoderObjective
from act_training.builtin.train_resnet import ResNetObjective
from act_training.builtin.train_whisper import WhisperObjective
from act_training.data.corpus import read_clips
from act_training.errors import TrainingError
from act_training.finetune.augmentation import loudest
from act_training.finetune.embeddings import embed
from act_training.progress import Note, Report, with_progress
from act_training.runs import Run
from act_training.schema import Builtin, Schedule
from act_training.trainer.checkpoints import LAST_CHECKPOINT
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.loop import Trainer
from act_training.trainer.objective import Objective

BACKGROUND_CLIP_S = 4
_CARD = """# A rebuild of ACT Captioner's built-in model

This model writes one English sentence or a short label for a sound, and scores AudioSet's classes.

- **Tagger:** two ACT encoders and a joint head, trained on {clips:,} labelled clips and on synthetic sounds.
  One encoder has a ResNet stem, initialised from {resnet}.
  The other has a Whisper stem, initialised from {whisper}.
- **Decoder:** trained on the corpus's captions, and on captions composed from model-written phrases.

Its accuracy has not been measured. The project's docs/built-in-model.md gives the commands that measure it.

## Terms

The code's licence does not cover these weights. Their terms are those of the training data and of the
pretrained stems. Some of the data behind the shipped model is for non-commercial or academic use only, and
that model's card lists each source.
"""


class BuiltinTrainer:
    """Each part is trained in a folder of its own, so a run resumes at the part that it had reached."""

    def __init__(self, recipe: Builtin, run: Run, processes: ProcessGroup, report: Report) -> None:
        self._recipe = recipe
        self._run = run
        self._processes = processes
        self._report = report
        clips = [clip for clip in read_clips(recipe.corpus, "train") if clip.labels]
        self._clips = load_clip_pool(clips, recipe.synthesis, report)
        self._composer = SceneComposer(self._clips)
        self._loss = TaggingLoss(recipe.corpus)
        self._metrics_by_part: dict[str, Any] = {}

    def train(self) -> dict[str, Any]:
        encoders = [self._train_resnet(), self._train_whisper()]
        head_trainer = HeadTrainer(encoders, self._recipe, self._run, self._processes, self._report)
        held_out = head_trainer.cross_validate()
        self._metrics_by_part["head"] = head_trainer.train()
        writer = self._train_decoder(held_out).cpu()

        model = Model(ModelConfig(tagger=head_trainer.config, decoder=writer.config), audioset(), writer)
        model.tagger.load_state_dict(head_trainer.network.state_dict())
        model.untrained_ids = head_trainer.untrained_ids()
        self._processes.run_on_main(lambda: self._save(model, head_trainer.clip_count))
        return self._metrics_by_part

    def _train_resnet(self) -> ActEncoder:
        schedule = self._recipe.resnet
        objective = ResNetObjective(RESNET_ENCODER, self._composer, self._loss, schedule.seed)
        self._load_stem(objective.load_pretrained_stem, schedule.pretrained_stem, part="resnet")
        self._fit(objective, schedule, part="resnet", stage="Training the ResNet encoder")
        if schedule.second_round_epochs:
            objective.freeze_first_stage()
            changes = {
                "epochs": schedule.second_round_epochs,
                "learning_rate": schedule.second_round_rate,
                "seed": schedule.seed + 1,
            }
            second_round = schedule.model_copy(update=changes)
            self._fit(objective, second_round, part="resnet-2", stage="Training the ResNet encoder again")
        return objective.encoder

    def _train_whisper(self) -> ActEncoder:
        schedule = self._recipe.whisper
        cache = self._run.folder / "cache"
        objective = WhisperObjective(WHISPER_ENCODER, schedule, self._loss).to(self._processes.device)
        self._load_stem(objective.load_pretrained_stem, schedule.pretrained_stem, part="whisper")
        self._processes.run_on_main(lambda: objective.cache_features(self._composer, cache, self._report))
        objective.load_features(cache)
        self._fit(objective, schedule, part="whisper", stage="Training the Whisper encoder")
        return objective.encoder

    def _train_decoder(self, held_out: HeldOutScores) -> CaptionWriter:
        schedule = self._recipe.decoder
        sampler = CaptionSampler(self._recipe.corpus, schedule, held_out)
        objective = DecoderObjective(BUILTIN_DECODER, schedule, sampler)
        self._fit(objective, schedule, part="decoder", stage="Training the decoder")
        return objective.writer

    def _load_stem(self, load: Callable[[str], None], name: str | None, *, part: str) -> None:
        def load_unless_resuming() -> None:
            if not name or (self._run.folder / part / LAST_CHECKPOINT).exists():
                return
            self._report(Note(f"Loading {name}. The first time, it is downloaded from the model hub."))
            try:
                load(name)
            except Exception as error:  # the hub's errors vary by release
                cause = cause_of(error).partition("\n")[0]
                raise TrainingError(f"{part}.pretrained_stem = {name}: {cause}") from error

        self._processes.run_on_main(load_unless_resuming)

    def _fit(self, objective: Objective, schedule: Schedule, *, part: str, stage: str) -> None:
        trainer = Trainer(objective, schedule, self._run.folder / part, self._processes)
        self._metrics_by_part[part] = trainer.fit(self._report, stage)

    def _save(self, model: Model, clip_count: int) -> None:
        """With the training clips' embeddings, which fine-tuning uses as negative examples."""
        waves = [loudest(clip.wave, BACKGROUND_CLIP_S * RATE_HZ) for clip in self._clips if clip.is_recorded]
        executor = Executor(model, choose_placement(precision="float32"))
        tagger = NetworkTagger(model.tagger, model.ontology.ids, executor)
        embeddings = embed(tagger, with_progress(waves, len(waves), "Embedding the clips", self._report))
        extras = {BACKGROUND: Background.of(embeddings).serialise()}
        card = _CARD.format(
            clips=clip_count,
            resnet=self._recipe.resnet.pretrained_stem or "random weights",
            whisper=self._recipe.whisper.pretrained_stem or "random weights",
        )
        save_model(model, self._run.model, card=card, compact=True, extras=extras)
