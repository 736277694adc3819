"""Whether a person is at the other end of a stream."""

import ctypes
import sys
from typing import TextIO


def is_terminal(stream: TextIO | None) -> bool:
    if not (stream and stream.isatty()):
        return False
    if sys.platform == "win32":  # where `isatty` is also true of NUL, which scheduled tasks read from
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True
