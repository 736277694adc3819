import shutil
import sys

import numpy as np
import pytest
import saboteur
from recordings import RATE_HZ, encode, write

from act_core import AudioError, Library
from act_core.audio.files import isolation, prefetch
from act_core.captioning.generation import Engine
from act_core.options import Options
from act_core.timeline import Failure

FAULTS = {"crash": "crashed the decoder", "hang": "stalled", "late": "crashed the decoder"}
FAULTS |= {"greedy": "needs over 2 GB"} if sys.platform == "linux" else {}


@pytest.fixture
def sabotage(monkeypatch):
    monkeypatch.setattr(prefetch, "_send", saboteur.send)
    monkeypatch.setattr(isolation, "PATIENCE_S", 8)


def test_a_file_that_crashes_or_hangs_the_decoder_neither_ends_a_batch_nor_traps_it(
    sabotage, captioner, tmp_path, siren
):
    for name in FAULTS:
        write(tmp_path / f"{name}.wav", np.tile(siren, 32 if name == "late" else 1))
        write(tmp_path / f"{name}s neighbour.wav", siren)
    with Library() as library:
        library.add(tmp_path)
        batch = library.caption(captioner)
        assert (batch.done, batch.failed) == (2 * len(FAULTS), len(FAULTS))
        for record in library.search():
            fault = FAULTS.get(record.name.removesuffix(".wav"))
            assert (
                (record.name in record.error and fault in record.error)
                if fault
                else "siren" in record.caption
            )
        assert library.caption(captioner).total == 0


def test_a_file_is_the_same_alone_and_in_a_batch_beside_others_of_any_length(exact, tmp_path, siren, birds):
    waves = [
        siren,
        birds[:2_205],
        np.concatenate([birds, siren] * 9),
        birds,
        0 * siren,
        np.concatenate([siren, birds]),
    ]
    paths = [str(write(tmp_path / f"{at}.wav", wave)) for at, wave in enumerate(waves)]
    paths += [str(write(tmp_path / "empty.wav", siren[:0])), str(encode(tmp_path / "a.mp3", siren, "mp3"))]
    results = list(exact.caption_each(paths, Options()))
    assert [result.path for result in results] == paths
    assert isinstance(results.pop(-2), Failure)
    for result in results:
        alone = exact.caption(result.path)
        assert (result.caption, result.duration) == (alone.caption, alone.duration)
        assert [(s.start, s.end, s.caption) for s in result.segments] == [
            (s.start, s.end, s.caption) for s in alone.segments
        ]
        assert [tag.score for tag in result.tags] == pytest.approx(
            [tag.score for tag in alone.tags], abs=1e-4
        )


def test_a_fifteen_hour_mp3_is_streamed_with_progress_and_can_be_cancelled(captioner, tmp_path, siren):
    path, told = encode(tmp_path / "long.mp3", siren, "mp3"), []
    data = path.read_bytes().replace(b"Info", b"none").replace(b"Xing", b"none")
    with path.open("wb") as file:
        file.write(100 * data[data.index(b"\xff\xfb") :])
        file.truncate(15 * 3_600 * 16_000)  # sparse, at 128 kbit/s

    def progress(_, heard_s, total_s):
        told.append((heard_s, total_s))
        if heard_s > 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(captioner.caption_each([str(path)], Options(), progress))
    assert (len(told) > 10, told[0][0] < 61, told[0][1]) == (True, True, pytest.approx(15 * 3_600, rel=0.01))


def test_a_file_deleted_while_queued_fails_alone(captioner, tmp_path, siren):
    paths = [shutil.copy(write(tmp_path / "a.wav", siren[:RATE_HZ]), tmp_path / f"{n}.wav") for n in range(3)]
    with Library() as library:
        library.add(*paths)
        paths[1].unlink()
        library.caption(captioner)
        assert ["No such file" in record.error for record in library.search()] == [False, True, False]


def test_a_fault_of_ours_costs_only_the_file_that_met_it(cli, home, monkeypatch, tmp_path, siren):
    def hear(engine, waves, real=Engine.hear):
        if any(len(wave) < 16_000 for wave in waves):
            raise RuntimeError("a bug")
        return real(engine, waves)

    monkeypatch.setattr(Engine, "hear", hear)
    for number in range(7):  # the first is alone, and the fifth in a group of four
        write(tmp_path / f"{number}.wav", siren[: RATE_HZ // 2 if number in (0, 4) else 2 * RATE_HZ])
    status, out, errors = cli("caption", tmp_path, "--format", "json")
    failed = [number for number, line in enumerate(out.splitlines()) if "a bug" in line]
    assert (status, failed, out.count("\n"), "Traceback" in errors) == (1, [0, 4], 7, False)
    assert (home / "errors.log").read_text().count("RuntimeError: a bug") >= 2


@pytest.mark.parametrize("kind", [RuntimeError, AudioError])
def test_whatever_progress_raises_cancels_a_batch(captioner, tmp_path, siren, kind):
    def progress(*_):
        raise kind("enough")

    with pytest.raises(kind, match="enough"):
        list(captioner.caption_each([str(write(tmp_path / "a.wav", siren))], Options(), progress))
