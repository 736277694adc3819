"""When something goes wrong, a command prints a clear message and deletes nothing."""

import errno
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fake_tagger import fake_model_folder

from act_core import CaptionerError
from act_core.live import history
from act_core.live.events import Line
from act_resources import BUILTIN_MODEL, SAMPLES

COMMAND = [sys.executable, "-m", "act_app"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX's signals")


def test_a_damaged_library_is_left_as_it_is(cli, home):
    damaged = b"SQLite format 3\0" + 5_000 * b"?"
    (home / "library.db").write_bytes(damaged)
    status, _, errors = cli("batch", SAMPLES)
    assert status == 1
    assert "restore a backup" in errors
    assert (home / "library.db").read_bytes() == damaged


def test_a_damaged_model_is_named_and_kept(cli, home):
    folder = shutil.copytree(BUILTIN_MODEL, home / "models" / "mine")
    (folder / "tagger.safetensors").write_bytes(b"half")
    status, _, errors = cli("caption", SAMPLES, "--model", "mine")
    assert status == 1
    assert "tagger.safetensors" in errors
    assert "choose another" in errors
    assert folder.exists()


@pytest.mark.slow
def test_with_a_home_that_cannot_be_written_captions_still_work(cli, monkeypatch, tmp_path):
    (tmp_path / "file").touch()  # unlike a permission, this stops root too
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path / "file" / "home"))
    assert "siren" in cli("caption", SAMPLES / "siren.ogg")[1]
    status, _, errors = cli("batch", SAMPLES)
    assert status == 1
    assert "ACT_CAPTIONER_HOME" in errors
    assert cli("batch", SAMPLES / "siren.ogg", "--library", tmp_path / "other.db")[0] == 0


def fill_disk(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)


def test_a_full_disk_leaves_the_old_output(cli, tmp_path, monkeypatch):
    model = fake_model_folder()
    output = tmp_path / "out.csv"
    output.write_text("old")
    fill_disk(monkeypatch)
    status, _, errors = cli("caption", SAMPLES / "siren.ogg", "--output", output, "--model", model)
    assert status == 1
    assert "No space" in errors
    assert output.read_text() == "old"


def test_a_full_disk_leaves_the_old_history(monkeypatch):
    history.append([Line("sound", "A dog barks")])
    fill_disk(monkeypatch)
    with pytest.raises(CaptionerError, match="No space"):
        history.append([Line("sound", "A cat meows")])
    assert history.load()[0].text == "A dog barks"


@pytest.mark.slow
def test_an_interrupted_download_installs_nothing_and_keeps_what_came_whole(home):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.body = b'{"model_type": "whisper"}'
            self.send_response(200)
            self.send_header("X-Repo-Commit", 40 * "a")
            self.send_header("ETag", f'"{hashlib.sha1(self.path.encode()).hexdigest()}"')
            never_sent = 999 if self.path.endswith("safetensors") else 0
            self.send_header("Content-Length", str(len(self.body) + never_sent))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "NO_PROXY": "127.0.0.1",
        }
        done = subprocess.run(
            [*COMMAND, "models", "get", "whisper-tiny"],
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        hub.shutdown()
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert not (home / "speech").exists()
    assert "could not be fetched" in done.stderr
    assert (home / "downloads" / "whisper-tiny" / "config.json").exists(), done.stderr


@posix
@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("Ctrl-C", 130), ("a closed pipe", 141)])
def test_a_command_ends_quietly(ending, status):
    with subprocess.Popen(
        [*COMMAND, "caption", *200 * [SAMPLES]], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == status
