"""The language that the user's computer is set to."""

import ctypes
import locale
import sys


def system_language() -> str:
    """As an ISO 639 code such as "de", or else empty."""
    if sys.platform == "win32":  # where `getlocale` says "German_Germany"
        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    else:
        try:
            name = locale.getlocale()[0]
        except ValueError:
            name = None
    return (name or "").partition("_")[0]
