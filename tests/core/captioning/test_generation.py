import numpy as np
import pytest
import soxr

from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.spans import TaggedSpan
from act_core.options import Options
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_resources import SAMPLES


def test_a_span_is_captioned_the_same_alone_and_among_others(exact, siren, birds):
    waves = [soxr.resample(wave, 44_100, 16_000) for wave in (siren, np.zeros_like(siren), birds)]
    spans = [TaggedSpan.of(tags) for tags in exact.pipeline.tagger.tag(waves)]
    generator = exact.pipeline.generator
    together = [captions[0].caption for captions in generator.captions(spans, Options())]
    assert together == [generator.best_caption(span, Options()) for span in spans]


def test_a_class_is_captioned_the_same_alone_and_in_a_spans_search(exact):
    pipeline, ontology = exact.pipeline, exact.pipeline.ontology
    heard = {ontology.find(name).mid: score for name, score in {"Rain": 0.5, "Applause": 0.4}.items()}
    scores = ClassScores.of(ontology.ids, heard)
    spans = [TaggedSpan.of(WindowTags(scores, scores.vector[None]))]
    fresh, used = (CaptionGenerator(pipeline.model.writer, ontology, (), pipeline.executor) for _ in range(2))
    used.captions(spans, Options())
    [alone], [shared] = (generator.other_readings(spans, Options()) for generator in (fresh, used))
    assert len(alone) == 2
    assert [one.caption for one in shared] == [one.caption for one in alone]
    assert [one.score for one in shared] == pytest.approx([one.score for one in alone], abs=1e-5)


def test_leaving_out_the_attention_changes_nothing_else(exact):
    paths = [str(SAMPLES / "siren.ogg")]
    [whole], [without] = (exact.caption_each(paths, Options(), attention=wanted) for wanted in (True, False))
    assert whole.attention
    assert not without.attention
    assert without.caption == whole.caption
    assert without.tags == whole.tags
