"""Run a model's caption writer on tagged spans. Files and live listening share it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from act_core.captioning.beside_taught import joined, sounds_beside
from act_core.captioning.cues import TAGS_READ, cues_of_class, read_cues, track_of
from act_core.captioning.readings import Readings
from act_core.captioning.spans import TaggedSpan
from act_core.captioning.support import UNRELATED, TagSupport
from act_core.captioning.writing import write
from act_core.models.bridges import Cue, TagBridge
from act_core.models.decoder import Memory
from act_core.models.spelling import is_mark
from act_core.models.vocabulary import tokens_of
from act_core.models.weights import stored_weights, weights_hash
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology
from act_core.options import Options, Style
from act_core.runtime.executor import Executor
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import PatchLogits
from act_core.timeline import FUNCTION_WORDS, SILENCE, STEP_S, Alternative, WordAttention

UNTIMED_WEIGHT = 0.01  # in the attention over time, of a category or an attribute beside a tag


class CaptionGenerator:
    def __init__(
        self, writer: CaptionWriter, ontology: Ontology, taught_ids: Collection[ClassId], executor: Executor
    ) -> None:
        self.writer = writer
        self.weights_hash = weights_hash(stored_weights(writer))
        self._ontology = ontology
        self._taught_ids = taught_ids
        self._readings = Readings(ontology, taught_ids)
        self._executor = executor
        self._support = TagSupport(ontology, taught_ids)
        self._class_captions: dict[tuple[Style, int], dict[ClassId, Alternative]] = {}  # by word limit too

    def captions(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Each span's captions, best first."""

        def search(batch: Sequence[TaggedSpan]) -> list[list[Alternative]]:
            return self._write(self._memory(batch), options)

        audible = [span for span in spans if not span.is_silent]
        ranked = self._ranked_by_support(audible, self._executor.map(search, audible), options)
        written = (self._with_sounds_beside(*pair, options) for pair in zip(audible, ranked, strict=True))
        silence = Alternative(SILENCE.lower() if options.style == "label" else SILENCE, 1.0)
        return [[silence] if span.is_silent else next(written) for span in spans]

    def best_caption(self, span: TaggedSpan, options: Options) -> str:
        [captions] = self.captions([span], options)
        return captions[0].caption

    def other_readings(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Captions of other sounds that each span may be. The beams of one search differ only in wording."""
        if not isinstance(self.writer.bridge, TagBridge) or options.beam_size == 1:
            return [[] for _ in spans]
        by_span = [self._readings_of(span, options.beam_size) for span in spans]
        captions = self._captions_of_classes({one.name for readings in by_span for one in readings}, options)
        return [
            [replace(captions[one.name], score=captions[one.name].score * one.score) for one in readings]
            for readings in by_span
        ]

    def attention(
        self, spans: Sequence[TaggedSpan], captions: Sequence[str], style: Style
    ) -> list[list[WordAttention]]:
        """Where in each span the decoder attended, for each content word of the span's caption."""
        vocabulary = self.writer.vocabulary
        words = [
            [word if word in vocabulary.ids else word.lower() for word in tokens_of(caption, style)]
            for caption in captions
        ]

        def teacher_force(rows: Sequence[int]) -> list[list[WordAttention]]:
            memory = self._memory([spans[row] for row in rows])
            tokens = [torch.tensor(vocabulary.encode(words[row], style)[:-1]) for row in rows]
            padded = pad_sequence(tokens, batch_first=True).to(memory.tokens.device)
            attention = self.writer.decoder(padded, memory)[1].cpu().numpy()
            return [
                self._word_attention(words[row], by_token[: len(words[row]), :present], spans[row])
                for row, by_token, present in zip(
                    rows, attention, memory.present.sum(1).tolist(), strict=True
                )
            ]

        rows = [
            row
            for row, span in enumerate(spans)
            if not span.is_silent and all(word in vocabulary.ids for word in words[row])
        ]
        found = dict(zip(rows, self._executor.map(teacher_force, rows), strict=True))
        return [found.get(row, []) for row in range(len(spans))]

    def _word_attention(
        self, words: Sequence[str], by_token: Floats, span: TaggedSpan
    ) -> list[WordAttention]:
        first_step, by_step = self._attention_over_time(by_token, span)
        return [
            WordAttention(word, first_step * STEP_S, weights.astype("<f2").tobytes())
            for word, weights in zip(words, _peak_normalised(by_step), strict=True)
            if word not in FUNCTION_WORDS and not is_mark(word)
        ]

    def _attention_over_time(self, by_token: Floats, span: TaggedSpan) -> tuple[int, Floats]:
        """From [words, memory tokens] to [words, steps], with the step at which those begin."""
        if isinstance(self.writer.bridge, TagBridge):
            names = [cue.name for cue in self._cues(span, self.writer.bridge)]
            tracks = _peak_normalised(np.stack([track_of(one, span) for one in names if one in span.scores]))
            untimed = UNTIMED_WEIGHT * by_token[:, len(tracks) :].sum(1, keepdims=True)
            return span.steps.start, by_token[:, : len(tracks)] @ tracks + untimed * tracks[0]
        first_patches = np.arange(1, by_token.shape[1], _patch_logits(span).patches_per_step)
        by_step = np.add.reduceat(by_token, first_patches, axis=1)
        return span.patch_logits_step, by_step[:, : span.steps.stop - span.patch_logits_step]

    def _ranked_by_support(
        self, spans: Sequence[TaggedSpan], written: list[list[Alternative]], options: Options
    ) -> list[list[Alternative]]:
        bridge = self.writer.bridge
        if not isinstance(bridge, TagBridge) or options.beam_size == 1:
            return written
        tags = [self._support.tags(self._cues(span, bridge)) for span in spans]
        class_captions = self._captions_of_classes(set(UNRELATED).union(*tags), options)
        return [self._support.ranked(*pair, class_captions) for pair in zip(written, tags, strict=True)]

    def _captions_of_classes(self, class_ids: set[ClassId], options: Options) -> dict[ClassId, Alternative]:
        """What the decoder writes of each, heard surely and alone. Each is decoded once."""
        bridge = self.writer.bridge
        assert isinstance(bridge, TagBridge)

        def search(batch: Sequence[ClassId]) -> list[Alternative]:
            memory = bridge.forward([bridge.known(cues_of_class(one)) for one in batch])
            return [best for [best] in self._write(memory, replace(options, beam_size=1))]

        known = self._class_captions.setdefault((options.style, options.max_words), {})
        new = sorted(one for one in class_ids if one not in known)
        known.update(zip(new, self._executor.map(search, new), strict=True))
        return known

    def _with_sounds_beside(
        self, span: TaggedSpan, captions: list[Alternative], options: Options
    ) -> list[Alternative]:
        beside = sounds_beside(span, self._ontology, self._taught_ids)
        if beside is None or not isinstance(self.writer.bridge, TagBridge):  # the paper's reads every class
            return captions
        [[other, *_]] = self._executor.map(lambda one: self._write(self._memory(one), options), [beside])
        return [replace(one, caption=joined(one.caption, other.caption, options)) for one in captions]

    def _readings_of(self, span: TaggedSpan, count: int) -> list[Cue]:
        if span.is_silent:
            return []
        readings = list(islice(self._readings.of(span.scores.best(2 * TAGS_READ)), count))
        return readings if len(readings) > 1 or span.uncertain else []

    def _cues(self, span: TaggedSpan, bridge: TagBridge) -> list[Cue]:
        return bridge.known(read_cues(span, self._ontology, self._taught_ids))

    def _memory(self, spans: Sequence[TaggedSpan]) -> Memory:
        bridge = self.writer.bridge
        if isinstance(bridge, TagBridge):
            return bridge.forward([self._cues(span, bridge) for span in spans])
        device = self._executor.placement.device
        logits = [torch.as_tensor(_patch_logits(span).logits, device=device) for span in spans]
        padded = pad_sequence(logits, batch_first=True)
        if taught := len(self._taught_ids):  # their rows were fitted to the class token, not to patches
            padded[:, 1:, -taught:] = padded[:, :1, -taught:]
        lengths = torch.tensor([len(tokens) for tokens in logits])
        present = torch.arange(padded.shape[1]) < lengths[:, None]
        return bridge.forward(padded)._replace(present=present.to(device))

    def _write(self, memory: Memory, options: Options) -> list[list[Alternative]]:
        text = self.writer.vocabulary.text
        return [
            [Alternative(text(one.tokens, options.style), math.exp(one.score)) for one in hypotheses]
            for hypotheses in write(self.writer, memory, options)
        ]


def _patch_logits(span: TaggedSpan) -> PatchLogits:
    assert span.patch_logits is not None, "the paper's bridge needs a tagger that gives patch logits"
    return span.patch_logits


def _peak_normalised(rows: Floats) -> Floats:
    normalised: Floats = rows / rows.max(1, keepdims=True).clip(1e-9)
    return normalised
