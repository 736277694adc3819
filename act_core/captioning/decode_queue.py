"""Collect spans for the decoder, which captions sixteen almost as quickly as one."""

from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.spans import TaggedSpan
from act_core.models.bridges import PaperBridge
from act_core.options import Options
from act_core.timeline import Alternative


class DecodeQueue:
    def __init__(self, generator: CaptionGenerator, options: Options, batch_size: int) -> None:
        self._generator = generator
        self.needs_patch_logits = isinstance(generator.writer.bridge, PaperBridge)
        self._options = options
        self._batch_size = batch_size
        self._spans: list[TaggedSpan] = []
        self._results: list[list[Alternative]] = []

    def submit(self, span: TaggedSpan) -> list[Alternative]:
        """A list that will hold the span's captions, best first, by the end of the next `flush`."""
        result: list[Alternative] = []
        self._spans.append(span)
        self._results.append(result)
        if len(self._spans) >= self._batch_size:
            self.flush()
        return result

    def flush(self) -> None:
        captions = self._generator.captions(self._spans, self._options)
        for result, alternatives in zip(self._results, captions, strict=True):
            result.extend(alternatives)
        self._spans.clear()
        self._results.clear()
