"""Start a module as a child process, which talks to its parent through a pair of pipes."""

import ctypes
import os
import subprocess
import sys
from typing import IO

_WINDOWS_STANDARD_HANDLES = (-10, -11)  # STD_INPUT_HANDLE and STD_OUTPUT_HANDLE


def start_child(module: str, **variables: str) -> subprocess.Popen[bytes]:
    """`variables` are added to its environment."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))} | variables,
        # In a group of its own, Ctrl-C does not reach it and cannot be mistaken for a crash.
        process_group=0 if os.name == "posix" else None,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: the pipes from and to the parent, which stop being standard input and output.

    What a library prints must not get into a pipe. On Windows, a library that is loading also inspects
    standard input, and hangs if a thread is waiting to read it (NumPy's issue 24290).
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if sys.platform == "win32":
        import msvcrt

        for name in _WINDOWS_STANDARD_HANDLES:  # `dup2` sets these under python.exe, but not pythonw.exe
            ctypes.windll.kernel32.SetStdHandle(name, ctypes.c_void_p(msvcrt.get_osfhandle(nowhere)))
    return pipes
