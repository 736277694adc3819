import numpy as np
import soxr

from act_core.captioning.spans import TaggedSpan
from act_core.options import Options


def test_a_span_is_captioned_the_same_alone_and_among_others(exact, siren, birds):
    waves = [soxr.resample(wave, 44_100, 16_000) for wave in (siren, np.zeros_like(siren), birds)]
    spans = [TaggedSpan.of(tags) for tags in exact.pipeline.tagger.tag(waves)]
    generator = exact.pipeline.generator
    together = [captions[0].caption for captions in generator.captions(spans, Options())]
    assert together == [generator.best_caption(span, Options()) for span in spans]
