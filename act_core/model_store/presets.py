"""ACT_s, ACT_m, ACT_l and the built-in model, as configs over the same parts."""

from act_core.model_store.model import ModelConfig
from act_core.models.config import ActConfig, DecoderConfig, MelConfig
from act_core.tagging.ensemble import EnsembleConfig
from act_core.tagging.joint import JointConfig


def paper_preset(*, depth: int, heads: int) -> ModelConfig:
    """The paper's encoder, with a decoder of this many layers and heads."""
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
BUILTIN_TAGGER = JointConfig(members=(RESNET_ENCODER, WHISPER_ENCODER), weights=(0.22, 0.18), head_width=512)
BUILTIN_DECODER = DecoderConfig(bridge="tag", width=192, depth=2, heads=4, feed_forward=640)

PRESETS = {
    "ACT_s": paper_preset(depth=2, heads=4),
    "ACT_m": paper_preset(depth=4, heads=8),
    "ACT_l": paper_preset(depth=6, heads=8),
    "builtin": ModelConfig(tagger=BUILTIN_TAGGER, decoder=BUILTIN_DECODER),
}


def has_builtin_encoders(config: ModelConfig) -> bool:
    return isinstance(config.tagger, EnsembleConfig) and config.tagger.members == BUILTIN_TAGGER.members
