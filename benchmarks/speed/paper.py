"""ACT_m against the plain method. Its weights are random, so every caption runs to the limit on words."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from act_core.audio.stream import Samples
from act_core.captioning.spans import TaggedSpan
from act_core.model_store.model import Model
from act_core.model_store.presets import PRESETS
from act_core.models.bridges import PaperBridge
from act_core.models.config import ActConfig
from act_core.models.vocabulary import END, START, Vocabulary
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.runtime import int8
from act_core.runtime.placement import choose_placement
from act_training.data.check import read_wave
from benchmarks.reporting import seconds
from benchmarks.speed.folder import clips_of

CONFIG, WORDS, CLIPS, TOKENS = PRESETS["ACT_m"], 5_000, 16, 126


def act_m() -> Model:
    torch.manual_seed(0)
    assert CONFIG.decoder
    writer = CaptionWriter(CONFIG.decoder, audioset().ids, Vocabulary([START, END, *map(str, range(WORDS))]))
    writer.decoder.output.bias.data[writer.vocabulary.end] = -99
    return Model(CONFIG, audioset(), writer).eval()


class Plain:
    """One clip at a time, and `nn.TransformerDecoder` over the whole caption for each word."""

    def __init__(self) -> None:
        self._model, shape = act_m(), CONFIG.decoder
        assert shape
        layer = nn.TransformerDecoderLayer(
            shape.width, shape.heads, shape.feed_forward, 0, "gelu", batch_first=True
        )
        self._decoder = nn.TransformerDecoder(layer, shape.depth).eval()

    @torch.inference_mode()
    def caption(self, wave: Samples) -> None:
        tagger, writer, options = self._model.tagger, self._model.writer, Options()
        assert isinstance(writer.bridge, PaperBridge)
        memory = writer.bridge.forward(
            tagger(tagger.front_end(torch.from_numpy(tagger.pad(wave))[None])).logits
        ).tokens
        tokens, scores = torch.tensor([[writer.vocabulary.start]]), torch.zeros(1)
        for length in range(1, options.max_words + 1):
            mask = nn.Transformer.generate_square_subsequent_mask(length)
            states = self._decoder(writer.decoder.embed(tokens), memory.expand(len(tokens), -1, -1), mask)
            odds = scores[:, None] + writer.decoder.output(states[:, -1]).log_softmax(-1)
            scores, best = odds.flatten().topk(options.beam_size)
            tokens = torch.cat([tokens[best // odds.shape[1]], (best % odds.shape[1])[:, None]], dim=1)


def measure(corpus: Path) -> None:
    waves, plain = [read_wave(path, 32_000, seconds=10) for path in clips_of(corpus)[:CLIPS]], Plain()
    plain_s = seconds(lambda: list(map(plain.caption, waves[:4]))) / 4
    print(f"ACT_m, the plain method: {plain_s:.2f} s a clip")
    for precision in ("float32", *["int8"] * int8.is_available()):
        pipeline = Pipeline("ACT_m", act_m(), choose_placement("cpu", precision))
        _compare(pipeline, waves, plain_s)


def _compare(pipeline: Pipeline, waves: list[Samples], plain_s: float) -> None:
    each_s = seconds(
        lambda: pipeline.generator.captions(list(map(TaggedSpan.of, pipeline.tagger.tag(waves))), Options())
    ) / len(waves)
    print(f"ACT_m, {pipeline.executor.placement}: {plain_s / each_s:.1f} times its throughput")
    if pipeline.executor.placement.precision == "float32":
        shape, square = CONFIG.tagger, torch.randn(2_048, 2_048)
        assert isinstance(shape, ActConfig)
        products = shape.depth * TOKENS * shape.width * (12 * shape.width + 2 * TOKENS)
        rate = 2 * products * len(waves) / seconds(lambda: pipeline.tagger.tag(waves))
        best = 2 * np.prod(square.shape) * len(square) / seconds(lambda: square @ square, 9)
        print(
            f"  its encoder: {rate / 1e9:.0f} GFLOPS, {rate / best:.0%} "
            f"of the matrix-multiply rate ({best / 1e9:.0f})"
        )
