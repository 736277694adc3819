"""Run a model's caption writer on tagged spans. Files and live listening share it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch.nn.utils.rnn import pad_sequence

from act_core.captioning.attention import through_cues, through_patches
from act_core.captioning.beside_taught import joined, sounds_beside
from act_core.captioning.cues import TAGS_READ, cues_of_class, read_cues
from act_core.captioning.families import ancestors_by_class
from act_core.captioning.readings import Readings
from act_core.captioning.spans import TaggedSpan
from act_core.captioning.support import UNRELATED, TagSupport
from act_core.captioning.writing import write
from act_core.models.bridges import Cue, TagBridge
from act_core.models.decoder import Memory
from act_core.models.vocabulary import tokens_of
from act_core.models.weights import stored_weights, weights_hash
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology
from act_core.options import Options, Style
from act_core.runtime.executor import Executor
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import PatchLogits
from act_core.timeline import SILENCE, Alternative, WordAttention


class _SpanCues(NamedTuple):
    """What is read of a span, once, for the tag bridge."""

    cues: list[Cue]
    readings: list[Cue]


class CaptionGenerator:
    def __init__(
        self, writer: CaptionWriter, ontology: Ontology, taught_ids: Collection[ClassId], executor: Executor
    ) -> None:
        self.writer = writer
        self.weights_hash = weights_hash(stored_weights(writer))
        self._ontology = ontology
        self._taught_ids = taught_ids
        self._executor = executor
        ancestors = ancestors_by_class(ontology)
        self._readings = Readings(ancestors, taught_ids)
        self._support = TagSupport(ontology, ancestors, taught_ids)
        self._class_captions: dict[tuple[Style, int], dict[ClassId, Alternative]] = {}  # by word limit too
        self._span_cues: WeakKeyDictionary[TaggedSpan, _SpanCues] = WeakKeyDictionary()

    def captions(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Each span's captions, best first."""
        audible = [span for span in spans if not span.is_silent]
        search = self._search_and_rank if self._weighs_classes(options) else self._search
        ranked = self._executor.map(partial(search, options=options), audible)
        written = (self._with_sounds_beside(*pair, options) for pair in zip(audible, ranked, strict=True))
        silence = Alternative(SILENCE.lower() if options.style == "label" else SILENCE, 1.0)
        return [[silence] if span.is_silent else next(written) for span in spans]

    def best_caption(self, span: TaggedSpan, options: Options) -> str:
        [captions] = self.captions([span], options)
        return captions[0].caption

    def other_readings(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        """Captions of other sounds that each span may be. The beams of one search differ only in wording."""
        if not self._weighs_classes(options):
            return [[] for _ in spans]
        by_span = [self._readings_of(span, options.beam_size) for span in spans]
        captions = self._captions_of_classes(options)
        new = {one.name for readings in by_span for one in readings if one.name not in captions}
        self._executor.map(partial(self._search_with_classes, [], options=options), sorted(new))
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
            attention = self.writer.decoder.attention(padded, memory).cpu().numpy()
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
        if isinstance(self.writer.bridge, TagBridge):
            return through_cues(words, by_token, span, self._cues(span))
        return through_patches(words, by_token, span)

    def _weighs_classes(self, options: Options) -> bool:
        """Whether the captions of classes are wanted, to rank beams by and to offer as other readings."""
        return isinstance(self.writer.bridge, TagBridge) and options.beam_size > 1

    def _search(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        return self._write(self._memory(spans), options)

    def _search_and_rank(self, spans: Sequence[TaggedSpan], options: Options) -> list[list[Alternative]]:
        tags = [self._support.tags(self._cues(span)) for span in spans]
        readings = [one.name for span in spans for one in self._readings_of(span, options.beam_size)]
        class_captions = self._captions_of_classes(options)
        new = sorted(one for one in UNRELATED.union(*tags, readings) if one not in class_captions)
        written = self._search_with_classes(spans, new, options)[: len(spans)]
        return [self._support.ranked(*pair, class_captions) for pair in zip(written, tags, strict=True)]

    def _search_with_classes(
        self, spans: Sequence[TaggedSpan], class_ids: Sequence[ClassId], options: Options
    ) -> list[list[Alternative]]:
        """The spans' captions and then the classes', which are kept. A step costs more than a row in it."""
        bridge = self._tag_bridge
        cues = [*map(self._cues, spans), *(bridge.known(cues_of_class(one)) for one in class_ids)]
        written = self._write(bridge.forward(cues), options, greedy_clips=len(class_ids))
        of_classes = [best for [best] in written[len(spans) :]]
        self._captions_of_classes(options).update(zip(class_ids, of_classes, strict=True))
        return written

    def _captions_of_classes(self, options: Options) -> dict[ClassId, Alternative]:
        """What the decoder has written so far of each class, heard surely and alone."""
        return self._class_captions.setdefault((options.style, options.max_words), {})

    def _with_sounds_beside(
        self, span: TaggedSpan, captions: list[Alternative], options: Options
    ) -> list[Alternative]:
        beside = sounds_beside(span, self._ontology, self._taught_ids)
        if beside is None or not isinstance(self.writer.bridge, TagBridge):  # the paper's reads every class
            return captions
        [[other, *_]] = self._executor.map(partial(self._search, options=options), [beside])
        return [replace(one, caption=joined(one.caption, other.caption, options)) for one in captions]

    def _readings_of(self, span: TaggedSpan, count: int) -> list[Cue]:
        if span.is_silent:
            return []
        readings = self._read(span).readings[:count]
        return readings if len(readings) > 1 or span.uncertain else []

    @property
    def _tag_bridge(self) -> TagBridge:
        assert isinstance(self.writer.bridge, TagBridge)
        return self.writer.bridge

    def _cues(self, span: TaggedSpan) -> list[Cue]:
        return self._read(span).cues

    def _read(self, span: TaggedSpan) -> _SpanCues:
        if span not in self._span_cues:
            cues = self._tag_bridge.known(read_cues(span, self._ontology, self._taught_ids))
            self._span_cues[span] = _SpanCues(cues, list(self._readings.of(span.scores.best(2 * TAGS_READ))))
        return self._span_cues[span]

    def _memory(self, spans: Sequence[TaggedSpan]) -> Memory:
        bridge = self.writer.bridge
        if isinstance(bridge, TagBridge):
            return bridge.forward([self._cues(span) for span in spans])
        device = self._executor.placement.device
        logits = [torch.as_tensor(_patch_logits(span).logits, device=device) for span in spans]
        padded = pad_sequence(logits, batch_first=True)
        if taught := len(self._taught_ids):  # their rows were fitted to the class token, not to patches
            padded[:, 1:, -taught:] = padded[:, :1, -taught:]
        lengths = torch.tensor([len(tokens) for tokens in logits])
        present = torch.arange(padded.shape[1]) < lengths[:, None]
        return bridge.forward(padded)._replace(present=present.to(device))

    def _write(self, memory: Memory, options: Options, greedy_clips: int = 0) -> list[list[Alternative]]:
        text = self.writer.vocabulary.text
        return [
            [Alternative(text(one.tokens, options.style), math.exp(one.score)) for one in hypotheses]
            for hypotheses in write(self.writer, memory, options, greedy_clips=greedy_clips)
        ]


def _patch_logits(span: TaggedSpan) -> PatchLogits:
    assert span.patch_logits is not None, "the paper's bridge needs a tagger that gives patch logits"
    return span.patch_logits
