"""ACT_m against a naive implementation. Its weights are random, so every caption runs to the word limit."""

from pathlib import Path

import torch
from torch import nn

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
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

CONFIG = PRESETS["ACT_m"]
RATE_HZ = 32_000
WORD_COUNT = 5_000
CLIP_COUNT = 16
BASELINE_CLIP_COUNT = 4
ENCODER_TOKENS = 126
MATRIX_SIZE = 2_048


def act_m() -> Model:
    torch.manual_seed(0)
    assert CONFIG.decoder
    vocabulary = Vocabulary([START, END, *map(str, range(WORD_COUNT))])
    writer = CaptionWriter(CONFIG.decoder, audioset().ids, vocabulary)
    writer.decoder.output.bias.data[vocabulary.end] = -99
    return Model(CONFIG, audioset(), writer).eval()


class NaiveCaptioner:
    """One clip at a time, and `nn.TransformerDecoder` over the whole caption for each word."""

    def __init__(self) -> None:
        self._model = act_m()
        shape = CONFIG.decoder
        assert shape
        layer = nn.TransformerDecoderLayer(
            shape.width, shape.heads, shape.feed_forward, dropout=0, activation="gelu", batch_first=True
        )
        self._decoder = nn.TransformerDecoder(layer, shape.depth).eval()

    @torch.inference_mode()
    def caption(self, wave: Samples) -> None:
        tagger = self._model.tagger
        writer = self._model.writer
        options = Options()
        assert isinstance(writer.bridge, PaperBridge)
        features = tagger.front_end(torch.from_numpy(tagger.pad(wave))[None])
        memory = writer.bridge.forward(tagger(features).logits).tokens

        tokens = torch.tensor([[writer.vocabulary.start]])
        scores = torch.zeros(1)
        for length in range(1, options.max_words + 1):
            mask = nn.Transformer.generate_square_subsequent_mask(length)
            states = self._decoder(writer.decoder.embed(tokens), memory.expand(len(tokens), -1, -1), mask)
            candidates = scores[:, None] + writer.decoder.output(states[:, -1]).log_softmax(-1)
            scores, best = candidates.flatten().topk(options.beam_size)
            beams, words = torch.unravel_index(best, candidates.shape)
            tokens = torch.cat([tokens[beams], words[:, None]], dim=1)


def measure(corpus: Path) -> None:
    waves = [read_wave(path, RATE_HZ, seconds=WINDOW_S) for path in clips_of(corpus)[:CLIP_COUNT]]
    naive = NaiveCaptioner()
    few_waves = waves[:BASELINE_CLIP_COUNT]
    naive_s = seconds(lambda: list(map(naive.caption, few_waves))) / len(few_waves)
    print(f"ACT_m, implemented naively: {naive_s:.2f} s a clip")

    precisions = ["float32", "int8"] if int8.is_available() else ["float32"]
    for precision in precisions:
        placement = choose_placement("cpu", precision)
        pipeline = Pipeline("ACT_m", [act_m()], placement)
        print(f"ACT_m, {placement}: {naive_s / _seconds_per_clip(pipeline, waves):.1f} times its throughput")
        if precision == "float32":
            _measure_encoder(pipeline, waves)


def _seconds_per_clip(pipeline: Pipeline, waves: list[Samples]) -> float:
    def caption_all() -> None:
        spans = [TaggedSpan.of(tags) for tags in pipeline.tagger.tag(waves)]
        pipeline.generator.captions(spans, Options())

    return seconds(caption_all) / len(waves)


def _measure_encoder(pipeline: Pipeline, waves: list[Samples]) -> None:
    shape = CONFIG.tagger
    assert isinstance(shape, ActConfig)
    # In each block, for each token: the linear layers, and then attention.
    multiplications = 12 * shape.width**2 + 2 * ENCODER_TOKENS * shape.width
    operations_per_clip = 2 * multiplications * ENCODER_TOKENS * shape.depth
    flops = operations_per_clip * len(waves) / seconds(lambda: pipeline.tagger.tag(waves))

    matrix = torch.randn(MATRIX_SIZE, MATRIX_SIZE)
    peak_flops = 2 * MATRIX_SIZE**3 / seconds(lambda: matrix @ matrix, repeats=9)
    print(
        f"  its encoder: {flops / 1e9:.0f} GFLOPS, {flops / peak_flops:.0%} "
        f"of the matrix-multiply rate ({peak_flops / 1e9:.0f})"
    )
