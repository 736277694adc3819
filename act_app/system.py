"""What the app needs of the machine. The set-up scripts import this before anything is installed."""

import ctypes
import os
import shutil
import sys

# Each library's package under apt, dnf and pacman.
_QT = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libbrotlidec.so.1": ("libbrotli1", "libbrotli", "brotli"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5-libs", "krb5"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_QT_ON_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    **{
        f"libxcb-{name}.so.{version}": (f"libxcb-{name}{version}", "libxcb", "libxcb")
        for name, version in {"randr": 0, "shape": 0, "sync": 1, "xfixes": 0, "xkb": 1}.items()
    },
}
_SOUND = {"libportaudio.so.2": ("libportaudio2", "portaudio", "portaudio")}
_LIBRARIES = _QT | _QT_ON_X11 | _SOUND
_INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")


def missing_libraries() -> list[str]:
    """The system libraries that do not load. Outside Linux, the Python packages bring their own."""
    return [name for name in _LIBRARIES if sys.platform == "linux" and not _loads(name)]


def install_command(libraries: list[str]) -> list[str] | None:
    for column, installer in enumerate(map(str.split, _INSTALLERS)):
        if shutil.which(installer[0]):
            return [*installer, *dict.fromkeys(_LIBRARIES[name][column] for name in libraries)]
    return None


def install_advice(libraries: list[str]) -> str:
    if command := install_command(libraries):
        return f"system libraries are missing. To install them, run:\n  sudo {' '.join(command)}"
    return f"these system libraries are missing: {', '.join(libraries)}"


def why_no_window() -> str | None:
    """Why no window can open, or None. Call it before Qt starts, which aborts the process in that case."""
    if sys.platform != "linux":
        return None
    chosen = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if chosen == "xcb" and not os.environ.get("DISPLAY"):
        return "there is no display"
    needed = _QT | _QT_ON_X11 if chosen == "xcb" else _QT
    if missing := [name for name in needed if not _loads(name)]:
        return install_advice(missing)
    if chosen == "xcb" and not _x_server_responds():
        return f"the display {os.environ['DISPLAY']} does not respond"
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_responds() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client leaves, and would refuse Qt meanwhile.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
