"""A loopback server that keeps what is posted to it, as a webhook or an ntfy server would."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        post = SimpleNamespace(
            path=url.path, query=dict(parse_qsl(url.query)), headers=self.headers, body=body
        )
        self.server.posts.append(post)
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/moved")
        self.end_headers()

    def log_message(self, *_):
        pass


def serve_messages(monkeypatch):
    """The server answers with its `statuses` in turn, and then with 200."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.posts = []
        server.statuses = []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
