"""Every value that a recipe can set. docs/training.md explains them."""

import os
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from act_core.models.config import Count, Frozen, Size, TransformerConfig
from act_core.options import LIMITS, Options


def _not_empty(value: object) -> object:
    if isinstance(value, str) and not value.strip():  # or it would mean the working folder
        raise ValueError("it is empty, and must name a file or a folder")
    return value


def _absolute(path: Path) -> Path:
    """So that a run resumes from any working folder."""
    return Path(os.path.abspath(path.expanduser()))  # noqa: PTH100


def _absolute_if_path(name: str) -> str:
    """A name that is a file or a folder becomes its absolute path."""
    path = Path(name).expanduser()
    is_reserved = name in ("scratch", "builtin", "efficientat")
    return str(path.resolve()) if path.exists() and not is_reserved else name


Location = Annotated[Path, BeforeValidator(_not_empty), AfterValidator(_absolute)]
Share = Annotated[float, Field(ge=0, lt=1)]
NameOrPath = Annotated[str, Field(min_length=1), AfterValidator(_absolute_if_path)]


class DataSource(Frozen):
    """A table or a folder of examples."""

    path: Location
    audio: Location | None = None  # where a table's files are, if not under its own folder
    folders: tuple[str, ...] | None = None  # only these subfolders of a folder
    split: str | None = None  # only the rows with this in their `split` column
    limit: PositiveInt | None = None  # a fixed random sample of this many


def expand_source(value: object) -> object:
    """In a recipe, a plain path is short for {path = ...}."""
    return {"path": value} if isinstance(value, str) else value


SourceOrPath = Annotated[DataSource, BeforeValidator(expand_source)]


class Data(Frozen):
    train: SourceOrPath
    validation: SourceOrPath | None = None
    test: SourceOrPath | None = None
    held_out: float = Field(default=0.1, gt=0, lt=1)  # of `train`, where there is no `validation`
    compose_captions: bool = False  # for examples that have only AudioSet labels
    exclude: tuple[Location, ...] = ()  # tables whose clips are left out of training
    exclude_audiocaps: bool = True  # keeps its validation and test clips out of a tagger's training
    terms: str | None = None  # of the data, for the model's card
    cache: Location | None = None


class Schedule(Frozen):
    epochs: PositiveInt
    steps_per_epoch: PositiveInt | None = None  # None: one pass over the examples
    batch_size: PositiveInt  # over all processes
    micro_batch_size: PositiveInt | None = None  # the most in one pass; gradients accumulate over the rest
    optimiser: Literal["adam", "adamw"] = "adam"
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 0
    max_gradient_norm: PositiveFloat = 2
    warm_up_epochs: NonNegativeFloat = 0
    decay: Literal["step", "cosine"] = "step"
    decay_every_epochs: PositiveInt = 10
    decay_factor: float = Field(default=0.1, gt=0, le=1)
    patience: PositiveInt | None = None  # stop after this many epochs that beat no earlier one
    precision: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    seed: int = Field(default=0, ge=0)
    save_minutes: NonNegativeFloat = 5


class EncoderRecipe(TransformerConfig):
    kind: Literal["act", "cnn", "rnn"] = "act"
    start: NameOrPath = "scratch"
    dropout: Share = 0
    frozen: bool = False


class DecoderRecipe(TransformerConfig):
    kind: Literal["transformer", "rnn"] = "transformer"
    feed_forward: Size
    dropout: Share = 0
    word2vec: bool = True


class SpecAugment(Frozen):
    time_masks: int = Field(default=2, ge=0)
    frames: int = Field(default=64, ge=0, le=500)
    frequency_masks: int = Field(default=2, ge=0)
    bands: int = Field(default=8, ge=0, le=64)


class Tagging(Frozen):
    targets: ClassVar[Literal["labels"]] = "labels"
    kind: Literal["tagging"]
    data: Data
    encoder: EncoderRecipe
    augment: SpecAugment = SpecAugment()
    schedule: Schedule


class Captioning(Frozen):
    targets: ClassVar[Literal["captions"]] = "captions"
    kind: Literal["captioning"]
    data: Data
    encoder: EncoderRecipe
    decoder: DecoderRecipe
    augment: SpecAugment = SpecAugment()
    schedule: Schedule
    label_smoothing: Share = 0.1
    beam_size: int = Field(default=Options.beam_size, ge=1, le=LIMITS["beam_size"][-1])


class Comparison(Frozen):
    """Several runs, in order. Each extends a recipe, first with the settings of its kind, then its own."""

    kind: Literal["comparison"]
    # "{name}" in any value stands for one of these, and "{output}" for the run's folder.
    paths: dict[str, NameOrPath]
    tagging: dict[str, Any] = Field(default_factory=dict)
    captioning: dict[str, Any] = Field(default_factory=dict)
    runs: dict[Annotated[str, Field(pattern=r"^\w[\w+-]*$")], dict[str, Any]]


Teach = Literal["auto", "sounds", "style"]


class FineTuning(Frozen):
    kind: Literal["finetune"]
    examples: SourceOrPath
    test: SourceOrPath | None = None  # None: some examples are held out
    model: NameOrPath | None = None  # None: the default model
    teach: Teach = "auto"
    categories: dict[str, str] = Field(default_factory=dict)  # UCS CatIDs, by the new sounds' names
    held_out: Share = 0.2
    library: Location | None = None  # a library or a folder, to train against. None: the app's library
    library_size: int = Field(default=1_000, ge=0, le=100_000)  # how many of its sounds are sampled
    synthetic: int = Field(default=300, ge=1, le=10_000)  # how many synthetic sounds it is trained against
    variations: Count  # augmented copies of each example
    replays: PositiveInt  # random sets of tags, for which the decoder must keep its old captions
    schedule: Schedule


class Synthesis(Frozen):
    """The shares are of all the clips that are drawn."""

    clips_each: PositiveInt  # of each kind of signal, and each instrument
    sound_font: Location | None = None  # General MIDI's; without one there is no music
    signal_share: Share
    music_share: Share
    crowd_share: Share


class ResNetSchedule(Schedule):
    pretrained_stem: str | None = None  # a timm name
    second_round_epochs: int = Field(default=0, ge=0)  # the schedule again, with the first stage frozen
    second_round_rate: PositiveFloat = 7e-4


class WhisperSchedule(Schedule):
    pretrained_stem: str | None = None  # a hub id
    scenes: PositiveInt
    dropout: Share


class HeadSchedule(Schedule):
    scenes: PositiveInt
    dropout: Share
    folds: int = Field(ge=2, le=10)  # of the cross-validation


class BuiltinDecoder(Schedule):
    composed_share: Share  # of each batch; the rest are the scenes that people described
    label_share: Share  # of each batch, written as short labels
    min_word_count: PositiveInt
    attention_weight: NonNegativeFloat = 0


class Builtin(Frozen):
    kind: Literal["builtin"]
    corpus: Location
    synthesis: Synthesis
    resnet: ResNetSchedule
    whisper: WhisperSchedule
    head: HeadSchedule
    decoder: BuiltinDecoder


Recipe = Tagging | Captioning | Comparison | FineTuning | Builtin
