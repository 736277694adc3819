"""What a model is made of. ACT_s, ACT_m, ACT_l and the built-in model are presets over the same parts."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from act_core.audio.windows import WINDOW_S
from act_core.timeline import STEP_S

FORMAT_VERSION = 1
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


class ActConfig(TransformerConfig):
    kind: Literal["act"] = "act"
    stem: Literal["patch", "resnet18", "whisper"] = "patch"
    mel: MelConfig = MelConfig()
    normalise_level: bool = False

    @model_validator(mode="after")
    def _fits_the_tag_track(self) -> Self:
        mel, token = self.mel, self.mel.hop_size * FRAMES_PER_TOKEN[self.stem]
        tokens, rest = divmod(round(STEP_S * mel.rate_hz), token)
        fixed = self.stem == "patch" and tokens <= 16 and WINDOW_S * mel.rate_hz % token == 0
        if rest or not (fixed or (self.stem != "patch" and tokens == 1)):
            raise ValueError(f"a hop of {mel.hop_size} at {mel.rate_hz} Hz does not fit the {self.stem} stem")
        if not mel.mels <= mel.window_size <= mel.fft_size or mel.max_hz > mel.rate_hz / 2:
            raise ValueError("the spectrogram's sizes do not fit each other")
        return self


class EnsembleConfig(Frozen):
    """ACT encoders whose logits are summed, by weights that also calibrate them."""

    kind: Literal["ensemble"] = "ensemble"
    members: tuple[ActConfig, ...] = Field(min_length=1, max_length=8)
    weights: tuple[Annotated[float, Field(ge=-100, le=100)], ...]

    @model_validator(mode="after")
    def _members_agree(self) -> Self:
        if len(self.weights) != len(self.members):
            raise ValueError("each member needs one weight")
        if len({member.mel.rate_hz for member in self.members}) > 1:
            raise ValueError("the members must share a sample rate")
        return self


class EfficientAtConfig(Frozen):
    kind: Literal["efficientat"] = "efficientat"
    width_factor: float = Field(gt=0, le=4)


TaggerConfig = ActConfig | EnsembleConfig | EfficientAtConfig


class DecoderConfig(TransformerConfig):
    bridge: Literal["paper", "tag"]
    feed_forward: Size

    @property
    def least_weights(self) -> int:
        return super().least_weights + 2 * self.depth * self.width * self.feed_forward


class ModelConfig(Frozen):
    format_version: int = FORMAT_VERSION
    tagger: TaggerConfig = Field(discriminator="kind")
    decoder: DecoderConfig | None  # None borrows the built-in model's, and so improves with it
    # How many classes each fine-tuning added, after the tagger's own.
    taught: Annotated[tuple[Size, ...], Field(max_length=200)] = ()


def paper_preset(*, depth: int, heads: int) -> ModelConfig:
    return ModelConfig(
        tagger=ActConfig(width=768, depth=12, heads=12),
        decoder=DecoderConfig(bridge="paper", width=512, depth=depth, heads=heads, feed_forward=2048),
    )


RESNET_ENCODER = ActConfig(
    stem="resnet18",
    mel=MelConfig(rate_hz=16_000, window_size=800, hop_size=320, mels=96, max_hz=7_600),
    normalise_level=True,
    width=384,
    depth=2,
    heads=6,
)
WHISPER_ENCODER = ActConfig(
    stem="whisper",
    mel=MelConfig(rate_hz=16_000, fft_size=400, window_size=400, hop_size=160, mels=80, max_hz=8_000),
    normalise_level=True,
    width=320,
    depth=1,
    heads=5,
)
BUILTIN_TAGGER = EnsembleConfig(members=(RESNET_ENCODER, WHISPER_ENCODER), weights=(0.44, 0.36))
BUILTIN_DECODER = DecoderConfig(bridge="tag", width=192, depth=3, heads=4, feed_forward=768)

PRESETS = {
    "ACT_s": paper_preset(depth=2, heads=4),
    "ACT_m": paper_preset(depth=4, heads=8),
    "ACT_l": paper_preset(depth=6, heads=8),
    "builtin": ModelConfig(tagger=BUILTIN_TAGGER, decoder=BUILTIN_DECODER),
}
