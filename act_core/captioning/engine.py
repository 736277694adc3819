"""Runs a model on a device: windows to hearings, and passages to captions. Files and live mode share it."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from threading import RLock
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.captioning.evidence import Hearing, Passage, Scores
from act_core.captioning.selection import Choice, Selector, track_of
from act_core.captioning.writing import write
from act_core.models.bridges import Sound, TagBridge
from act_core.models.decoder import Memory
from act_core.models.model import Model
from act_core.models.taggers import Tagging
from act_core.options import Options, Style
from act_core.runtime import int8
from act_core.runtime.memory import keep_freed_memory
from act_core.runtime.placement import Placement, is_out_of_memory, on_cpu
from act_core.runtime.threads import share_out
from act_core.timeline import FUNCTION_WORDS, SILENCE, STEP_S, Alternative, WordAttention

CPU_BATCH, GPU_BATCH = 16, 64
CORE_BATCH = 4  # windows in one pass on one core

Item = TypeVar("Item")
Result = TypeVar("Result")


class Engine:
    def __init__(self, model: Model, placement: Placement) -> None:
        self.model, self.placement = model.eval(), placement
        self.batch_size = CPU_BATCH if placement.device == "cpu" else GPU_BATCH
        keep_freed_memory()
        self.notices: list[str] = []  # what the user should be told of falling back
        self._lock = RLock()  # falling back moves the model, so one batch runs at a time
        self._taught = sum(model.config.taught)
        self._selector = Selector(model.classes, taught=self._taught)
        self._placed_on: str | None = None
        if placement.precision == "int8":
            int8.quantise(model.tagger)

    def hear(self, waves: Sequence[Samples], *, max_gain_db: float = level.MAX_GAIN_DB) -> list[Hearing]:
        """Tag windows at the tagger's rate. Only equal lengths share a batch, so none affects another."""
        tagger, classes = self.model.tagger, len(self.model.classes)
        step = round(STEP_S * tagger.rate_hz)
        steps = [math.ceil(len(wave) / step) for wave in waves]
        hearings = [Hearing(np.zeros(classes, np.float32), np.zeros((n, classes), np.float32)) for n in steps]
        by_length: dict[int, dict[int, Samples]] = defaultdict(dict)
        for index, wave in enumerate(waves):
            if not level.is_silent(wave):
                padded = tagger.pad(
                    level.normalise(wave, max_gain_db=max_gain_db) if tagger.normalises_level else wave
                )
                by_length[len(padded)][index] = padded
        for index, (logits, embedding) in self._tag_each(list(by_length.values())).items():
            scores = tagger.scores(logits)
            track = tagger.track(logits, scores, level.audible_steps(waves[index], step))
            hearings[index] = Hearing(scores.numpy(), track.numpy(), logits.numpy(), embedding.numpy())
        return hearings

    def describe(self, passages: Sequence[Passage], options: Options) -> list[list[Alternative]]:
        """Each passage's captions, best first."""
        audible = [passage for passage in passages if passage.logits is not None]
        captions = iter(self._batched(lambda batch: self._search(batch, options), audible))
        silence = SILENCE.lower() if options.style == "label" else SILENCE
        return [[Alternative(silence, 1.0)] if p.logits is None else next(captions) for p in passages]

    def rivals(self, passages: Sequence[Passage], options: Options) -> list[list[Alternative]]:
        """Captions of other things that each may be. The beams of one search differ only in their wording."""
        choices = [self._rival_choices(passage, options) for passage in passages]
        sounds = [[Sound(one.class_index, one.score)] for own in choices for one in own]
        greedy = replace(options, beam_size=1)
        found = iter(self._batched(lambda batch: self._write(self._memory((), batch), batch, greedy), sounds))
        return [
            [replace(best, score=best.score * one.score) for one, [best] in zip(own, found, strict=False)]
            for own in choices
        ]

    def attend(self, passage: Passage, caption: str, style: Style = "sentence") -> tuple[WordAttention, ...]:
        """Where the decoder listened for each word that names something in its caption of `passage`."""
        vocabulary = self.model.writer.vocabulary
        words = [word if word in vocabulary.ids else word.lower() for word in caption.split()]
        if passage.logits is None or not all(word in vocabulary.ids for word in words):
            return ()
        [attention] = self._batched(
            lambda batch: self._attention(batch, vocabulary.encode(words, style)), [passage]
        )
        if isinstance(self.model.writer.bridge, TagBridge):
            tracks = np.stack([track_of(choice, passage) for choice in self._selector.choose(passage.scores)])
            first, heat = passage.steps.start, attention @ (tracks / tracks.max(1, keepdims=True).clip(1e-9))
        else:
            starts = np.arange(1, attention.shape[1], self.model.tagger.tokens_per_step)
            first = passage.logits_from
            heat = np.add.reduceat(attention, starts, axis=1)[:, : passage.steps.stop - first]
        heat = (heat / heat.max(1, keepdims=True).clip(1e-9)).astype("<f2")
        named = zip(words, heat, strict=False)  # the last row is the end token's
        return tuple(
            WordAttention(word, first * STEP_S, row.tobytes())
            for word, row in named
            if word not in FUNCTION_WORDS
        )

    def _rival_choices(self, passage: Passage, options: Options) -> list[Choice]:
        if passage.logits is None or self.model.writer.config.bridge != "tag" or options.beam_size == 1:
            return []
        choices = list(islice(self._selector.rivals(passage.scores), options.beam_size))
        return choices if len(choices) > 1 or passage.uncertain else []

    def _tag_each(self, groups: list[dict[int, Samples]]) -> dict[int, tuple[Tensor, Tensor]]:
        """On the CPU each core takes windows of its own, which is faster than all sharing each window."""

        def tag(group: dict[int, Samples]) -> dict[int, tuple[Tensor, Tensor]]:
            return dict(zip(group, self._batched(self._tag, [*group.values()]), strict=True))

        if self.placement.device != "cpu":
            return dict(ChainMap(*map(tag, groups)))
        size = min(CORE_BATCH, max(1, sum(map(len, groups)) // torch.get_num_threads()))
        shares = [
            dict([*group.items()][at : at + size]) for group in groups for at in range(0, len(group), size)
        ]
        shares.sort(key=lambda share: -sum(map(len, share.values())))
        return dict(ChainMap(*share_out(tag, shares)))

    def _tag(self, waves: Sequence[Samples]) -> list[tuple[Tensor, Tensor]]:
        device, precision = self.placement.device, self.placement.precision
        batch = torch.from_numpy(np.stack(waves))
        batch = batch.pin_memory().to(device, non_blocking=True) if device == "cuda" else batch.to(device)
        log_mel = self.model.tagger.front_end(batch)
        tagging: Tagging | None = None
        if precision in ("float16", "bfloat16"):
            with torch.autocast(device, getattr(torch, precision)):
                tagging = self.model.tagger(log_mel)
        if tagging is None or not tagging.logits.isfinite().all():  # half precision can overflow
            tagging = self.model.tagger(log_mel)
        return list(zip(tagging.logits.float().cpu(), tagging.embedding[:, 0].float().cpu(), strict=True))

    def _sounds(self, passages: Sequence[Passage]) -> list[list[Sound]]:
        """For the tag bridge. The paper's takes none."""
        return list(map(self._selector.sounds, passages)) if self.model.writer.config.bridge == "tag" else []

    def _memory(self, passages: Sequence[Passage], sounds: Sequence[Sequence[Sound]]) -> Memory:
        bridge = self.model.writer.bridge
        if isinstance(bridge, TagBridge):
            return bridge.forward(sounds)
        logits = [torch.as_tensor(passage.logits, device=self.placement.device) for passage in passages]
        tokens = torch.nn.utils.rnn.pad_sequence(logits, batch_first=True)
        if self._taught:  # their rows were fitted to the class token, and mean little for a patch
            tokens[:, 1:, -self._taught :] = tokens[:, :1, -self._taught :]
        present = torch.arange(tokens.shape[1]) < torch.tensor([[len(clip)] for clip in logits])
        return bridge.forward(tokens)._replace(present=present.to(tokens.device))

    def _search(self, passages: Sequence[Passage], options: Options) -> list[list[Alternative]]:
        sounds = self._sounds(passages)
        return self._write(self._memory(passages, sounds), sounds, options)

    def _write(
        self, memory: Memory, sounds: Sequence[Sequence[Sound]], options: Options
    ) -> list[list[Alternative]]:
        writer = self.model.writer
        return [
            [
                Alternative(writer.vocabulary.text(one.tokens, options.style), math.exp(one.score))
                for one in found
            ]
            for found in write(writer, memory, options, sounds)
        ]

    def _attention(self, passages: Sequence[Passage], tokens: list[int]) -> list[Scores]:
        given = torch.tensor([tokens[:-1]], device=self.placement.device)
        memory = self._memory(passages, self._sounds(passages))
        return list(self.model.writer.decoder(given, memory)[1].cpu().numpy())

    def _batched(self, run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
        """Out of GPU memory means half the batch, and at last the CPU."""
        results: list[Result] = []
        while batch := items[len(results) :][: self.batch_size]:
            with nullcontext() if self._placed_on == "cpu" else self._lock:
                try:
                    self._place()
                    with torch.inference_mode():
                        results += run(batch)
                except RuntimeError as error:
                    if self.placement.device == "cpu" or not is_out_of_memory(error):
                        raise
                    self._fall_back(len(batch))
        return results

    def _place(self) -> None:
        if self._placed_on != self.placement.device:
            self.model.to(self.placement.device)
            self._placed_on = self.placement.device

    def _fall_back(self, failed_size: int) -> None:
        if failed_size > 1:
            self.batch_size = failed_size // 2
            self.notices.append(f"the GPU ran out of memory, so the batch size is now {self.batch_size}")
        else:
            self.placement, self.batch_size = on_cpu("the GPU ran out of memory"), CPU_BATCH
            self.notices.append("the GPU ran out of memory, so the CPU took over")
