"""The shapes of the networks, as a model's config.json gives them."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from act_core.audio.windows import WINDOW_S
from act_core.timeline import STEP_S

FRAMES_PER_TOKEN = {"patch": 4, "resnet18": 16, "whisper": 32}

# Bounded, so that a damaged config is refused before anything is allocated for it.
Size = Annotated[int, Field(gt=0, le=8192)]
Count = Annotated[int, Field(gt=0, le=64)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class MelConfig(Frozen):
    rate_hz: int = Field(default=32_000, ge=8_000, le=96_000)
    fft_size: Size = 1024
    window_size: Size = 1024
    hop_size: Size = 640
    mels: Size = 64
    max_hz: float = Field(default=16_000, gt=0, le=48_000)


class TransformerConfig(Frozen):
    width: Size
    depth: Count
    heads: Count

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads do not divide a width of {self.width}")
        return self

    @property
    def least_weights(self) -> int:
        return 4 * self.depth * self.width**2


class TaggerConfig(Frozen):
    """The base of every tagger's config. `kind` names its entry in the registry of taggers."""

    kind: str

    @property
    def least_weights(self) -> int:
        """A lower bound on its number of weights, by which a damaged config is noticed."""
        return 0


class ActConfig(TransformerConfig, TaggerConfig):
    kind: Literal["act"] = "act"
    stem: Literal["patch", "resnet18", "whisper"] = "patch"
    mel: MelConfig = MelConfig()
    normalise_level: bool = False

    @model_validator(mode="after")
    def _fits_the_tag_track(self) -> Self:
        mel = self.mel
        token_samples = mel.hop_size * FRAMES_PER_TOKEN[self.stem]
        tokens_per_step, remainder = divmod(round(STEP_S * mel.rate_hz), token_samples)
        if self.stem == "patch":
            fits = tokens_per_step <= 16 and WINDOW_S * mel.rate_hz % token_samples == 0
        else:
            fits = tokens_per_step == 1
        if remainder or not fits:
            raise ValueError(f"a hop of {mel.hop_size} at {mel.rate_hz} Hz does not fit the {self.stem} stem")
        if not mel.mels <= mel.window_size <= mel.fft_size or mel.max_hz > mel.rate_hz / 2:
            raise ValueError("the spectrogram's sizes do not fit each other")
        return self


class DecoderConfig(TransformerConfig):
    bridge: Literal["paper", "tag"]
    feed_forward: Size
    cues: tuple[str, ...] = Field(default=(), max_length=8192)  # what a tag bridge reads beside the classes

    @property
    def least_weights(self) -> int:
        return super().least_weights + 2 * self.depth * self.width * self.feed_forward
