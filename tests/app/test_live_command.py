import io
import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from recordings import RATE_HZ, write
from voices import quiet, say


def test_a_file_is_played_with_sounds_words_and_alerts_on_one_timeline(cli, tmp_path, siren, whisper):
    path = write(tmp_path / "a.wav", np.concatenate([siren, quiet(1), say("My brother is in the hospital")]))
    status, out, _ = cli(
        "live", "--input", path, "--speech-model", whisper, "--alert-word", "hospital", "--format", "json"
    )
    lines = list(map(json.loads, out.splitlines()))
    assert (status, [line["alert"] for line in lines if line["alert"]]) == (0, ["siren", "word:hospital"])
    assert any(line["kind"] == "sound" and "siren" in line["text"] for line in lines)
    assert [line["final"] for line in lines if line["kind"] == "speech"][-1]


@pytest.mark.parametrize("form", ["raw", "WAV", "FLAC", "OGG"])
def test_standard_input_is_heard(cli, monkeypatch, tmp_path, siren, form):
    short = siren[: 2 * RATE_HZ]
    raw = (soxr.resample(short, RATE_HZ, 16_000) * 30_000).astype("<i2").tobytes()
    data = raw if form == "raw" else write(tmp_path / "a", short, format=form).read_bytes()
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(data)))
    status, out, _ = cli("live", "--input", "-")
    assert (status, "siren" in out) == (0, True)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--input", "gone.wav"], 1, "gone.wav: there is no such file or microphone"),
        (["--input", __file__], 1, "not audio"),
        (["--alert", "dragon"], 2, "dragon"),
        ([], 1, "No microphone"),
    ],
)
def test_what_cannot_be_heard_is_a_message(cli, sound_card, flags, status, cause):
    sound_card.plugged_in = False
    found, _, errors = cli("live", *flags)
    assert (found, cause in errors) == (status, True)


def test_on_macos_the_loopback_driver_is_named(cli, monkeypatch):
    monkeypatch.setattr("act_core.audio.devices.loopback.sys", SimpleNamespace(platform="darwin"))
    assert "BlackHole" in cli("live", "--input", "output")[2]


def test_a_sound_is_taught_from_files_and_marked_untested(cli, tmp_path, knocking):
    files = [write(tmp_path / f"{n}.wav", np.roll(knocking, 999 * n)) for n in range(3)]
    assert cli("alerts", "teach", "Back door", *files)[0] == 0
    rows = cli("alerts", "list")[1].splitlines()
    assert [row.split()[0] for row in rows if "Untested" in row] == ["knock", "phone", "Back"]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_it_quietly_while_the_pipe_is_still_open(siren):
    command = [sys.executable, "-m", "act_app", "live", "--input", "-", "--rate", "44100"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as live:
        live.stdin.write((siren * 30_000).astype("<i2").tobytes())
        live.stdin.flush()
        assert b"iren" in live.stdout.readline()
        live.send_signal(signal.SIGINT)
        assert (live.wait(60), b"Traceback" in live.stderr.read()) == (0, False)
