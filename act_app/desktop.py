"""Add the app to the applications menu, and to the programs that start at login."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from act_core.errors import CaptionerError, cause_of
from act_resources import ICON

NAME = "act-captioner"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_MIME_TYPES = """
    audio/aac audio/flac audio/mp4 audio/mpeg audio/ogg audio/vnd.wave audio/wav audio/x-aiff
    audio/x-caf audio/x-flac audio/x-m4a audio/x-matroska audio/x-ms-wma audio/x-opus+ogg
    audio/x-vorbis+ogg audio/x-wav video/mp4 video/quicktime video/webm video/x-matroska
    """.split()  # noqa: SIM905


def starts_at_login() -> bool:
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                return bool(winreg.QueryValueEx(key, NAME)[0])
        except OSError:
            return False
    return _login_file().exists()


def set_start_at_login(wanted: bool) -> None:
    """Turn on or off starting the app, listening, when the user logs in."""
    command = launch_command("--listen")
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
            if not wanted:
                winreg.DeleteValue(key, NAME)
    elif sys.platform == "darwin":
        agent = plistlib.dumps({"Label": NAME, "ProgramArguments": command, "RunAtLoad": True})
        _write_or_delete(_login_file(), agent if wanted else None)
    else:
        _write_or_delete(_login_file(), _entry(command) if wanted else None)


def set_menu_entry(wanted: bool) -> Path:
    """Add or remove the menu entry, with its icon and its "Open With" types. Returns the entry's path."""
    if sys.platform in ("win32", "darwin"):
        raise CaptionerError(
            "this is for Linux only; on this system, make a shortcut to the act-captioner command"
        )
    data = _xdg("XDG_DATA_HOME", ".local/share")
    entry = _entry(launch_command(), " %F") + f"MimeType={';'.join(_MIME_TYPES)};\n".encode()
    _write_or_delete(
        data / "icons/hicolor/scalable/apps" / f"{NAME}.svg", ICON.read_bytes() if wanted else None
    )
    path = data / "applications" / f"{NAME}.desktop"
    _write_or_delete(path, entry if wanted else None)
    if updater := shutil.which("update-desktop-database"):
        subprocess.run([updater, "--quiet", path.parent], check=False)
    return path


def launch_command(*arguments: str) -> list[str]:
    """What starts the app again. An installed app is isolated from other Pythons' packages, and stays so."""
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    isolation = "-I" if sys.flags.isolated else "-P"
    return [str(windowless if windowless.exists() else python), isolation, "-m", "act_app", *arguments]


def _entry(command: list[str], files: str = "") -> bytes:
    fields = {
        "Type": "Application",
        "Name": "ACT Captioner",
        "Comment": "Describe a sound in a sentence",
        "Exec": " ".join(map(_exec_argument, command)) + files,
        "Icon": NAME,
        "Categories": "AudioVideo;Audio;",
        "Keywords": "captions;subtitles;sounds;deaf;accessibility;",
        "StartupWMClass": NAME,
    }
    lines = [f"{key}={value}\n" for key, value in fields.items()]
    return os.fsencode("[Desktop Entry]\n" + "".join(lines))


def _exec_argument(word: str) -> str:
    """By the Desktop Entry Specification: quoted as for a shell, and then escaped as any value is."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word)
    escaped = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", r"\n")
    return f'"{escaped}"'


def _login_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{NAME}.plist"
    return _xdg("XDG_CONFIG_HOME", ".config") / "autostart" / f"{NAME}.desktop"


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _write_or_delete(path: Path, content: bytes | None) -> None:
    try:
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise CaptionerError(f"{path}: {cause_of(error)}") from error
