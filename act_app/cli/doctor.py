"""`act-captioner doctor`. It fails only if captioning does: the window and sound devices are optional."""

import platform
import sqlite3
import sys
from argparse import Namespace
from importlib.metadata import version

from act_app import __version__, system
from act_app.cli.models import describe_models
from act_core import Captioner, CaptionerError, DeviceError
from act_core.audio.devices.microphone import list_microphones
from act_core.audio.devices.portaudio import portaudio
from act_core.paths import home
from act_core.runtime.cublas import load_cublas
from act_core.runtime.placement import Placement, choose_placement
from act_resources import sample_sounds

TOPIC_WIDTH = 15
LIBRARIES = ("torch", "soundfile", "av", "PySide6-Essentials")


def run(arguments: Namespace) -> int:
    _print_row("ACT Captioner", f"{__version__} on Python {platform.python_version()}, {platform.platform()}")
    libraries = [f"{name} {version(name)}" for name in LIBRARIES]
    _print_row("Libraries", ", ".join([*libraries, f"SQLite {sqlite3.sqlite_version}"]))
    placement = choose_placement()
    _print_row("Device", placement.name)
    if placement.why_not_gpu:
        _print_row("Why not a GPU", placement.why_not_gpu)
    if placement.device != "cpu":
        _print_row("Whisper", _whisper_device(placement))
    _print_row("Data folder", str(home()))
    _print_row("Models", "\n".join(describe_models()))
    reason = system.why_no_window()
    _print_row("Window", f"cannot open: {reason}" if reason else "can open")
    try:
        _print_row("Microphones", "\n".join(list_microphones()) or "none found")
        _print_row("Loudspeaker", _loudspeaker() or "none found")
    except DeviceError as error:
        _print_row("Sound", str(error))
    sample = sample_sounds()[0]
    try:
        captioner = Captioner()  # the precision depends on the model too
        _print_row("In use", f"{captioner.name} on {captioner.placement}")
        _print_row("Test caption", f"{sample.name}: {captioner.caption(sample).caption}")
    except CaptionerError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def _whisper_device(gpu: Placement) -> str:
    """Its runtime is not torch, so it may be unable to use a GPU that torch can."""
    from ctranslate2 import get_cuda_device_count

    if gpu.device != "cuda" or not get_cuda_device_count():
        return "CPU: its runtime cannot use this GPU"
    problem = load_cublas()
    return f"CPU: {problem}" if problem else gpu.name


def _loudspeaker() -> str | None:
    with portaudio() as sounddevice:
        _input, output = sounddevice.default.device
        return str(sounddevice.query_devices(kind="output")["name"]) if output >= 0 else None


def _print_row(topic: str, text: str) -> None:
    """Print a topic, with each line of `text` in a column beside it."""
    indented = text.replace("\n", "\n" + " " * TOPIC_WIDTH)
    print(f"{topic:{TOPIC_WIDTH}}{indented}", flush=True)
