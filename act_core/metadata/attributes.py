"""Put a copy in a file's place, with what the file system keeps beside the file's content.

That is its owner, permissions, access control list (ACL), extended attributes such as Finder tags, and on
Windows its alternate data streams. If they cannot be kept, these functions raise OSError or ValueError.
"""

import ctypes
import errno
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

# From macOS's <copyfile.h>.
_COPYFILE_ACL = 1 << 0
_COPYFILE_XATTR = 1 << 2


def copy_attributes(original: Path, copy: Path) -> None:
    """The copy's modification time stays the present, so that backup programs notice it."""
    if sys.platform == "win32":
        return  # `replace_file` moves them
    status = original.stat()
    try:
        os.chown(copy, status.st_uid, status.st_gid)
    except OSError:
        with suppress(OSError):  # only root can give a file away, but its group may still be kept
            os.chown(copy, -1, status.st_gid)
    shutil.copystat(original, copy)
    if sys.platform == "darwin":
        _copy_macos_attributes(original, copy)
        # macOS moves a file's creation date back to any earlier modification time.
        os.utime(copy, (status.st_atime, getattr(status, "st_birthtime", status.st_mtime)))
    elif sys.platform == "linux":
        _check_linux_attributes(original, copy)
    os.utime(copy)


def replace_file(original: Path, copy: Path) -> None:
    if sys.platform != "win32":
        copy.replace(original)
        return
    # ReplaceFileW keeps the streams, the ACL and the creation date.
    # It is given a backup name because without one, a failure can delete the original.
    backup = copy.with_suffix(".act-original")
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    if not kernel.ReplaceFileW(str(original), str(copy), str(backup), 0, None, None):
        error = ctypes.WinError(ctypes.get_last_error())
        if backup.exists() and not original.exists():
            backup.rename(original)
        raise error
    with suppress(OSError):  # the file is already replaced, and a virus scanner may hold the backup
        backup.unlink()


def _copy_macos_attributes(original: Path, copy: Path) -> None:
    """Python has no functions for extended attributes or ACLs on macOS."""
    system = ctypes.CDLL("/usr/lib/libSystem.B.dylib", use_errno=True)
    if system.copyfile(os.fsencode(original), os.fsencode(copy), None, _COPYFILE_ACL | _COPYFILE_XATTR) < 0:
        cause = os.strerror(ctypes.get_errno())
        raise ValueError(f"its extended attributes could not be kept ({cause})")


def _check_linux_attributes(original: Path, copy: Path) -> None:
    """`shutil.copystat` copies extended attributes, ACLs among them, but ignores any that fail."""
    wanted = _linux_attributes(original)
    for inherited in _linux_attributes(copy).keys() - wanted.keys():  # from the folder's default ACL
        os.removexattr(copy, inherited)
    if _linux_attributes(copy) != wanted:
        raise ValueError("its extended attributes could not be kept")


def _linux_attributes(path: Path) -> dict[str, bytes]:
    """Without the security labels and signatures, which the system sets for each new file."""
    try:
        names = os.listxattr(path)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
    return {name: os.getxattr(path, name) for name in names if not name.startswith("security.")}
