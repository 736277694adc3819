import json

import numpy as np
import pytest
from fake_tagger import DOG_HZ, SIREN_HZ, fake_captioner, tone

from act_core.audio.mono import MonoAudio
from act_core.captioning.decode_queue import DecodeQueue
from act_core.captioning.span_attributes import attributes_so_far

RATE_HZ = 8_000


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


def barks(count):
    return np.tile(np.pad(tone(DOG_HZ, 0.2) * np.hanning(1_600), 1_600), count).astype(np.float32)


def test_the_json_has_the_attributes_that_are_sure(fake):
    attributes = json.loads(json.dumps(fake.caption(barks(3), rate_hz=RATE_HZ).to_dict()))["attributes"]
    assert list(attributes) == ["count", "repetition", "pitch", "space", "loudness_lufs", "true_peak_db"]
    assert (attributes["count"], attributes["true_peak_db"]) == (3, -6)


def test_a_pass_is_heard_in_the_files_own_channels(fake):
    angle = np.linspace(0, np.pi / 2, 4 * RATE_HZ)
    stereo = tone(SIREN_HZ, 4) * np.array([np.cos(angle), np.sin(angle)])
    assert fake.caption(stereo, rate_hz=RATE_HZ).attributes["movement"] == "left to right"


def test_the_decoder_gets_each_segments_own_attributes(fake, monkeypatch):
    spans = []

    def submit(queue, span, real=DecodeQueue.submit):
        spans.append(span)
        return real(queue, span)

    monkeypatch.setattr(DecodeQueue, "submit", submit)
    fake.caption(np.concatenate([barks(6), tone(SIREN_HZ, 50)]), rate_hz=RATE_HZ)
    dog, siren, *_parts, whole = (span.attributes for span in spans)
    assert (dog.get("repetition"), siren.get("level")) == ("repeated", "steady")
    assert "count" not in whole


def test_a_live_sound_is_not_counted_since_it_may_go_on(fake):
    audio = MonoAudio({RATE_HZ: barks(3)})
    [tags] = fake.pipeline.taggers.tag([audio])
    assert list(attributes_so_far(audio, tags, fake.pipeline.ontology)) == ["repetition", "pitch", "space"]
