import hashlib
import json
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from act_core import ModelError
from act_core.model_store.download import Release, download, download_from_hub, download_whisper

WEIGHTS = bytes(50_000)
PATIENCE_S = 30


class Cancel(Exception):
    pass


class Handler(BaseHTTPRequestHandler):
    """Answers as the model hub does, and like it offers the weights through Xet too."""

    def do_HEAD(self):
        self.name = self.path.rpartition("/")[2]
        self.body = self.server.files.get(self.name)
        self.send_response(404 if self.body is None else 200)
        self.send_header("X-Repo-Commit", 40 * "a")
        self.send_header("Content-Length", str(len(self.body or b"")))
        if self.body is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        else:
            self.send_header("ETag", f'"{hashlib.sha256(self.body).hexdigest()}"')
        if self.name.endswith(".safetensors"):
            self.send_header("X-Xet-Hash", 64 * "b")
            self.send_header("X-Xet-Refresh-Route", f"{self.server.url}/xet-token")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.name == self.server.stalls_at:
            self.server.stalled.set()
            self.server.resume.wait(PATIENCE_S)
            self.server.resumed.set()
        self.wfile.write(self.body or b"")

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {
            "config.json": b'{"model_type": "whisper"}',
            "generation_config.json": b"{}",
            "preprocessor_config.json": b"{}",
            "tokenizer.json": b"{}",
            "model.safetensors": WEIGHTS,
        }
        self.stalls_at = None
        self.stalled = threading.Event()
        self.resume = threading.Event()
        self.resumed = threading.Event()

    def handle_error(self, *_):
        """A client that cancels hangs up."""

    def cancel_once_stalled(self, *_):
        if self.stalled.is_set():
            raise Cancel

    def release(self):
        return Release(f"{self.url}/model.safetensors", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())


def serve(hub, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
    yield hub
    hub.resume.set()
    wait_for_downloads()
    hub.shutdown()
    hub.server_close()


def wait_for_downloads():
    for thread in threading.enumerate():
        if thread.name == "act-download":
            thread.join()


@pytest.fixture
def hub(monkeypatch):
    yield from serve(Hub(), monkeypatch)


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed: it makes the test's certificate")
    path = tmp_path / "server.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names, "-keyout", path, "-out", path], check=True, capture_output=True)
    return path


@pytest.fixture
def self_signed_hub(monkeypatch, certificate):
    hub = Hub()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    hub.socket = context.wrap_socket(hub.socket, server_side=True)
    hub.url = hub.url.replace("http", "https")
    monkeypatch.setattr("time.sleep", lambda _: None)  # the hub's client waits between its retries
    yield from serve(hub, monkeypatch)


def test_cancel_does_not_wait_for_a_stalled_hub(hub, tmp_path):
    hub.stalls_at = "model.safetensors"
    with pytest.raises(Cancel):
        download_whisper("a/b", tmp_path, hub.cancel_once_stalled)
    assert not hub.resumed.is_set()


def test_quitting_straight_after_a_cancel_leaves_no_unfinished_file(hub, tmp_path):
    hub.stalls_at = "model.safetensors"
    with pytest.raises(Cancel):
        download_whisper("a/b", tmp_path, hub.cancel_once_stalled)
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_what_a_killed_download_left_is_removed(hub, tmp_path):
    left = tmp_path / "earlier.incomplete"
    left.write_bytes(WEIGHTS)
    download_whisper("a/b", tmp_path, lambda *_: None)
    assert not left.exists()


def test_cancel_does_not_wait_for_a_stalled_release(hub):
    hub.stalls_at = "model.safetensors"
    with pytest.raises(Cancel):
        download(hub.release(), hub.cancel_once_stalled)
    assert not hub.resumed.is_set()


def test_a_cancelled_transfer_stops_and_can_be_tried_again(hub, tmp_path):
    hub.stalls_at = "model.safetensors"
    with pytest.raises(Cancel):
        download_whisper("a/b", tmp_path, hub.cancel_once_stalled)
    hub.resume.set()
    wait_for_downloads()
    assert not (tmp_path / "model.safetensors").exists()
    assert list(tmp_path.rglob("*.incomplete")) == []

    download_whisper("a/b", tmp_path, lambda *_: None)
    assert (tmp_path / "model.safetensors").read_bytes() == WEIGHTS


def test_progress_only_rises_across_a_models_files(hub, tmp_path):
    del hub.files["model.safetensors"]
    shards = {"model-1.safetensors": WEIGHTS, "model-2.safetensors": 2 * WEIGHTS}
    index = {"weight_map": dict(enumerate(shards))}
    hub.files |= shards | {"model.safetensors.index.json": json.dumps(index).encode()}
    fractions = []
    download_whisper("a/b", tmp_path, lambda done, total: fractions.append(done / total if total else 0))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert len(set(fractions)) > 10


def test_a_download_leaves_xet_on_for_the_rest_of_the_program(hub, tmp_path):
    download_whisper("a/b", tmp_path, lambda *_: None)
    assert constants.HF_HUB_DISABLE_XET is False


DOWNLOADS = {
    "release": lambda hub, _: download(hub.release(), lambda *_: None),
    "whisper": lambda _, folder: download_whisper("a/b", folder, lambda *_: None),
    "model": lambda _, folder: download_from_hub("a/b", folder),
}


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_an_untrusted_certificate_is_not_called_offline(self_signed_hub, tmp_path, kind):
    with pytest.raises(ModelError, match="does not trust the server's certificate") as raised:
        DOWNLOADS[kind](self_signed_hub, tmp_path / "model")
    assert "offline" not in str(raised.value)
