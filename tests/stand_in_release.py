"""An untrained EfficientAT in its makers' layout, and a loopback server that offers it."""

import hashlib
import io
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import torch

from act_core.model_store import import_efficientat
from act_core.model_store.download import Release
from act_core.models.mobilenet import MobileNet


@cache
def makers_file(width_factor=0.4):
    weights = {}
    for key, value in MobileNet(width_factor, 527).state_dict().items():
        key = key.replace("classifier.2", "classifier.5").replace("classifier.0", "classifier.2")
        key, is_excitation = re.subn(r"\.(fc\d)", r".conc_se_layers.0.\1", key)
        weights[key] = value.squeeze() if is_excitation else value
    file = io.BytesIO()
    torch.save(weights, file)
    return file.getvalue()


def serve_release(monkeypatch):
    data = makers_file()
    served = SimpleNamespace(body=data, status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(served.body if served.status == 200 else b"Not found")

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # a client that cancels hangs up
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def go_offline():
        server.shutdown()
        server.server_close()

    served.go_offline = go_offline
    url = f"http://127.0.0.1:{server.server_port}/mn10.pt"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(import_efficientat, "MN10", Release(url, len(data), hashlib.sha256(data).hexdigest()))
    yield served
    served.go_offline()
