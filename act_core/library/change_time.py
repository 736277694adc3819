"""When a file last changed in any way. Unlike its modification time, programs do not set this back."""

import ctypes
import os
import sys

# From Windows' <winnt.h> and <winbase.h>.
_READ_ATTRIBUTES = 0x80  # which neither wakes a virus scanner nor fetches a file from the cloud
_SHARE_ALL = 0x7
_OPEN_EXISTING = 3
_FILE_BASIC_INFO = 0
_TICK_NS = 100
_TICKS_BEFORE_1970 = 116_444_736_000_000_000


class _BasicInfo(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("created", "accessed", "written", "changed")),
        ("attributes", ctypes.c_uint32),
    )


def change_time_ns(path: str, status: os.stat_result) -> int:
    """On Windows, `st_ctime_ns` is the time of creation, which is all that a FAT drive can offer."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        # A handle has 32 significant bits, so ctypes' default type holds it.
        handle = kernel.CreateFileW(path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle != -1:
            info = _BasicInfo()
            kernel.GetFileInformationByHandleEx(
                handle, _FILE_BASIC_INFO, ctypes.byref(info), ctypes.sizeof(info)
            )
            kernel.CloseHandle(handle)
            if info.changed > _TICKS_BEFORE_1970:
                return int(info.changed - _TICKS_BEFORE_1970) * _TICK_NS
    return status.st_ctime_ns
