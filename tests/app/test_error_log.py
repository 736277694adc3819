import subprocess
import sys

import pytest

FAILING_COMMAND = """
from act_app.cli import main, models
models.describe_models = lambda: 1 / 0
raise SystemExit(main.main(["models", "list"]))
"""
FAILING_THREAD = """
import threading
from act_app import error_log
error_log.watch(print)
threading.Thread(target=lambda: 1 / 0).start()
"""


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_an_unexpected_error_is_a_line_and_a_report_in_the_log(monkeypatch, tmp_path):
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path / "new"))
    done = run(FAILING_COMMAND)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "errors.log" in line
    assert "ZeroDivisionError" in (tmp_path / "new" / "errors.log").read_text()


def test_a_command_that_succeeds_writes_no_log(cli, home):
    cli("models", "list")
    assert not (home / "errors.log").exists()


def test_a_full_log_is_set_aside(home):
    old = "x" * 1_000_000
    (home / "errors.log").write_text(old)
    done = run(FAILING_THREAD)
    assert (home / "errors.log").read_text() == done.stdout
    assert (home / "errors.log.1").read_text() == old


def test_with_a_home_that_cannot_be_written_the_report_is_still_shown(monkeypatch, tmp_path):
    (tmp_path / "file").touch()  # unlike a permission, this stops root too
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path / "file" / "home"))
    done = run(FAILING_THREAD)
    assert "ZeroDivisionError" in done.stdout
    assert done.stderr == ""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX's limit on file size")
def test_with_a_full_disk_the_report_is_still_shown(home):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    done = run(no_room + FAILING_THREAD)
    assert (home / "errors.log").read_text() == ""
    assert "ZeroDivisionError" in done.stdout
    assert done.stderr == ""
