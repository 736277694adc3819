"""The frozen encoders' tokens, which the joint head trains on. They are cached, so that a run resumes."""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from act_core.atomic import staged
from act_core.audio import level
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.tagging.ensemble import EnsembleNetwork
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.sound.scenes import Scene, SceneComposer
from act_training.progress import Report, with_progress

# How many scenes of each length a shard of the cache has. Lengths are in steps of the tag track.
SCENES_BY_LENGTH = {4: 130, 8: 70, 16: 24, 31: 8}
CLIPS_PER_SHARD = 200
MAX_LAYERS = 5  # in a scene
NO_CLIP = -1


class TokenKind(IntEnum):
    WHOLE_CLIP = 0  # the class token of a clip as it was recorded
    WHOLE_SCENE = 1
    SCENE_STEP = 2
    CLIP_STEP = 3


class Tokens(NamedTuple):
    vectors: Tensor  # [tokens, width], in half precision
    clip_numbers: Tensor  # [tokens, MAX_LAYERS]: the pool's clips that are audible in each, then `NO_CLIP`
    kinds: Tensor  # [tokens]

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        return cls(*(torch.cat(columns) for columns in zip(*parts, strict=True)))

    def by_clip(self) -> list[Tensor]:
        """For each recorded clip, in the pool's order: its class token, and then its steps'."""
        is_of_clip = (self.kinds == TokenKind.WHOLE_CLIP) | (self.kinds == TokenKind.CLIP_STEP)
        counts = self.clip_numbers[is_of_clip, 0].bincount()
        return list(self.vectors[is_of_clip].split(counts.tolist()))


class TokenCache:
    def __init__(self, network: EnsembleNetwork, pool: Sequence[PoolClip], composer: SceneComposer) -> None:
        self._network = network
        self._pool = pool
        self._composer = composer

    def tokens(self, folder: Path, *, scenes: int, seed: int, report: Report) -> Tokens:
        """Those of every recorded clip, and of about this many scenes. Missing shards are computed."""
        recorded = [number for number, clip in enumerate(self._pool) if clip.is_recorded]
        shards: dict[str, Callable[[], Tokens]] = {}
        for start in range(0, len(recorded), CLIPS_PER_SHARD):
            shards[f"clips-{start}"] = partial(self._of_clips, recorded[start : start + CLIPS_PER_SHARD])
        for number in range(math.ceil(scenes / sum(SCENES_BY_LENGTH.values()))):
            shards[f"scenes-{number}"] = partial(self._of_scenes, np.random.default_rng([seed, number]))

        folder.mkdir(parents=True, exist_ok=True)
        parts = []
        for name, compute in with_progress(shards.items(), len(shards), "Encoding clips and scenes", report):
            file = folder / f"{name}.safetensors"
            if not file.exists():
                with staged(file, durable=False) as unfinished:
                    save_file(compute()._asdict(), unfinished)
            parts.append(Tokens(**load_file(file)))
        return Tokens.joined(parts)

    def _of_clips(self, numbers: Sequence[int]) -> Tokens:
        parts = []
        for number in numbers:
            vectors = self._encode(self._pool[number].wave[: WINDOW_S * RATE_HZ])
            clip_numbers = torch.full((len(vectors), MAX_LAYERS), NO_CLIP)
            clip_numbers[:, 0] = number
            kinds = torch.full((len(vectors),), TokenKind.CLIP_STEP)
            kinds[0] = TokenKind.WHOLE_CLIP
            parts.append(Tokens(vectors, clip_numbers, kinds))
        return Tokens.joined(parts)

    def _of_scenes(self, random: np.random.Generator) -> Tokens:
        lengths = [steps for steps, count in SCENES_BY_LENGTH.items() for _ in range(count)]
        return Tokens.joined([self._of_scene(self._composer.compose(steps, random)) for steps in lengths])

    def _of_scene(self, scene: Scene) -> Tokens:
        vectors = self._encode(scene.wave)
        clip_numbers = torch.full((len(vectors), MAX_LAYERS), NO_CLIP)
        for column, (number, is_audible) in enumerate(scene.layers):
            clip_numbers[0, column] = number
            clip_numbers[1:, column][torch.from_numpy(is_audible)] = number
        kinds = torch.full((len(vectors),), TokenKind.SCENE_STEP)
        kinds[0] = TokenKind.WHOLE_SCENE
        has_sound = (clip_numbers != NO_CLIP).any(1)
        return Tokens(vectors[has_sound], clip_numbers[has_sound], kinds[has_sound])

    @torch.no_grad()
    def _encode(self, wave: Samples) -> Tensor:
        device = next(self._network.parameters()).device
        padded = torch.from_numpy(self._network.pad(level.normalise(wave)))
        return self._network.encode(padded[None].to(device)).tokens[0].half().cpu()
