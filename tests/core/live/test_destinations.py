import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from act_core.live import destinations
from act_core.live.alerts.keys import SMOKE_ALARM, AlertKey
from act_core.live.destinations import Destination, MessageError, parse_address
from act_core.live.events import Line
from act_core.live.messages import message_for

FIRE = message_for(Line("alert", "Smoke or fire alarm", alert=SMOKE_ALARM))
DOOR = message_for(Line("alert", "Tür & “Tor”\r\nX: 1", alert=AlertKey.taught("Tür")))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(destinations, "RETRY_WAITS_S", (0, 0))


def test_a_webhook_gets_the_alert_as_json(message_server):
    Destination("webhook", f"{message_server.url}/hook").send(FIRE)
    fields = json.loads(message_server.posts[0].body)
    assert fields.items() >= {"event": "alert", "alert": "smoke-alarm", "urgent": True}.items()


@pytest.mark.parametrize(("message", "priority"), [(FIRE, "5"), (DOOR, "4")])
def test_ntfy_gets_the_title_as_it_is_and_a_priority(message_server, message, priority):
    Destination("ntfy", f"{message_server.url}/küche?auth=a%2Bb").send(message)
    assert message_server.posts[0].query == {"auth": "a+b", "title": message.title, "priority": priority}


def test_a_login_in_the_address_is_sent_as_a_header(message_server):
    Destination("ntfy", message_server.url.replace("//", "//ann:p%40ss@") + "/topic").send(DOOR)
    assert (
        message_server.posts[0].headers["Authorization"] == f"Basic {base64.b64encode(b'ann:p@ss').decode()}"
    )


def test_a_server_that_is_briefly_down_is_tried_again(message_server):
    message_server.statuses = [503, 502]
    Destination("webhook", message_server.url).send(FIRE, Event())
    assert len(message_server.posts) == 3


@pytest.mark.parametrize("statuses", [[302], [404], [500, 500, 500]])
def test_a_refusal_or_a_redirect_is_a_failure(message_server, statuses):
    message_server.statuses = list(statuses)
    with pytest.raises(MessageError, match=f"did not reach the webhook: the server answered {statuses[0]}"):
        Destination("webhook", message_server.url).send(FIRE, Event())


def test_https_to_a_plain_server_gets_advice(monkeypatch):
    def answer_in_plain_http():
        with server.accept()[0] as client:
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            while client.recv(4_096):
                pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        pool.submit(answer_in_plain_http)
        with pytest.raises(MessageError, match="Begin the address with http://"):
            Destination("ntfy", f"127.0.0.1:{server.getsockname()[1]}/topic").send(FIRE)


def test_a_server_that_never_answers_is_a_failure_that_keeps_the_address_secret(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(destinations, "TIMEOUT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(MessageError) as failure:
        Destination("ntfy", f"http://127.0.0.1:{mute.getsockname()[1]}/secret").send(FIRE)
    assert str(failure.value) == "“Smoke or fire alarm” did not reach the ntfy topic: timed out"


@pytest.mark.parametrize("typed", [" https://127.0.0.1/a\n", '"https://127.0.0.1/a"', "127.0.0.1/a"])
def test_an_address_is_read_as_people_paste_it(typed):
    assert parse_address(typed) == "https://127.0.0.1/a"


@pytest.mark.parametrize(
    "typed", ["", "topic", "ftp://127.0.0.1/a", "http://", "http://127.0.0.1:x/a", "a b/c"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(MessageError, match="whole web address"):
        parse_address(typed)


@pytest.mark.parametrize("kind", ["sound", "speech", "notice"])
def test_only_alerts_become_messages(kind):
    assert message_for(Line(kind, "My PIN is")) is None
