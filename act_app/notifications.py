"""Desktop notifications on Linux and the BSDs. Elsewhere the tray icon shows them."""

import html
import sys
from typing import Any

from act_core.live.messages import Message
from act_resources import ICON

NORMAL = 1
CRITICAL = 2  # shown even over a full-screen video, and until it is dismissed
SERVICE = "org.freedesktop.Notifications"
TIMEOUT_S = 2


class DesktopNotifications:
    """It keeps one notification for each subject. Its methods block, and are for one thread."""

    def __init__(self) -> None:
        self._ids_by_subject: dict[str, int] = {}

    def show(self, message: Message) -> bool:
        """Return whether the desktop accepted it."""
        self.withdraw(message.subject)  # one that is only replaced may not appear again
        hints = {
            "urgency": ("y", CRITICAL if message.is_urgent else NORMAL),
            "desktop-entry": ("s", "act-captioner"),
        }
        reply = call(
            "Notify",
            "susssasa{sv}i",
            "ACT Captioner",
            0,  # it replaces no earlier notification
            str(ICON),
            message.title,
            html.escape(message.text, quote=False),
            [],  # no buttons
            hints,
            -1,  # the desktop's own timeout
        )
        if reply:
            self._ids_by_subject[message.subject] = reply[0]
        return bool(reply)

    def withdraw(self, subject: str) -> None:
        if subject in self._ids_by_subject:
            call("CloseNotification", "u", self._ids_by_subject.pop(subject))


def call(method: str, signature: str, *arguments: object) -> tuple[Any, ...] | None:
    """The notification service's reply, or None if there is no such service."""
    if sys.platform in ("win32", "darwin"):
        return None
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    service = DBusAddress("/org/freedesktop/Notifications", SERVICE, SERVICE)
    request = new_method_call(service, method, signature, arguments)
    try:
        with open_dbus_connection() as bus:
            reply = bus.send_and_get_reply(request, timeout=TIMEOUT_S)
    except (OSError, KeyError, ValueError, RuntimeError):  # there is no session bus
        return None
    return reply.body if reply.header.message_type is MessageType.method_return else None
