"""Desktop notifications on Linux and the BSDs. Elsewhere the tray icon shows them."""

import html
import sys

from act_resources import ICON

NORMAL = 1
CRITICAL = 2  # shown even over a full-screen video, and until it is dismissed


def send(title: str, text: str, *, urgent: bool = True) -> bool:
    """Show a notification, and return whether the desktop accepted it."""
    if sys.platform in ("win32", "darwin"):
        return False
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", name, name)
    hints = {"urgency": ("y", CRITICAL if urgent else NORMAL), "desktop-entry": ("s", "act-captioner")}
    fields: tuple[object, ...] = (
        "ACT Captioner",
        0,  # it replaces no earlier notification
        str(ICON),
        title,
        html.escape(text, quote=False),
        [],  # no buttons
        hints,
        -1,  # the desktop's own timeout
    )
    try:
        with open_dbus_connection() as bus:
            reply = bus.send_and_get_reply(
                new_method_call(service, "Notify", "susssasa{sv}i", fields), timeout=2
            )
    except (OSError, KeyError, ValueError, RuntimeError):  # there is no session bus
        return False
    return bool(reply.header.message_type is MessageType.method_return)
