import os
import shutil
import subprocess
import sys

import pytest

from act_app.window import instance
from act_app.window.instance import Instance
from act_resources import SAMPLES


@pytest.fixture
def first(qapp):
    first = Instance()
    assert not first.hand_over([], listen=False)
    yield first
    first.close()


def test_a_second_launch_gives_its_files_to_the_open_window(first, window, until, tmp_path):
    name = os.fsdecode(b"caf\xe9.ogg") if sys.platform == "linux" else "café.ogg"
    shutil.copy(SAMPLES / "siren.ogg", tmp_path / name)
    first.asked.connect(window.answer)
    first.serve()
    window.hide()
    with subprocess.Popen([sys.executable, "-m", "act_app", name], cwd=tmp_path) as second:
        try:
            until(lambda: second.poll() is not None and window.controller.ids)
        finally:
            second.kill()
    paths = [record.path for record in window.controller.library.search()]
    assert (second.returncode, paths, window.isVisible()) == (0, [str(tmp_path / name)], True)


def test_asking_twice_to_listen_does_not_stop_it(window, until):
    for _ in range(2):
        window.answer([], listen=True)
    until(lambda: window.listening.status.ring)
    assert window.listening.headline != "Not listening"


def test_a_window_that_hangs_or_has_closed_does_not_keep_another_from_opening(first, home, monkeypatch):
    monkeypatch.setattr(instance, "PATIENCE_S", 0.2)
    assert (Instance().hand_over(["a.wav"], listen=False), list(home.rglob("*.json"))) == (False, [])
    first.close()
    assert not Instance().hand_over(["a.wav"], listen=False)


def test_a_request_that_a_killed_launch_left_does_not_start_the_microphone(first, home, until):
    [lock], asked = home.rglob("lock"), []
    (stale := lock.with_name("left.json")).write_text("[[], true]")
    os.utime(stale, (0, 0))
    first.asked.connect(lambda *request: asked.append(request))
    first.serve()
    until(lambda: not stale.exists())
    assert asked == []
