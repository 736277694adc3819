"""A recording is decoded once. It is measured as it was recorded, and each rate gets its own mono."""

import zlib

import numpy as np
import pytest
from fake_tagger import DOG_HZ, fake_captioner, tone
from recordings import RATE_HZ, write

from act_core import AudioError
from act_core.audio import spool
from act_core.audio.decoding import decode
from act_core.audio.files import prefetch
from act_core.audio.files.sndfile import SndfileStream
from act_core.audio.measurements import Measurements
from act_core.audio.mono import MonoAudio
from act_core.audio.stream import ArrayStream
from act_core.options import Options


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


@pytest.fixture
def decoded_frames(monkeypatch):
    """The length of each block that the decoder gives. Batches decode in this process, so that it counts."""
    lengths = []

    def counting(stream, first, block_frames, real=SndfileStream._decode):
        for block in real(stream, first, block_frames):
            lengths.append(len(block))
            yield block

    def in_this_process(job, *arguments):
        items = []
        job(items.append, *arguments)
        yield from items

    monkeypatch.setattr(SndfileStream, "_decode", counting)
    monkeypatch.setattr(prefetch, "isolated", in_this_process)
    return lengths


def mono_of(samples, rate_hz, rates_hz):
    return MonoAudio.join([block.audio for block in decode(ArrayStream(samples, rate_hz), rates_hz)])


def test_a_file_is_decoded_once(fake, decoded_frames, tmp_path):
    fake.caption(write(tmp_path / "a.wav", tone(DOG_HZ, 25, RATE_HZ)))
    assert sum(decoded_frames) == 25 * RATE_HZ


@pytest.mark.parametrize("seconds", [3, prefetch.SHORT_S + 5])
def test_a_file_in_a_batch_is_decoded_once(fake, decoded_frames, tmp_path, seconds):
    path = write(tmp_path / "a.wav", tone(DOG_HZ, seconds, RATE_HZ))
    [timeline] = fake.caption_each([str(path)], Options())
    assert timeline.duration == seconds
    assert sum(decoded_frames) == seconds * RATE_HZ


@pytest.mark.slow
@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_file_is_decoded_once_with_speech(captioner, tiny_whisper, decoded_frames, tmp_path, in_a_batch):
    from voices import say

    wave = say("Please close the window before you leave.")
    path = write(tmp_path / "a.wav", wave)
    if in_a_batch:
        [timeline] = captioner.caption_each([str(path)], Options(speech_model=str(tiny_whisper)))
    else:
        timeline = captioner.caption(path, speech_model=tiny_whisper)
    assert "window" in timeline.speech[0].text
    assert sum(decoded_frames) == len(wave)


def test_measurements_get_the_files_own_rate_and_channels(fake, monkeypatch, tmp_path):
    measured = []

    def including(measurements, block, real=Measurements.including):
        assert measurements.rate_hz == RATE_HZ
        measured.append(block)
        return real(measurements, block)

    monkeypatch.setattr(Measurements, "including", including)
    samples = np.outer(tone(DOG_HZ, 3, RATE_HZ), np.float32([1, -0.5, 0]))
    timeline = fake.caption(write(tmp_path / "a.wav", samples, subtype="FLOAT"))
    np.testing.assert_array_equal(np.concatenate(measured), samples)
    assert timeline.audio_checksum == zlib.crc32(samples.tobytes())


def test_each_rate_gets_its_own_mono_from_the_recorded_rate():
    """So a 32 kHz tagger hears a 12 kHz tone, even beside one at 16 kHz that cannot."""
    low = tone(1_000, 12, 48_000)
    high = tone(12_000, 12, 48_000)
    mono = mono_of(np.stack([low, high], axis=1), 48_000, [16_000, 32_000, 48_000])
    inner = slice(1_000, -1_000)  # the filter rings at the two ends
    np.testing.assert_allclose(mono.at(48_000), (low + high) / 2, atol=1e-6)
    both = (tone(1_000, 12, 32_000) + tone(12_000, 12, 32_000)) / 2
    np.testing.assert_allclose(mono.at(32_000)[inner], both[inner], atol=1e-3)
    np.testing.assert_allclose(mono.at(16_000)[inner], tone(1_000, 12, 16_000)[inner] / 2, atol=1e-3)


def test_one_rates_mono_does_not_depend_on_the_others():
    samples = np.random.default_rng(0).uniform(-1, 1, (300_000, 2)).astype(np.float32)
    alone = mono_of(samples, RATE_HZ, [32_000])
    np.testing.assert_array_equal(mono_of(samples, RATE_HZ, [16_000, 32_000]).at(32_000), alone.at(32_000))


def test_a_single_sample_is_not_lost_at_a_lower_rate():
    assert len(mono_of(np.float32([[0.5]]), 96_000, [16_000]).at(16_000)) == 1


@pytest.mark.parametrize("in_memory_bytes", [1, 1 << 24], ids=["on disk", "in memory"])
def test_the_spool_gives_back_any_span_at_each_rate(monkeypatch, in_memory_bytes):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", in_memory_bytes)
    stream = ArrayStream(tone(DOG_HZ, 20, RATE_HZ)[:, None], RATE_HZ)
    with spool.open_spool("a.wav", [16_000, 32_000]) as kept:
        whole = MonoAudio.join([block.audio for block in kept.keep(decode(stream, [16_000, 32_000]))])
        span = kept.audio(1.5, 25)
    np.testing.assert_array_equal(span.at(16_000), whole.at(16_000)[24_000:])
    np.testing.assert_array_equal(span.at(32_000), whole.at(32_000)[48_000:])


def test_a_spool_that_cannot_be_written_names_the_file_and_the_cause(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    blocks = decode(ArrayStream(tone(DOG_HZ, 1)[:, None], 8_000), [8_000])
    with spool.open_spool("a.wav", [8_000]) as kept, pytest.raises(AudioError, match=r"a\.wav: .* in .*gone"):
        list(kept.keep(blocks))
