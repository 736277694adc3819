"""Post a message to an ntfy topic or a webhook that the user has set. Only its text leaves the computer."""

import base64
import json
import re
from dataclasses import dataclass
from threading import Event
from typing import Literal
from urllib.parse import quote, unquote, urlencode, urlsplit

from act_core.errors import CaptionerError, cause_of
from act_core.live.messages import Message

Service = Literal["ntfy", "webhook"]

TIMEOUT_S = 5
RETRY_WAITS_S = (1, 5)
NTFY_PRIORITIES = {"alert": 4, "not-listening": 4, "test": 4, "listening-again": 2}  # 4 vibrates for longer
NTFY_URGENT_ALERT = 5
NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")  # OpenSSL's names for a reply in plain HTTP
URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"


class MessageError(CaptionerError):
    """An address that cannot be used, or a message that did not arrive."""


class _PassingError(MessageError):
    """Another try may succeed."""


@dataclass(frozen=True)
class Destination:
    service: Service
    address: str

    def __str__(self) -> str:
        """The address is a secret, and stays out of messages."""
        return "the ntfy topic" if self.service == "ntfy" else "the webhook"

    def send(self, message: Message, stop: Event | None = None) -> None:
        """With `stop`, a failure that may pass is tried again, unless that is set."""
        waits_s = list(RETRY_WAITS_S)
        while True:
            try:
                return self._post(message)
            except MessageError as error:
                may_retry = isinstance(error, _PassingError) and waits_s
                if not (may_retry and stop and not stop.wait(waits_s.pop(0))):
                    raise MessageError(f"“{message.title}” did not reach {self}: {error}") from error

    def _post(self, message: Message) -> None:
        import http.client
        import ssl
        import urllib.request

        import truststore

        # It follows no redirect, which would drop the message and still report success.
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(
            urllib.request.HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        )
        request = urllib.request.Request(*self._request(message))
        try:
            with opener.open(request, timeout=TIMEOUT_S) as response:
                status, reason = response.status, response.reason
        except OSError as error:
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            if isinstance(cause, ssl.SSLError) and cause.reason in NOT_TLS:
                raise MessageError("the server does not use https. Begin the address with http://") from error
            raise _PassingError(cause_of(cause)) from error
        except (http.client.HTTPException, ValueError) as error:
            raise MessageError("there is no web server at that address") from error
        if status >= http.HTTPStatus.MULTIPLE_CHOICES:
            failure = _PassingError if status >= http.HTTPStatus.INTERNAL_SERVER_ERROR else MessageError
            raise failure(f"the server answered {status} {reason}".strip())

    def _request(self, message: Message) -> tuple[str, bytes, dict[str, str]]:
        url = urlsplit(parse_address(self.address))
        headers = {"User-Agent": "ACT-Captioner"}
        if url.username is not None:
            login = f"{unquote(url.username)}:{unquote(url.password or '')}"
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        query = quote(url.query, URL_PUNCTUATION)
        if self.service == "ntfy":
            query = "&".join(filter(None, [query, urlencode(_ntfy_parameters(message), errors="replace")]))
            headers["Content-Type"] = "text/plain; charset=utf-8"
            body = message.text
        else:
            headers["Content-Type"] = "application/json"
            body = json.dumps(_webhook_fields(message))
        host = url.netloc.rpartition("@")[2]
        url = url._replace(netloc=host, path=quote(url.path, URL_PUNCTUATION), query=query, fragment="")
        return url.geturl(), body.encode(errors="replace"), headers


def destinations_of(*, ntfy: str | None, webhook: str | None) -> list[Destination]:
    both = [Destination("ntfy", ntfy or ""), Destination("webhook", webhook or "")]
    return [destination for destination in both if destination.address]


def parse_address(typed: str) -> str:
    """An address as people paste it: in quotes or brackets, or without the "https://" as ntfy shows it."""
    address = typed.strip().strip("\"'<>“”\u200b\ufeff").strip()
    if re.match(r"[^/]*[^/:]/", address):
        address = f"https://{address}"
    try:
        url = urlsplit(address)
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in address or not address.isprintable():
        raise MessageError("give a whole web address, which begins with https:// or http://")
    return address


def _ntfy_parameters(message: Message) -> dict[str, object]:
    is_urgent_alert = message.event == "alert" and message.is_urgent
    priority = NTFY_URGENT_ALERT if is_urgent_alert else NTFY_PRIORITIES[message.event]
    return {"title": message.title, "priority": priority}


def _webhook_fields(message: Message) -> dict[str, object]:
    return {
        "event": message.event,
        "alert": str(message.alert) if message.alert else None,
        "urgent": message.is_urgent,
        "title": message.title,
        "message": message.text,
        "time": message.time.isoformat(timespec="seconds"),
    }
