"""Many files, decoded in child processes: whatever goes wrong with one costs only that file."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest
import saboteur
from fake_tagger import DOG_HZ, PitchTagger, fake_captioner, fake_model_folder, tone
from recordings import RATE_HZ, encode, write

from act_core import AudioError, Library
from act_core.audio.files import isolation, prefetch
from act_core.options import Options
from act_core.timeline import Failure

BARK = tone(DOG_HZ, 1, RATE_HZ)
NO_SUCH_FILE = "No such file|cannot find|not found"  # on POSIX, Windows and Wine
SCORE_TOLERANCE = 1e-6 if sys.platform == "win32" else 0  # under Wine, a score's last bits vary
FAULTS = {"crash": "crashed the decoder", "hang": "stalled", "late": "crashed the decoder"}
if sys.platform == "linux":
    FAULTS["greedy"] = "needs over 2 GB"


@pytest.fixture(scope="module")
def fake():
    return fake_captioner()


@pytest.fixture
def sabotage(monkeypatch):
    monkeypatch.setattr(prefetch, "_send", saboteur.send)
    monkeypatch.setattr(isolation, "TIMEOUT_S", 8)


@pytest.mark.slow
def test_a_file_that_crashes_or_hangs_the_decoder_fails_alone_and_once(sabotage, fake, tmp_path):
    for name in FAULTS:
        write(tmp_path / f"{name}.wav", np.tile(BARK, 128 if name == "late" else 1))
        write(tmp_path / f"{name}s neighbour.wav", BARK)
    with Library() as library:
        library.add(tmp_path)
        batch = library.caption(fake)
        records = {record.name.removesuffix(".wav"): record for record in library.search()}
        assert batch.done == 2 * len(FAULTS)
        assert batch.failed == len(FAULTS)
        for name, cause in FAULTS.items():
            assert f"{name}.wav" in records[name].error
            assert cause in records[name].error
            assert "Bark" in records[f"{name}s neighbour"].tags
        assert library.caption(fake).total == 0


@pytest.mark.parametrize("seconds", [1, 3 * prefetch.SHORT_S])
def test_heartbeats_from_a_slow_decoder_do_not_change_its_result(sabotage, fake, tmp_path, seconds):
    path = write(tmp_path / "slow.wav", np.tile(BARK, seconds), 8_000)
    [timeline] = fake.caption_each([str(path)], Options())
    alone = fake.caption(path)
    assert replace(timeline, alternatives=()) == replace(alone, alternatives=())
    for found, expected in zip(timeline.alternatives, alone.alternatives, strict=True):
        assert found.caption == expected.caption
        assert found.score == pytest.approx(expected.score, rel=SCORE_TOLERANCE, abs=0)


@pytest.mark.slow
def test_a_file_is_the_same_alone_and_in_a_batch_beside_others_of_any_length(exact, tmp_path, siren, birds):
    waves = [
        siren,
        birds[:2_205],
        np.concatenate([birds, siren] * 9),
        birds,
        0 * siren,
        np.concatenate([siren, birds]),
    ]
    paths = [str(write(tmp_path / f"{number}.wav", wave)) for number, wave in enumerate(waves)]
    paths += [str(write(tmp_path / "empty.wav", siren[:0])), str(encode(tmp_path / "a.mp3", siren, "mp3"))]
    results = list(exact.caption_each(paths, Options()))
    assert [result.path for result in results] == paths
    assert isinstance(results.pop(-2), Failure)
    for result in results:
        alone = exact.caption(result.path)
        assert result.caption == alone.caption
        assert result.duration == alone.duration
        for segment, expected in zip(result.segments, alone.segments, strict=True):
            assert segment.end == expected.end
            assert segment.caption == expected.caption
        scores = [tag.score for tag in result.tags]
        assert scores == pytest.approx([tag.score for tag in alone.tags], abs=1e-4)
        for word, expected in zip(result.attention, alone.attention, strict=True):
            np.testing.assert_allclose(word.weights, expected.weights, atol=0.01)


@pytest.mark.slow
def test_a_fifteen_hour_mp3_is_streamed_with_progress_and_can_be_cancelled(fake, tmp_path, siren):
    path = encode(tmp_path / "long.mp3", siren, "mp3")
    data = path.read_bytes().replace(b"Info", b"none").replace(b"Xing", b"none")
    with path.open("wb") as file:
        file.write(100 * data[data.index(b"\xff\xfb") :])
        file.truncate(15 * 3_600 * 16_000)  # sparse, at 128 kbit/s
    totals_s = {}

    def progress(_, done_s, total_s):
        totals_s[done_s] = total_s
        if done_s > 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(fake.caption_each([str(path)], Options(), progress))
    assert len(totals_s) > 10
    assert min(totals_s) < 61
    assert totals_s[min(totals_s)] == pytest.approx(15 * 3_600, rel=0.01)


def test_a_file_deleted_while_queued_fails_alone(fake, tmp_path):
    paths = [write(tmp_path / f"{number}.wav", BARK) for number in range(3)]
    with Library() as library:
        library.add(*paths)
        paths[1].unlink()
        library.caption(fake)
        assert [record.name for record in library.search() if re.search(NO_SUCH_FILE, record.error)] == [
            "1.wav"
        ]


def test_a_bug_in_the_model_costs_only_the_file_that_met_it(cli, home, monkeypatch, tmp_path):
    def pad(tagger, wave, real=PitchTagger.pad):
        if len(wave) < tagger.rate_hz * 3 // 4:
            raise RuntimeError("a bug")
        return real(tagger, wave)

    monkeypatch.setattr(PitchTagger, "pad", pad)
    for number in range(7):  # the first is alone, and the fifth in a group of four
        write(tmp_path / f"{number}.wav", BARK[: RATE_HZ // 2] if number in (0, 4) else BARK)
    status, output, errors = cli("caption", tmp_path, "--format", "json", "--model", fake_model_folder())
    lines = output.splitlines()
    assert status == 1
    assert len(lines) == 7
    assert [number for number, line in enumerate(lines) if "a bug" in line] == [0, 4]
    assert "Traceback" not in errors
    assert (home / "errors.log").read_text().count("RuntimeError: a bug") >= 2


@pytest.mark.parametrize("kind", [RuntimeError, AudioError])
def test_whatever_progress_raises_cancels_a_batch(fake, tmp_path, kind):
    def progress(*_):
        raise kind("enough")

    with pytest.raises(kind, match="enough"):
        list(fake.caption_each([str(write(tmp_path / "a.wav", BARK))], Options(), progress))
