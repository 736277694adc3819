"""The cuBLAS that Whisper's runtime needs. CTranslate2 is built for CUDA 12, and torch brings CUDA 13."""

import ctypes
import sys
from contextlib import suppress
from importlib import metadata

PACKAGE = "nvidia-cublas-cu12"
LIBRARY = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"


def load_cublas() -> str | None:
    """Load it, or say why it cannot be loaded.

    CTranslate2 asks the system for it by name, which finds a pip package's copy only once it is loaded.
    """
    packaged: list[str] = []
    with suppress(metadata.PackageNotFoundError):
        packaged = [str(file.locate()) for file in metadata.files(PACKAGE) or () if file.name == LIBRARY]
    for library in (*packaged, LIBRARY):
        with suppress(OSError):
            # For a bare name, mode 0 makes Windows search the PATH, as it does for CTranslate2.
            ctypes.CDLL(library, winmode=0 if library == LIBRARY else None)
            return None
    return f"it needs the cuBLAS of CUDA 12, which `pip install {PACKAGE}` adds"
