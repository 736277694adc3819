"""The choices that a user makes about captioning. Light enough for `--help` to import."""

from dataclasses import dataclass

from act_core.errors import CaptionerError

FORMATS = ("text", "json", "csv", "srt", "vtt")
DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("auto", "float32", "float16", "bfloat16")
LIMITS = {"beam_size": range(1, 17), "max_words": range(1, 101), "top_tags": range(100_000)}


@dataclass(frozen=True)
class Options:
    beam_size: int = 3
    max_words: int = 22
    top_tags: int = 10

    def __post_init__(self) -> None:
        for name, allowed in LIMITS.items():
            if getattr(self, name) not in allowed:
                raise CaptionerError(f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}")
