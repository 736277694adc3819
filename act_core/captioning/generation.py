"""Run a model's caption writer on tagged spans. Files and live listening share it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from act_core.captioning.selection import Choice, Selector, track_of
from act_core.captioning.spans import TaggedSpan
from act_core.captioning.writing import write
from act_core.models.bridges import Sound, TagBridge
from act_core.models.decoder import Memory
from act_core.models.weights import stored_weights, weights_hash
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology
from act_core.options import Options, Style
from act_core.runtime.executor import Executor
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import PatchLogits
from act_core.timeline import FUNCTION_WORDS, SILENCE, STEP_S, Alternative, WordAttention


class CaptionGenerator:
    def __init__(
        self, writer: CaptionWriter, ontology: Ontology, taught_ids: Collection[ClassId], executor: Executor
    ) -> None:
        self.writer = writer
        self.weights_hash = weights_hash(stored_weights(writer))
        self._selector = Selector(ontology, taught_ids)
        self._taught_count = len(taught_ids)
        self._executor = executor

    def captions(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Each span's captions, best first."""

        def search(batch: Sequence[TaggedSpan]) -> list[list[Alternative]]:
            return self._write(*self._decoder_input(batch), options)

        written = iter(self._executor.map(search, [span for span in spans if not span.is_silent]))
        silence = Alternative(SILENCE.lower() if options.style == "label" else SILENCE, 1.0)
        return [[silence] if span.is_silent else next(written) for span in spans]

    def best_caption(self, span: TaggedSpan, options: Options) -> str:
        [captions] = self.captions([span], options)
        return captions[0].caption

    def other_readings(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Captions of other sounds that each span may be. The beams of one search differ only in wording."""
        bridge = self.writer.bridge
        if not isinstance(bridge, TagBridge) or options.beam_size == 1:
            return [[] for _ in spans]

        def search(choices: Sequence[Choice]) -> list[Alternative]:
            sounds = [[Sound(choice.class_id, choice.score)] for choice in choices]
            written = self._write(bridge.forward(sounds), sounds, replace(options, beam_size=1))
            return [
                replace(best, score=best.score * choice.score)
                for choice, [best] in zip(choices, written, strict=True)
            ]

        choices_by_span = [self._other_choices(span, options.beam_size) for span in spans]
        every_choice = [choice for choices in choices_by_span for choice in choices]
        readings = iter(self._executor.map(search, every_choice))
        return [list(islice(readings, len(choices))) for choices in choices_by_span]

    def attention(self, span: TaggedSpan, caption: str, style: Style) -> list[WordAttention]:
        """Where in the span the decoder attended, for each content word of the span's caption."""
        vocabulary = self.writer.vocabulary
        words = [word if word in vocabulary.ids else word.lower() for word in caption.split()]
        if span.is_silent or not all(word in vocabulary.ids for word in words):
            return []

        def teacher_force(batch: Sequence[TaggedSpan]) -> list[Floats]:
            memory, _ = self._decoder_input(batch)
            tokens = torch.tensor([vocabulary.encode(words, style)[:-1]], device=memory.tokens.device)
            _, attention = self.writer.decoder(tokens, memory)
            return list(attention[:, : len(words)].cpu().numpy())  # the last row is the end token's

        [by_token] = self._executor.map(teacher_force, [span])
        first_step, by_step = self._attention_over_time(by_token, span)
        return [
            WordAttention(word, first_step * STEP_S, weights.astype("<f2").tobytes())
            for word, weights in zip(words, _peak_normalised(by_step), strict=True)
            if word not in FUNCTION_WORDS
        ]

    def _attention_over_time(self, by_token: Floats, span: TaggedSpan) -> tuple[int, Floats]:
        """From [words, memory tokens] to [words, steps], with the step at which those begin."""
        if isinstance(self.writer.bridge, TagBridge):
            tracks = np.stack([track_of(choice, span) for choice in self._selector.choose(span.scores)])
            return span.steps.start, by_token @ _peak_normalised(tracks)
        first_patches = np.arange(1, by_token.shape[1], _patch_logits(span).patches_per_step)
        by_step = np.add.reduceat(by_token, first_patches, axis=1)
        return span.patch_logits_step, by_step[:, : span.steps.stop - span.patch_logits_step]

    def _other_choices(self, span: TaggedSpan, count: int) -> list[Choice]:
        if span.is_silent:
            return []
        choices = list(islice(self._selector.alternatives(span.scores), count))
        return choices if len(choices) > 1 or span.uncertain else []

    def _decoder_input(self, spans: Sequence[TaggedSpan]) -> tuple[Memory, list[list[Sound]]]:
        """The bridge's output, and the sounds that it was made from. The paper's bridge takes none."""
        bridge = self.writer.bridge
        if isinstance(bridge, TagBridge):
            sounds = [self._selector.sounds(span) for span in spans]
            return bridge.forward(sounds), sounds
        device = self._executor.placement.device
        logits = [torch.as_tensor(_patch_logits(span).logits, device=device) for span in spans]
        padded = pad_sequence(logits, batch_first=True)
        if self._taught_count:  # their rows were fitted to the class token, and mean little for a patch
            padded[:, 1:, -self._taught_count :] = padded[:, :1, -self._taught_count :]
        lengths = torch.tensor([len(tokens) for tokens in logits])
        present = torch.arange(padded.shape[1]) < lengths[:, None]
        return bridge.forward(padded)._replace(present=present.to(device)), []

    def _write(
        self, memory: Memory, sounds: Sequence[Sequence[Sound]], options: Options
    ) -> list[list[Alternative]]:
        text = self.writer.vocabulary.text
        return [
            [Alternative(text(one.tokens, options.style), math.exp(one.score)) for one in hypotheses]
            for hypotheses in write(self.writer, memory, options, sounds)
        ]


def _patch_logits(span: TaggedSpan) -> PatchLogits:
    assert span.patch_logits is not None, "the paper's bridge needs a tagger that gives patch logits"
    return span.patch_logits


def _peak_normalised(rows: Floats) -> Floats:
    normalised: Floats = rows / rows.max(1, keepdims=True).clip(1e-9)
    return normalised
