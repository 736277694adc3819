import io
import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from fake_alerts import use_fake_alerts
from fake_tagger import SIREN_HZ, fake_model_folder, tone
from recordings import write
from voices import quiet, say

from act_app.cli.live_alerts import alert_settings
from act_core.live.alerts.taught import find_taught, teach
from act_core.tagging.alert_kinds import DEFAULT_KINDS, KINDS


def pcm16(wave):
    return (wave * 30_000).astype("<i2").tobytes()


def teach_tone(name):
    return teach(name, [tone(SIREN_HZ, 0.1, 16_000)] * 3)


@pytest.fixture
def knocks(tmp_path, knocking):
    """Three recordings of a sound."""
    return [write(tmp_path / f"{number}.wav", np.roll(knocking, 999 * number)) for number in range(3)]


@pytest.mark.slow
def test_a_file_is_played_with_sounds_words_and_alerts_on_one_timeline(cli, tmp_path, siren, whisper):
    path = write(tmp_path / "a.wav", np.concatenate([siren, quiet(1), say("My brother is in the hospital")]))
    status, output, _ = cli(
        "live", "--input", path, "--speech-model", whisper, "--alert-word", "hospital", "--format", "json"
    )
    lines = [json.loads(row) for row in output.splitlines()]
    assert status == 0
    assert [line["alert"] for line in lines if line["alert"]] == ["siren", "word:hospital"]
    assert any("siren" in line["text"] for line in lines if line["kind"] == "sound")
    assert [line["final"] for line in lines if line["kind"] == "speech"][-1]


@pytest.mark.parametrize("container", ["raw", "WAV", "FLAC", "OGG"])
def test_standard_input_is_read(cli, monkeypatch, tmp_path, container):
    use_fake_alerts(monkeypatch)
    if container == "raw":
        data = pcm16(tone(SIREN_HZ, 1, 16_000))
    else:
        data = write(tmp_path / "a", tone(SIREN_HZ, 1, 44_100), format=container).read_bytes()
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(data)))
    status, output, _ = cli("live", "--input", "-", "--model", fake_model_folder())
    assert status == 0
    assert "ALERT: Siren" in output


@pytest.fixture
def live_on_pipe(cli, monkeypatch):
    use_fake_alerts(monkeypatch)

    def run(pipe, *flags):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
        return cli("live", "--input", "-", "--model", fake_model_folder(), *flags)

    return run


def test_an_empty_pipe_is_an_error(live_on_pipe):
    assert "standard input: it is empty" in live_on_pipe(io.BytesIO())[2]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("sent", [b"", b"RIFF\xff\xff\xff\xffWAVEfmt "], ids=["nothing", "half a header"])
def test_a_silent_pipe_is_reported_and_notified_and_sigterm_ends_it(live_on_pipe, desktop, monkeypatch, sent):
    def notify_and_terminate(*arguments):
        os.kill(os.getpid(), signal.SIGTERM)
        return desktop.call(*arguments)

    monkeypatch.setattr("act_core.live.listener.STALL_S", 0.1)
    monkeypatch.setattr("act_app.notifications.call", notify_and_terminate)
    reading, writing = os.pipe()
    os.write(writing, sent)
    with os.fdopen(reading, "rb", buffering=0) as pipe, os.fdopen(writing, "wb"):
        status, _, errors = live_on_pipe(pipe, "--notify")
    assert status == 0
    assert "warning: No sound is arriving" in errors
    assert desktop.titles == ["Not listening"]


def test_alerts_are_sent_to_both_addresses_and_a_failure_is_shown(live_on_pipe, message_server):
    message_server.statuses = [404]
    addresses = ["--ntfy", f"{message_server.url}/topic", "--webhook", f"{message_server.url}/hook"]
    status, _, errors = live_on_pipe(io.BytesIO(pcm16(tone(SIREN_HZ, 1, 16_000))), *addresses)
    assert {post.path for post in message_server.posts} == {"/topic", "/hook"}
    assert "warning: “Siren” did not reach" in errors
    assert status == 1


@pytest.mark.parametrize(("answer", "expected_status"), [(200, 0), (401, 1)])
def test_a_test_message_is_sent_without_listening(cli, message_server, answer, expected_status):
    message_server.statuses = [answer]
    assert cli("live", "--ntfy", f"{message_server.url}/topic", "--test-message")[0] == expected_status


