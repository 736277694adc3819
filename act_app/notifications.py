"""Desktop notifications on Linux and the BSDs. Elsewhere the tray icon shows them."""

import html
import sys

from act_resources import ICON

NORMAL, CRITICAL = 1, 2  # the second is shown even over a full-screen video, and until it is dismissed


def send(title: str, text: str, *, urgent: bool = True) -> bool:
    """Whether the desktop took it."""
    if sys.platform in ("win32", "darwin"):
        return False
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", name, name)
    hints = {"urgency": ("y", CRITICAL if urgent else NORMAL), "desktop-entry": ("s", "act-captioner")}
    fields: tuple[object, ...] = (
        "ACT Captioner",
        0,
        str(ICON),
        title,
        html.escape(text, quote=False),
        [],
        hints,
        -1,
    )
    try:
        with open_dbus_connection() as bus:
            reply = bus.send_and_get_reply(
                new_method_call(service, "Notify", "susssasa{sv}i", fields), timeout=2
            )
    except (OSError, KeyError, ValueError, RuntimeError):  # there is no session bus
        return False
    return bool(reply.header.message_type is MessageType.method_return)
