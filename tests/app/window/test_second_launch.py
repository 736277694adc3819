import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from act_app.window import instance
from act_app.window.instance import SingleInstance
from act_resources import SAMPLES

# A launch without the window. It prints what became of its request, then serves until it is killed.
LAUNCH = """
import sys
from PySide6.QtCore import QCoreApplication
from act_app.window.instance import SingleInstance
print("ready", flush=True)
sys.stdin.readline()
instance = SingleInstance()
if instance.forward(["a.wav"], listen=False):
    print("forwarded")
else:
    app = QCoreApplication()
    instance.serve()
    print("opened", flush=True)
    app.exec()
"""


@contextmanager
def launching():
    """Yields a launch that is waiting for a line on its input."""
    command = [sys.executable, "-c", LAUNCH]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def start(process):
    print(file=process.stdin, flush=True)


@pytest.fixture
def first(qapp):
    first = SingleInstance()
    assert not first.forward([], listen=False)
    first.serve()
    yield first
    first.close()


@pytest.fixture
def requests(first):
    received = []
    first.requested.connect(lambda paths, listen: received.append((paths, listen)))
    return received


def test_a_second_launch_gives_its_files_to_the_open_window(first, fake_model, window, until, tmp_path):
    name = os.fsdecode(b"caf\xe9\n.ogg") if sys.platform == "linux" else "café.ogg"
    shutil.copy(SAMPLES / "siren.ogg", tmp_path / name)
    first.requested.connect(window.handle_second_launch)
    window.hide()
    with subprocess.Popen([sys.executable, "-m", "act_app", name], cwd=tmp_path) as second:
        try:
            until(lambda: second.poll() is not None and window.controller.ids)
        finally:
            second.kill()
    assert second.returncode == 0
    assert [record.path for record in window.controller.library.search()] == [str(tmp_path / name)]
    assert window.isVisible()


def test_a_request_larger_than_the_sockets_buffer_arrives_whole(requests, until):
    code = (
        "from act_app.window.instance import SingleInstance\n"
        "assert SingleInstance().forward([f'take {n}.wav' for n in range(20_000)], listen=True)"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as second:
        until(lambda: second.poll() is not None)
    assert second.returncode == 0
    [(paths, listen)] = requests
    assert [Path(path).name for path in paths] == [f"take {n}.wav" for n in range(20_000)]
    assert listen


@pytest.mark.slow
def test_asking_twice_to_listen_does_not_stop_it(fake_model, window, until):
    for _ in range(2):
        window.handle_second_launch([], listen=True)
    until(lambda: window.listening.status.ring)
    assert window.listening.headline != "Not listening"


def test_two_launches_at_once_open_one_window(qapp):
    with launching() as one, launching() as other:
        start(one)
        start(other)
        assert {one.stdout.readline(), other.stdout.readline()} == {"opened\n", "forwarded\n"}
    take_over_and_close()


def test_after_a_crash_the_next_launch_opens_and_serves(qapp):
    with launching() as crashed:
        start(crashed)
        assert crashed.stdout.readline() == "opened\n"
    with launching() as second, launching() as third:
        start(second)
        assert second.stdout.readline() == "opened\n"
        start(third)
        assert third.stdout.readline() == "forwarded\n"
    take_over_and_close()


def take_over_and_close():
    """Removes the socket that a killed launch left in the system's temporary folder."""
    last = SingleInstance()
    last.forward([], listen=False)
    last.serve()
    last.close()


def test_another_home_folder_has_its_own_window(first, monkeypatch, tmp_path):
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path))
    other = SingleInstance()
    assert not other.forward([], listen=False)
    other.serve()
    assert other.server.isListening()
    assert other.server.fullServerName() != first.server.fullServerName()
    other.close()


@pytest.mark.skipif(sys.platform == "win32", reason="a named pipe has no mode")
def test_only_the_user_can_connect(first):
    mode = Path(first.server.fullServerName()).stat().st_mode
    assert mode & (stat.S_IRWXG | stat.S_IRWXO) == 0


def test_a_window_that_hung_lets_another_open_and_does_not_act_later(first, requests, qtbot, monkeypatch):
    monkeypatch.setattr(instance, "TIMEOUT_MS", 200)
    assert not SingleInstance().forward(["a.wav"], listen=True)  # the first's event loop is not running
    with qtbot.waitSignal(first.server.newConnection):
        pass
    qtbot.wait(100)
    assert requests == []


def test_a_window_that_has_closed_lets_another_take_its_place(first):
    first.close()
    second = SingleInstance()
    assert not second.forward(["a.wav"], listen=False)
    second.serve()
    assert second.server.isListening()
    second.close()


def test_with_a_home_that_cannot_be_written_the_window_still_opens(qapp, monkeypatch, tmp_path):
    (tmp_path / "file").touch()  # unlike a permission, this stops root too
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path / "file" / "home"))
    assert not SingleInstance().forward([], listen=False)