@pytest.mark.parametrize(
    ("flags", "expected_status", "cause"),
    [
        (["--input", "gone.wav"], 1, "gone.wav: there is no such file or microphone"),
        (["--input", __file__], 1, "not audio"),
        ([], 1, "No microphone"),
        (["--ntfy", "my topic"], 2, "whole web address"),
        (["--test-message"], 2, "needs --ntfy or --webhook"),
        (["--alert", "dragon"], 2, "no alert called 'dragon'"),
        (["--alert", "high"], 2, "no alert called 'high'"),
        (["--alert", "dog=loud"], 2, "must be low, normal or high"),
        (["--alert-word", "Maria=hihg"], 2, "must be low, normal or high"),
        (["--alert-word", "=high"], 2, "no word in it"),
        (["--alert-word", ""], 2, "no word in it"),
        (["--alert-word", "?!"], 2, "no word in it"),
    ],
)
def test_a_bad_input_or_alert_gets_a_message(cli, sound_card, flags, expected_status, cause):
    sound_card.plugged_in = False
    status, _, errors = cli("live", *flags)
    assert status == expected_status
    assert cause in errors


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("high", {"word:high": "normal"}),
        ("low=high", {"word:low": "high"}),
        (" Maria = HIGH", {"word:Maria": "high"}),
    ],
)
def test_an_alert_word_is_split_only_at_an_equals_sign(value, expected):
    assert alert_settings(["none"], [value], "normal").to_stored() == expected


@pytest.mark.parametrize(
    ("taught_name", "value", "expected"),
    [
        ("doorbell", "doorbell", {"doorbell": "normal", "user:doorbell": "normal"}),
        ("Doorbell", "user:doorbell=high", {"user:Doorbell": "high"}),
        ("doorbell", "builtin:doorbell", {"doorbell": "normal"}),
        ("none", "none", {}),
        ("none", "user:none", {"user:none": "normal"}),
        ("high", "high", {"user:high": "normal"}),
        ("fan=low", "fan=low", {"user:fan=low": "normal"}),
        ("fan=low", "fan=low=high", {"user:fan=low": "high"}),
        ("Café", "CAFE\u0301", {"user:Café": "normal"}),
    ],
)
def test_a_taught_sound_can_be_chosen_whatever_its_name(taught_name, value, expected):
    teach_tone(taught_name)
    assert alert_settings([value], [], "normal").to_stored() == expected


def test_the_default_sounds_and_the_taught_ones_are_on():
    teach_tone("doorbell")
    assert list(alert_settings(None, [], "low").to_stored()) == [*DEFAULT_KINDS, "user:doorbell"]


@pytest.mark.parametrize("value", ["cat=high", "class:Cat=high", "class:/m/01yrx=high"])
def test_any_class_can_be_an_alert(value):
    assert alert_settings([value], [], "normal").to_stored() == {"class:/m/01yrx": "high"}


def test_a_taught_sound_is_listed_beside_a_built_in_one_of_the_same_name(cli):
    teach_tone("doorbell")
    rows = cli("alerts", "list")[1].splitlines()
    assert [row.split()[0] for row in rows] == [*KINDS, "user:doorbell"]


def test_on_macos_the_loopback_driver_is_named(cli, monkeypatch):
    monkeypatch.setattr("act_core.audio.devices.microphone.sys", SimpleNamespace(platform="darwin"))
    assert "BlackHole" in cli("live", "--input", "output")[2]


def test_a_sound_is_taught_from_files_and_marked_untested(cli, knocks):
    assert cli("alerts", "teach", "Back door", *knocks)[0] == 0
    rows = cli("alerts", "list")[1].splitlines()
    assert rows[-1].split() == ["Back", "door", "Untested:", "taught", "by", "you"]


def test_teaching_a_name_again_adds_to_its_recordings(cli, knocks):
    teach_tone("Door")
    assert cli("alerts", "teach", "door", knocks[0])[1] == "Added 1 recording to Door. It now has 4.\n"


@pytest.mark.parametrize(("answer", "take_count"), [(False, 4), (True, 3), (None, 3)])
def test_replace_asks_first_if_there_is_a_terminal(cli, knocks, monkeypatch, answer, take_count):
    monkeypatch.setattr("act_app.cli.alerts.agrees", lambda _: answer)
    cli("alerts", "teach", "Door", *knocks, knocks[0])
    cli("alerts", "teach", "Door", *knocks, "--replace")
    assert len(find_taught("Door").takes()) == take_count


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_it_quietly_while_the_pipe_is_still_open(siren):
    command = [sys.executable, "-m", "act_app", "live", "--input", "-", "--rate", "44100"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as live:
        live.stdin.write(pcm16(siren))
        live.stdin.flush()
        assert b"iren" in live.stdout.readline()
        live.send_signal(signal.SIGINT)
        assert live.wait(60) == 0
        assert b"Traceback" not in live.stderr.read()
